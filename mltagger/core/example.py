from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from mltagger.core.record import CharSpan
from mltagger.core.text import Text


@dataclass(slots=True)
class Example:
    """A text with what a method may learn from it and, beside that, the gold for scoring.

    Attributes:
        targets: float32 `[labels]`, from 0 to 1. Empty where tokens get tags.
        word_targets: None in zero-shot learning. Otherwise float `[tokens, labels]`, from 0 to 1,
            and NaN where unknown; or, where tokens get tags, their ids, and -1 where unknown.
        gold_tags: Each token's label in the model's names, or None where it is unknown. A label
            that the model lacks stays as written. No method learns from these.
        gold_spans: The same by character, where the data had that.
        strangers: Labels of the text that the model lacks.
        corrected: Whether a person has marked its words, to be learned.
    """

    text: Text
    targets: np.ndarray
    word_targets: np.ndarray | None = None
    gold_tags: list[str | None] | None = None
    gold_spans: list[CharSpan] | None = None
    strangers: tuple[str, ...] = ()
    corrected: bool = False

    @property
    def tokens(self) -> list[str]:
        return self.text.tokens

    @property
    def bulk(self) -> int:
        return self.text.bulk


@dataclass
class Dataset:
    """A run's examples, none of them empty. `dev` may be empty."""

    train: list[Example]
    dev: list[Example] = field(default_factory=list)
    tests: list[list[Example]] = field(default_factory=list)


def texts_of(examples: Iterable[Example]) -> list[Text]:
    return [example.text for example in examples]


def word_targets_of(examples: Iterable[Example]) -> np.ndarray:
    """float32 `[tokens, labels]`, end to end, for examples whose words are flagged."""
    parts = [
        np.full((len(e.tokens), len(e.targets)), np.nan)
        if e.word_targets is None
        else e.word_targets
        for e in examples
    ]
    return np.concatenate(parts, dtype=np.float32)
