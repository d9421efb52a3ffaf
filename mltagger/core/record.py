from dataclasses import dataclass
from typing import NamedTuple

from mltagger.core.text import Text


class CharSpan(NamedTuple):
    """Characters `start` up to `end` of a raw text. The label is "" where the span has none."""

    start: int
    end: int
    label: str = ""


@dataclass(slots=True)
class Record:
    """What a reader gives: a text, and its labels as they were written.

    Attributes:
        labels: Those of the whole text. Empty for an empty list, and None if it is unlabelled.
        tags: One for each token, and None for a token whose label is unknown.
        spans: Where the words were marked by character. `tags` then holds them in BIO.
    """

    text: Text
    labels: tuple[str, ...] | None = None
    tags: list[str | None] | None = None
    spans: list[CharSpan] | None = None

    @property
    def tokens(self) -> list[str]:
        return self.text.tokens

    @property
    def bulk(self) -> int:
        return self.text.bulk

    @property
    def is_labelled(self) -> bool:
        return self.labels is not None or any(self.tags or ())
