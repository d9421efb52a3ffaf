import html
from collections.abc import Sequence

from mltagger.core.tagged import Tagged


def notebook_html(results: Sequence[Tagged]) -> str:
    return "".join(f"<p>{html.escape(' '.join(r.tokens))}</p>" for r in results[:100])
