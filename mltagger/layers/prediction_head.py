from typing import Any

import tensorflow as tf

from mltagger.layers.composite import Composite
from mltagger.layers.dense import linear_layer, tanh_layer


class PredictionHead(Composite):
    """A tanh layer and then logits: `[rows, features]` to `[rows, classes]`.

    Over a sentence's summary, with one class, this is equations 9 and 10 before the sigmoid.
    """

    def __init__(
        self, units: int, classes: int = 1, initializer: Any = "glorot_uniform", **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.hidden = tanh_layer(units, initializer, "hidden")
        self.logit = linear_layer(classes, initializer, "logit")

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return self.logit(self.hidden(inputs))
