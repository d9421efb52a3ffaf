"""A unit of its own for each corrected word that the heads still get wrong.

The heads are small so that they generalise, and leave many corrections unlearned. A reminder
answers only to features near one word's, so it mends that word and hardly any other.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import tensorflow as tf

from mltagger.core.chunks import chunks
from mltagger.core.example import Example, texts_of, word_targets_of
from mltagger.core.privacy import is_private
from mltagger.layers.segments import Segments
from mltagger.methods.pretrained.features import FeatureStore
from mltagger.methods.pretrained.head import Weights, word_logits

type Flagger = Callable[[np.ndarray, np.ndarray], np.ndarray]

_MOST_REMINDERS, _MOST_TOKENS, _CHUNK_TOKENS = 5_000, 100_000, 2_000
_SKETCH = 32  # Random projections: enough to tell a word from others, and all that is kept of it.
_ROUNDS, _PUSH = 12, 1.5
# Squared distances, where two random words lie 2 apart. Rounding in the encoder moves one by 0.003.
_SAME, _NEAREST, _WIDEST = 1e-4, 0.03, 0.1


def recalled(weights: Weights, features: tf.Tensor) -> tf.Tensor:
    """What the reminders add to the first group's logits, as `[tokens, labels]`."""
    distances = _distances(_sketches(weights, features), weights["keys"])
    return tf.clip_by_value(2 - distances * (2 / weights["reach"]), 0, 1) @ weights["pushes"]


def reminders(
    train: Sequence[Example], store: FeatureStore, weights: Weights, flags: Flagger
) -> dict[str, np.ndarray]:
    """The further weights that `recalled` reads, or none.

    Args:
        flags: From word logits and the texts' lengths, whether each word is flagged for each label.
    """
    if not (corrected := next(chunks((e for e in train if e.corrected), _MOST_TOKENS), None)):
        return {}

    width = weights["hidden"].shape[1]
    sketch = np.random.default_rng(0).normal(0, (width * _SKETCH) ** -0.5, (width, _SKETCH))
    sketched = {**weights, "sketch": sketch.astype(np.float32)}

    def read(examples: Sequence[Example]) -> Iterator[tuple[np.ndarray, Segments]]:
        for part in chunks(examples, _CHUNK_TOKENS):
            features = store.of(texts_of(part))[:, : len(weights["mean"])]
            yield features, Segments([len(example.tokens) for example in part])

    parts = [
        (_sketches(sketched, features), word_logits(weights, features, segments)[:, :, 0])
        for features, segments in read(corrected)
    ]
    keys, logits = map(np.concatenate, zip(*parts, strict=True))
    marks, lengths = word_targets_of(corrected), np.array([len(e.tokens) for e in corrected])
    marks[[is_private(token) for e in corrected for token in e.tokens]] = np.nan
    pushes = _pushes(logits, marks, lambda pushed: flags(pushed, lengths))
    if not (wrong := np.flatnonzero(pushes.any(1))[:_MOST_REMINDERS]).size:
        return {}

    keys = keys[wrong]
    nearest = np.full(len(keys), 2 * _WIDEST, np.float32)
    for features, _ in read(next(chunks(train, _MOST_TOKENS))):
        distances = _distances(_sketches(sketched, features), keys).numpy()
        nearest = np.minimum(nearest, distances.min(0, where=distances > _SAME, initial=np.inf))
    # Some words, such as a full stop, have the same features wherever they stand.
    apart = nearest >= _NEAREST
    found = {"keys": keys[apart], "reach": nearest[apart] / 2, "pushes": pushes[wrong][apart]}
    return found | {"sketch": sketched["sketch"]} if apart.any() else {}


def _pushes(
    logits: np.ndarray, marks: np.ndarray, flags: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """What to add to the first group's logits. It takes rounds, since words sway one another."""
    pushes, groups = np.zeros_like(marks), logits.shape[1]
    is_first = (np.arange(groups) == 0)[:, None]
    for _ in range(_ROUNDS):
        errors = marks.round() - flags(logits + is_first * pushes[:, None])
        if not (errors := np.nan_to_num(errors)).any():
            break
        pushes += errors * _PUSH * groups
    return pushes


def _sketches(weights: Weights, features: tf.Tensor) -> tf.Tensor:
    width = len(weights["sketch"])
    first = tf.cast(features[:, :width], tf.float32) - weights["mean"][:width]
    return first @ (weights["scale"][:width, None] * weights["sketch"])


def _distances(points: tf.Tensor, keys: np.ndarray) -> tf.Tensor:
    return tf.reduce_sum(points * points, 1, True) - 2 * (points @ keys.T) + (keys * keys).sum(1)
