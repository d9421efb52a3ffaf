"""Three convolutions over words, each word the mean of its pieces' embeddings."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from mltagger.core.labels import Labels
from mltagger.layers.segments import Segments
from mltagger.layers.verdict import text_logits

_DIMENSIONS, _CHANNELS = 192, 128
_REACHES = (1, 2, 4)
_MOST_NUMBERS = 16_000_000  # In the table, which keeps a model under 50 MB.
_SAMPLE_PIECES = 30_000
_TINY = 1e-12


def standardised(embeddings: np.ndarray) -> np.ndarray:
    """float16 `[pieces, width]`, centred, with a mean square of 1 in each row."""
    table = embeddings - embeddings.mean(0, np.float32)
    table /= np.sqrt(np.einsum("pw,pw->p", table, table) / table.shape[1] + _TINY)[:, None]
    return table.astype(np.float16)


def _main_axes(table: np.ndarray) -> np.ndarray:
    """`[width, dimensions]`, scaled so that the projected table has a deviation of 1."""
    sample = table[:: len(table) // _SAMPLE_PIECES + 1].astype(np.float32)
    size = min(_DIMENSIONS, _MOST_NUMBERS // len(table))
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    return axes[:, -size:] / np.sqrt(variances[-size:].mean())


def first_weights(table: np.ndarray, shares: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """Those of `logits`, and a `projection` that makes `table` narrow enough to keep.

    `shares` is `[2, labels]`: how many of the words, and of the texts, have each label.
    """
    rng, weights = np.random.default_rng(seed), {"projection": _main_axes(table)}
    dimensions = weights["projection"].shape[1]
    channels = min(_CHANNELS, 4 * dimensions)
    for layer in range(len(_REACHES)):
        inputs = 3 * (channels if layer else dimensions)
        weights[f"kernel_{layer}"] = rng.normal(0, inputs**-0.5, (inputs, channels))
        weights[f"bias_{layer}"] = np.zeros(channels)
    weights["output"] = rng.normal(0, 0.01, (channels, shares.size))
    weights["output_bias"] = np.log(shares.ravel() + 1e-4)
    return {name: array.astype(np.float32) for name, array in weights.items()}


def embedded(vectors: tf.Tensor, counts: tf.Tensor) -> tf.Tensor:
    """From the pieces' vectors to the words', given how many pieces each word has.

    A word that has none lies within a piece of an earlier one, and takes that word's vector.
    """
    words = Segments(counts)
    holders = tf.gather(words.ids, words.ends - 1)
    sums = tf.gather(words.sum(tf.cast(vectors, tf.float32)), holders)
    return sums * tf.math.rsqrt(tf.cast(tf.gather(counts, holders), tf.float32))[:, None]


def logits(
    weights: Mapping[str, Any], words: tf.Tensor, segments: Segments, labels: Labels
) -> tuple[tf.Tensor, tf.Tensor]:
    """Those of the words, `[tokens, labels]`, and of the texts, `[texts, labels]`."""
    for layer, reach in enumerate(_REACHES):
        near = tf.concat(
            [segments.shifted(words, -reach), words, segments.shifted(words, reach)], 1
        )
        new = tf.nn.relu(
            tf.nn.bias_add(near @ weights[f"kernel_{layer}"], weights[f"bias_{layer}"])
        )
        words = words + new if layer else new
    of_words, votes = tf.split(words @ weights["output"] + weights["output_bias"], 2, 1)
    return of_words, text_logits(votes, segments, labels)
