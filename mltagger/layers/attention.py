from typing import Any

import tensorflow as tf

from mltagger.layers.composite import Composite
from mltagger.layers.dense import linear_layer, tanh_layer
from mltagger.layers.segments import Segments

_ACTIVATIONS = {"soft": tf.sigmoid, "sharp": tf.exp, "linear": tf.identity}


class Attention(Composite):
    """Scores each token, and sums up each sentence by those scores: equations 4 to 8.

    Call arguments:
        states: `[tokens, features]`.
        lengths: `[sentences]`.
        values: `[tokens, features]`, to sum up in place of the states.

    Returns:
        The summaries, `[sentences, features]`, and the scores before they are divided by their
        sentence's sum, `[tokens]`. These are the zero-shot labels.
    """

    def __init__(
        self,
        units: int,
        activation: str = "soft",
        initializer: Any = "glorot_uniform",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.activation = activation
        self.evidence = tanh_layer(units, initializer, "evidence")
        self.logit = linear_layer(1, initializer, "logit")

    def call(
        self, states: tf.Tensor, lengths: tf.Tensor, values: tf.Tensor | None = None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        segments = Segments(lengths)
        logits = self.logit(self.evidence(states))[:, 0]  # Equations 4 and 5
        scores = _ACTIVATIONS[self.activation](logits)  # Equation 7; with exp, equation 6
        weights = tf.math.divide_no_nan(scores, segments.spread(segments.sum(scores)))
        values = states if values is None else values
        return segments.sum(values * weights[:, None]), scores  # Equation 8
