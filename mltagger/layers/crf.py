"""A linear-chain CRF over a network's tag scores."""

from typing import Any

import keras
import tensorflow as tf

from mltagger.core.chain.chain import Chain
from mltagger.layers.tensor_ops import TENSORFLOW

# Adam moves a weight by about its rate at each step, which is too slow for transitions: they must
# grow as large as the logits, to which many weights add.
_GAIN = 10.0


class CRF(keras.Layer):
    """Owns the transitions. Calling it gives the negative log-likelihood, summed over sentences.

    Call arguments:
        logits: `[tokens, tags]`.
        tag_ids: `[tokens]`, the gold tags.
        lengths: `[sentences]`.
    """

    def __init__(self, tags: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.kernel = self.add_weight((tags + 1, tags + 1), "zeros", name="kernel")

    @property
    def transitions(self) -> tf.Tensor:
        """As a `Chain` takes them."""
        return _GAIN * tf.convert_to_tensor(self.kernel)

    def call(self, logits: tf.Tensor, tag_ids: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        live = [tf.cast(x, tf.float64) for x in (logits, self.transitions)]
        fixed = [tf.stop_gradient(x) for x in live]
        chain = Chain(fixed[0], fixed[1], lengths, TENSORFLOW)
        loss = tf.reduce_sum(chain.log_partition())
        # These terms are 0, and have the log partition's gradient, so none runs through the loops.
        gradients = chain.marginals(), chain.expected_transitions()
        for x, value, gradient in zip(live, fixed, gradients, strict=True):
            loss += tf.reduce_sum((x - value) * gradient)
        loss -= tf.reduce_sum(Chain(live[0], live[1], lengths, TENSORFLOW).score(tag_ids))
        return tf.cast(loss, logits.dtype)
