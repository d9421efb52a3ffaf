from typing import Any

import tensorflow as tf

from mltagger.layers.composite import Composite
from mltagger.layers.prediction_head import PredictionHead
from mltagger.layers.segments import Segments


class LanguageModelLoss(Composite):
    """The auxiliary losses of predicting a word from its neighbours' states (Rei 2017).

    Args:
        classes: Word ids from here on share the last class.
        plain_weight: For the next word from the forward state, and the previous word from the
            backward state.
        joint_weight: For a word from the forward state before it and the backward state after it.

    Call arguments:
        forward, backward: `[tokens, features]`.
        words: `[tokens]`, the ids.
        lengths: `[sentences]`.

    Returns:
        The weighted cross-entropy, summed over tokens.
    """

    def __init__(
        self,
        units: int,
        classes: int,
        plain_weight: float,
        joint_weight: float,
        initializer: Any = "glorot_uniform",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.classes = classes
        weights = {"forward": plain_weight, "backward": plain_weight, "joint": joint_weight}
        self.loss_weights = {name: weight for name, weight in weights.items() if weight}
        self.heads = [
            PredictionHead(units, classes, initializer, name=n) for n in self.loss_weights
        ]

    def call(
        self, forward: tf.Tensor, backward: tf.Tensor, words: tf.Tensor, lengths: tf.Tensor
    ) -> tf.Tensor:
        segments = Segments(lengths)
        before, after = (forward, -1, segments.positions > 0), (backward, 1, segments.remaining > 0)
        contexts = {"forward": [before], "backward": [after], "joint": [before, after]}
        total = tf.constant(0.0)
        for head, (name, weight) in zip(self.heads, self.loss_weights.items(), strict=True):
            at = tf.where(tf.reduce_all([exists for *_, exists in contexts[name]], axis=0))[:, 0]
            inputs = [tf.gather(states, at + shift) for states, shift, _ in contexts[name]]
            wanted = tf.minimum(tf.gather(words, at), self.classes - 1)
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(
                wanted, head(tf.concat(inputs, 1))
            )
            total += weight * tf.reduce_sum(losses)
        return total
