"""The small network that is trained on top of the frozen encoder."""

import keras
import numpy as np
import tensorflow as tf

from mltagger.layers.segments import Segments

_UNITS = 64


class Head(keras.Layer):
    """For each group of encoder layers, a classifier of its own with one hidden layer.

    Each must explain the sentence labels alone. Their mean finds words better than one classifier
    over all layers does, since they err on different words.

    Call arguments:
        features: float16 `[tokens, groups * width]`.
        lengths: `[sentences]`.
        dropout: `[sentences, groups * width]`, which multiplies each token of its sentence.

    Returns:
        The tokens' logits, `[tokens, groups, labels]`, and the sentences', which are the
        logsumexp of their tokens'.
    """

    def __init__(self, groups: int, width: int, labels: int) -> None:
        super().__init__(autocast=False, name="head")
        sizes = {"mean": groups * width, "scale": groups * width, "thresholds": labels}
        self.fixed = {
            name: self.add_weight((size,), "ones", trainable=False, name=name)
            for name, size in sizes.items()
        }
        shapes = {"hidden": (groups, width, _UNITS), "hidden_bias": (groups, 1, _UNITS)}
        shapes |= {"logit": (groups, _UNITS, labels), "logit_bias": (groups, 1, labels)}
        self.learned = {name: self.add_weight(s, "zeros", name=name) for name, s in shapes.items()}
        self.groups, self.built = groups, True

    @property
    def named_variables(self) -> dict[str, tf.Variable]:
        return {weight.name: weight.value for weight in self.weights}

    def start(self, sample: np.ndarray, mean_length: float, rng: np.random.Generator) -> None:
        """Standardises by a sample of features, and starts each sentence near a score of 0.5."""
        self.fixed["mean"].assign(sample.mean(0))
        self.fixed["scale"].assign(1 / (sample.std(0) + 1e-3))
        for kernel in (self.learned["hidden"], self.learned["logit"]):
            kernel.assign(rng.uniform(-1, 1, kernel.shape) * kernel.shape[1] ** -0.5)
        self.learned["logit_bias"].assign_sub(
            np.full(self.learned["logit_bias"].shape, np.log(mean_length))
        )

    def call(
        self, features: tf.Tensor, lengths: tf.Tensor, dropout: tf.Tensor | None = None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        segments, weights = Segments(lengths), self.learned
        scale = self.fixed["scale"].value
        scale = scale if dropout is None else segments.spread(dropout * scale)
        inputs = (tf.cast(features, tf.float32) - self.fixed["mean"].value) * scale
        parts = zip(tf.split(inputs, self.groups, 1), tf.unstack(weights["hidden"]), strict=True)
        hidden = tf.stack([part @ kernel for part, kernel in parts]) + weights["hidden_bias"]
        logits = tf.nn.relu(hidden) @ weights["logit"].value + weights["logit_bias"]
        logits = tf.transpose(logits, [1, 0, 2])
        highest = tf.stop_gradient(segments.max(logits))
        total = segments.sum(tf.exp(logits - segments.spread(highest)))
        return logits, highest + tf.math.log(total)


def sentence_losses(logits: tf.Tensor, targets: np.ndarray | tf.Tensor) -> tf.Tensor:
    """Binary cross-entropy, `[sentences]`: the sum over labels, and the mean over groups."""
    wanted = tf.broadcast_to(tf.cast(targets, tf.float32)[:, None], tf.shape(logits))
    return tf.reduce_mean(
        tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(wanted, logits), 2), 1
    )
