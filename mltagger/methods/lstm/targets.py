"""What examples teach, as a network's losses read it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mltagger.core.example import Example
from mltagger.core.text import Text
from mltagger.methods.lstm.settings import ClassifierSettings


class Targets(NamedTuple):
    """All are float32.

    Attributes:
        sentences: `[sentences]`, 1 for a positive sentence.
        sentence_mask: `[sentences]`, 1 where the sentence losses apply.
        words: `[tokens]`, tag ids. For a label or its absence, 1 or 0.
        word_mask: `[tokens]`, 1 where the loss on token labels applies.
        correction_mask: `[tokens]`, 1 where a person has said whether to flag the word.
    """

    sentences: Any
    sentence_mask: Any
    words: Any
    word_mask: Any
    correction_mask: Any


def tag_targets(examples: Sequence[Example]) -> Targets:
    """For supervised networks. A tag that training never saw adds nothing to the loss."""
    unused, (words, known) = np.zeros(len(examples), np.float32), _word_targets(examples)
    return Targets(unused, unused, words, known, np.zeros_like(known))


def sentence_targets(examples: Sequence[Example], settings: ClassifierSettings) -> Targets:
    """For the paper's network."""
    words, known = _word_targets(examples)
    corrected = np.repeat([e.corrected for e in examples], [len(e.tokens) for e in examples])
    taught = np.zeros_like(known)
    if settings.word_objective_weight:
        taught[:] = [marked for example in examples for marked in _marks(example.text, "T")]
    covered = [settings.sentence_objective_persistent or _marks(e.text, "S")[0] for e in examples]
    sentences = np.array([example.targets[0] for example in examples], np.float32)
    masks = known * taught, (known * corrected).astype(np.float32)
    return Targets(sentences, np.array(covered, np.float32), words, *masks)


def _word_targets(examples: Sequence[Example]) -> tuple[np.ndarray, np.ndarray]:
    """Each token's target, and 1 where it is known."""
    words, end = np.full(sum(len(example.tokens) for example in examples), -1, np.float32), 0
    for example in examples:
        start, end = end, end + len(example.tokens)
        if example.word_targets is not None:
            words[start:end] = example.word_targets.ravel()
    return np.fmax(words, 0), (words >= 0).astype(np.float32)


def _marks(text: Text, mark: str) -> list[bool]:
    """With three columns or more, the second says which objective covers a token."""
    if not text.columns or len(text.columns[0]) < 3:
        return [True] * len(text.tokens)
    return [row[1] == mark for row in text.columns]
