"""What a model's labels are, and what they mean."""

import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from mltagger.core.spans import OUTSIDE, Span, runs_of, spans_of, split_tag

_USUAL_PAIRS = [
    ("0", "1"),
    ("-1", "1"),
    ("false", "true"),
    ("f", "t"),
    ("no", "yes"),
    ("n", "y"),
    ("neg", "pos"),
    ("negative", "positive"),
]
USUAL = {label: bool(side) for pair in _USUAL_PAIRS for side, label in enumerate(pair)}


@functools.lru_cache(maxsize=4096)
def canonical(label: str) -> str:
    """One spelling for `Yes` and `yes `, and for `1`, `1.0` and `1,0`."""
    label = label.strip().casefold()
    try:
        number = float(label.replace(",", "."))
    except ValueError:
        return label
    return str(int(number)) if number.is_integer() else label


def are_usual(keys: Collection[str]) -> bool:
    # With -1, 0 and 1, the 0 is a third class.
    return set(keys) <= USUAL.keys() and not {"-1", "0"} <= set(keys)


@dataclass(frozen=True)
class Labels:
    """Decided once, from the training data, and stored in the model.

    Attributes:
        kind: A text has `one` of the labels or `any` of them, and words are flagged for each. A
            label or its absence is `any` with one name. With `spans` (BIO and the like) and `tags`
            (such as parts of speech), each token gets one of the names instead.
        names: The columns of targets and scores.
        none: What a text with no label is called, if the data has a name for that. With `one` it
            is among `names`, and flags no word.
        negatives: The spellings in the data that mean none.
        positives: With one name, the spellings that mean it.
        others: With one name, whether a token label in neither list means it.
        of_tokens: Whether the names come from the labels of tokens, not of whole texts.
        ignored: Records with only these labels were left out of training, and are never scored.
    """

    kind: Literal["one", "any", "spans", "tags"]
    names: tuple[str, ...]
    none: str | None = None
    negatives: tuple[str, ...] = ()
    positives: tuple[str, ...] = ()
    others: bool = True
    of_tokens: bool = True
    ignored: tuple[str, ...] = ()

    @property
    def flags_words(self) -> bool:
        return self.kind in ("one", "any")

    @property
    def is_binary(self) -> bool:
        return self.kind == "any" and len(self.names) == 1

    @property
    def are_categories(self) -> bool:
        """Whether there are more labels to find than a pair of opposites."""
        return len(self.flagging) > 2

    @property
    def outside(self) -> str:
        """The label of a word that is not flagged."""
        if self.none is not None:
            return self.none
        return "_" if OUTSIDE in self.names and self.flags_words else OUTSIDE

    @functools.cached_property
    def flagging(self) -> tuple[str, ...]:
        """The names that words can be flagged for."""
        return tuple(name for name in self.names if name != self.none)

    @functools.cached_property
    def tags(self) -> tuple[str, ...]:
        """What a token can be labelled, in the order of tag ids."""
        return (self.outside, *self.names) if self.flags_words else self.names

    @functools.cached_property
    def columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    @functools.cached_property
    def _spellings(self) -> dict[str, str]:
        return {canonical(name): name for name in self.names}

    def name_of(self, label: str) -> str | None:
        """The name that a label stands for, as `per` and `B-PER` do for `PER`."""
        known = self._spellings
        return known.get(canonical(label)) or known.get(canonical(split_tag(label)[1]))

    def spans(self, tags: Sequence[str]) -> list[Span]:
        if self.flags_words:
            return runs_of(tags, self.outside)
        return spans_of(tags) if self.kind == "spans" else []
