import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from mltagger.core.labels import canonical
from mltagger.core.text import Sentence
from mltagger.core.spans import Span, runs_of, spans_of, split_tag


@dataclass(frozen=True)
class TagSet:
    """The labels that a model gives to tokens, and what they mean.

    Attributes:
        kind: With `flags`, `tags[0]` is the negative label and a token's score says how positive
            it is; only a `per_label` model has more than one positive label. With `spans` (BIO and
            the like) and `tags` (such as parts of speech), a token's score is the probability of
            the tag that it was given.
        tags: In id order.
    """

    kind: Literal["flags", "spans", "tags"]
    tags: tuple[str, ...]

    @property
    def per_label(self) -> bool:
        return self.kind == "flags" and len(self.tags) > 2

    @functools.cached_property
    def _spellings(self) -> dict[str, str]:
        return {canonical(tag): tag for tag in self.tags}

    def tag_of(self, label: str) -> str:
        """The tag that a label names, as `per` and `B-PER` name `PER`; else the label itself."""
        known = self._spellings
        return known.get(canonical(label)) or known.get(canonical(split_tag(label)[1]), label)

    def spans(self, labels: Sequence[str]) -> list[Span]:
        if self.kind == "flags":
            return runs_of(labels, self.tags[0])
        return spans_of(labels) if self.kind == "spans" else []

    def gold(self, sentence: Sentence) -> list[str]:
        """The sentence's gold token labels, in this set's names. Some may be new to it."""
        if self.per_label:
            pairs = zip(sentence.labels or (), sentence.flags or (), strict=False)
            return [self.tag_of(label) if flag else self.tags[0] for label, flag in pairs]
        if self.kind == "flags":
            return [self.tags[flag] for flag in sentence.flags or ()]
        return sentence.labels or []
