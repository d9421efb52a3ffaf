"""Gold labels as a network's losses read them."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from mltagger.core.text import Sentence
from mltagger.settings import Settings


class Targets(NamedTuple):
    """
    Attributes:
        sentences: `[sentences]`, 1 for a positive sentence.
        sentence_mask: `[sentences]`, 1 where the sentence losses apply.
        tags: `[tokens]`, the gold tag ids.
        token_mask: `[tokens]`, 1 where a token loss applies.
    """

    sentences: np.ndarray
    sentence_mask: np.ndarray
    tags: np.ndarray
    token_mask: np.ndarray


def tag_targets(sentences: Sequence[Sentence], gold_ids: np.ndarray) -> Targets:
    """For supervised networks. A tag that training never saw adds nothing to the loss."""
    unused = np.zeros(len(sentences), np.float32)
    return Targets(unused, unused, np.maximum(gold_ids, 0), (gold_ids >= 0).astype(np.float32))


def sentence_targets(sentences: Sequence[Sentence], settings: Settings) -> Targets:
    """For the paper's network. Token labels are not even read unless the word objective is on."""
    tokens = sum(len(sentence.tokens) for sentence in sentences)
    tags, token_mask = np.zeros(tokens, np.int32), np.zeros(tokens, np.float32)
    if settings.word_objective_weight:
        tags[:] = list(chain.from_iterable(s.flags or [False] * len(s.tokens) for s in sentences))
        token_mask[:] = list(chain.from_iterable(map(_covered_tokens, sentences)))
    covered = [settings.sentence_objective_persistent or _marks(s, "S")[0] for s in sentences]
    positive = [bool(sentence.positive) for sentence in sentences]
    return Targets(np.array(positive, np.float32), np.array(covered, np.float32), tags, token_mask)


def _covered_tokens(sentence: Sentence) -> list[bool]:
    return _marks(sentence, "T") if sentence.flags else [False] * len(sentence.tokens)


def _marks(sentence: Sentence, mark: str) -> list[bool]:
    """With three columns or more, the second says which objective covers a token."""
    if not sentence.columns or len(sentence.columns[0]) < 3:
        return [True] * len(sentence.tokens)
    return [row[1] == mark for row in sentence.columns]
