"""The small network on top of the frozen encoder."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from mltagger.layers.segments import Segments

type Weights = Mapping[str, Any]  # Arrays or variables.

# Output weights for what a word adds to its neighbours, and where that word stands from them.
LENDING = {"to_next": -1, "to_previous": 1}
OUTPUTS = ("logit", *LENDING)


def word_logits(
    weights: Weights, features: tf.Tensor, segments: Segments, dropout: Any = 1.0
) -> tf.Tensor:
    """From `[tokens, groups * width]` to `[tokens, groups, folds, labels]`.

    Each group of encoder layers has, for each fold, a classifier with one hidden layer. Each must
    explain the texts' labels alone. Their mean finds words better than one classifier over all the
    layers does, since they err on different words.

    Args:
        weights: `mean` and `scale` standardise the features. `hidden` is `[groups, width, folds *
            units]`, `logit` is `[groups, folds * units, labels]`, and each has a `_bias`. A head
            that learns from marked words also has those of `LENDING`, shaped like `logit`.
    """
    groups, folds, labels = weights["logit_bias"].shape
    inputs = (tf.cast(features, tf.float32) - weights["mean"]) * (weights["scale"] * dropout)
    parts = zip(tf.split(inputs, groups, 1), tf.unstack(weights["hidden"]), strict=True)
    hidden = tf.nn.relu(
        tf.stack([part @ kernel for part, kernel in parts]) + weights["hidden_bias"]
    )
    units = hidden.shape[2] // folds
    hidden = tf.transpose(tf.reshape(hidden, [groups, -1, folds, units]), [0, 2, 1, 3])

    def output(name: str) -> tf.Tensor:
        kernel = tf.reshape(weights[name], [groups, folds, units, labels])
        return tf.transpose(hidden @ kernel, [2, 0, 1, 3])

    lent = (segments.shifted(output(name), by) for name, by in LENDING.items() if name in weights)
    return sum(lent, output("logit") + weights["logit_bias"])


def first_weights(
    sample: np.ndarray, groups: int, folds: int, units: int, bias: np.ndarray, seed: int
) -> dict[str, np.ndarray]:
    """`sample` holds some features, and `bias` is what each label's word logits start at."""
    rng, width = np.random.default_rng(seed), sample.shape[1] // groups
    weights = {
        "mean": sample.mean(0, np.float32),
        "scale": 1 / (sample.std(0, np.float32) + 1e-3),
        "hidden": rng.uniform(-1, 1, (groups, width, folds * units)) / width**0.5,
        "hidden_bias": np.zeros((groups, 1, folds * units)),
        "logit": rng.uniform(-1, 1, (groups, folds * units, len(bias))) / units**0.5,
        "logit_bias": np.tile(bias, (groups, folds, 1)),
    }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def merged(weights: Weights, groups: int) -> dict[str, np.ndarray]:
    """The first `groups`, with the folds' mean as one wider fold."""
    size, folds = groups * weights["hidden"].shape[1], weights["logit_bias"].shape[1]
    return {
        "mean": weights["mean"][:size],
        "scale": weights["scale"][:size],
        "hidden": weights["hidden"][:groups],
        "hidden_bias": weights["hidden_bias"][:groups],
        "logit_bias": weights["logit_bias"][:groups].mean(1, keepdims=True),
    } | {name: weights[name][:groups] / np.float32(folds) for name in OUTPUTS if name in weights}
