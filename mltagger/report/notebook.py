"""Results that draw themselves in a notebook."""

from collections.abc import Sequence
from typing import Any

from mltagger.core.chunks import chunks
from mltagger.core.sentences import telling_sentences
from mltagger.core.tagged import Tagged

# A notebook stores what it shows, so a long list is drawn only in part.
_MOST_RECORDS = 100
_MOST_TOKENS = 10_000


class ShownTagged(Tagged):
    __slots__ = ()

    def telling_sentences(self, most: int = 3) -> list[dict[str, Any]]:
        """For each of the text's labels, the sentences with most flagged for it."""
        return telling_sentences(self, most)

    def _repr_html_(self) -> str:
        return _html([self])


class TaggedList(list[Tagged]):
    def _repr_html_(self) -> str:
        return _html(self)


def _html(results: Sequence[Tagged]) -> str:
    # Jinja is slow to import, and only a notebook needs it.
    from mltagger.report.judged import Judged
    from mltagger.report.markup import record_html
    from mltagger.report.rendering import template

    texts = (result.text for result in results[:_MOST_RECORDS])
    shown = len(next(chunks(texts, _MOST_TOKENS), []))
    records = [record_html([judged]) for judged in Judged.each(results[:shown], [None] * shown)]
    return template("notebook.html").render(records=records, hidden=len(results) - shown)
