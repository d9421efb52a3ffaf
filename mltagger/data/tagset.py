from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from mltagger.data.sentence import Sentence
from mltagger.data.spans import Span, runs_of, spans_of


@dataclass(frozen=True)
class TagSet:
    """The labels that a model gives to tokens, and what they mean.

    Attributes:
        kind: With `flags`, `tags[0]` is the negative label and a token's score says how positive
            it is. With `spans` (BIO and the like) and `tags` (such as parts of speech), a token's
            score is the probability of the tag that it was given.
        tags: In id order.
    """

    kind: Literal["flags", "spans", "tags"]
    tags: tuple[str, ...]

    def spans(self, labels: Sequence[str]) -> list[Span]:
        if self.kind == "flags":
            return runs_of(labels, self.tags[0])
        return spans_of(labels) if self.kind == "spans" else []

    def gold(self, sentence: Sentence) -> list[str]:
        """The sentence's gold token labels, in this set's names. Some may be new to it."""
        if self.kind == "flags":
            return [self.tags[flag] for flag in sentence.flags or ()]
        return sentence.labels or []
