"""What a method computes, and the one rule that turns it into labels, in Python and in a graph."""

from typing import NamedTuple

import numpy as np

from mltagger.core.labels import Labels
from mltagger.core.ops import NUMPY, Array, NumpyOps


class Scores(NamedTuple):
    """For some texts, with their tokens end to end. Arrays or tensors.

    Attributes:
        words: `[tokens, labels]`, shifted so that 0.5 is the model's own boundary, and 0 for the
            label that means none. Where tokens get tags, `[tokens, 1]`: each tag's probability.
        texts: `[texts, labels]`, if the method judges whole texts. With `any`, a label applies at
            0.5. With `one`, each row sums to 1 and the highest applies.
        tags: `[tokens]` ids, where tokens get tags.
    """

    words: Array | None
    texts: Array | None = None
    tags: Array | None = None


class Choice(NamedTuple):
    """For each row, an index into `Labels.tags`, and its highest score but for none's."""

    ids: Array
    scores: Array


def choose_words(scores: Scores, labels: Labels, threshold: float, ops: NumpyOps = NUMPY) -> Choice:
    if labels.flags_words:
        return _strongest(scores.words, threshold, ops)
    words: Array = scores.words
    return Choice(scores.tags, words[:, 0])


def choose_texts(texts: Array, labels: Labels, ops: NumpyOps = NUMPY) -> Choice:
    """Id 0 is for a text that has none of `any` labels."""
    if labels.kind == "any":
        return _strongest(texts, 0.5, ops)
    return Choice(ops.argmax(texts) + 1, ops.max(texts * flagging_mask(labels))[:, 0])


def applying(texts: Array, labels: Labels, ops: NumpyOps = NUMPY) -> Array:
    """Boolean `[texts, labels]`: every label that applies, but the one that means none."""
    if labels.kind == "any":
        return texts >= 0.5
    chosen = ops.argmax(texts)[:, None] == ops.arange(len(labels.names))
    return chosen & (flagging_mask(labels) > 0)


def _strongest(scores: Array, threshold: float, ops: NumpyOps) -> Choice:
    if scores.shape[1] == 1:
        return Choice(ops.ints(scores[:, 0] >= threshold), scores[:, 0])
    highest = ops.max(scores)[:, 0]
    return Choice((ops.argmax(scores) + 1) * ops.ints(highest >= threshold), highest)


def flagging_mask(labels: Labels) -> np.ndarray:
    return np.array([name != labels.none for name in labels.names], np.float32)
