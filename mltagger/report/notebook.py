"""Results that draw themselves in a notebook."""

from collections.abc import Sequence

from mltagger.training.batching import chunks
from mltagger.core.tagged import Tagged
from mltagger.report.markup import record_html
from mltagger.report.page import template

# A notebook stores what it shows, so a long list is drawn only in part.
_MOST_RECORDS = 100
_MOST_TOKENS = 10_000


def notebook_html(results: Sequence[Tagged]) -> str:
    sentences = (result.sentence for result in results[:_MOST_RECORDS])
    shown = len(next(chunks(sentences, _MOST_TOKENS), []))
    records = [record_html([result]) for result in results[:shown]]
    return template("notebook.html").render(records=records, hidden=len(results) - shown)
