"""One frozen layer of a BERT-like encoder, over windows laid end to end with no padding."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import tensorflow as tf

type Pair = tuple[np.ndarray, np.ndarray]

ACTIVATIONS: dict[str, Callable[[tf.Tensor], tf.Tensor]] = {
    "gelu": tf.nn.gelu,
    "gelu_tanh": partial(tf.nn.gelu, approximate=True),
    "relu": tf.nn.relu,
    "silu": lambda x: x * tf.sigmoid(x),
}
_MASKED = -1e9


class Kernels(tf.Module):
    """A layer's arithmetic in float32, on kernels that every build of TensorFlow has."""

    arithmetic = "float32"

    def __init__(self) -> None:
        super().__init__()
        self._variables: list[tf.Variable] = []

    def hold(self, array: np.ndarray) -> tf.Tensor:
        """As a variable, since an export's constants must all fit in 2 GB."""
        self._variables.append(tf.Variable(np.asarray(array, np.float32), trainable=False))
        return self._variables[-1]

    def dense(self, matrix: np.ndarray, bias: np.ndarray, activation: str = "") -> Callable:
        """`matrix` is [outputs, inputs]."""
        kernel, shift = self.hold(matrix.T), self.hold(bias)
        activate = ACTIVATIONS[activation] if activation else lambda x: x
        return lambda x: activate(tf.nn.bias_add(tf.matmul(x, kernel), shift))

    def norm(self, gain: np.ndarray, shift: np.ndarray, epsilon: float) -> Callable:
        gains, shifts = self.hold(gain), self.hold(shift)

        def normalise(x: tf.Tensor) -> tf.Tensor:
            x -= tf.reduce_mean(x, 1, keepdims=True)
            x *= tf.math.rsqrt(tf.reduce_mean(x * x, 1, keepdims=True) + epsilon)
            return tf.nn.bias_add(x * gains, shifts)

        return normalise

    def attend(
        self, query: tf.Tensor, key: tf.Tensor, value: tf.Tensor, bias: tf.Tensor
    ) -> tf.Tensor:
        query *= query.shape[-1] ** -0.5
        return tf.nn.softmax(tf.matmul(query, key, transpose_b=True) + bias) @ value


class Grid(NamedTuple):
    """How to gather flat pieces into the padded grid that attention alone needs, and back.

    Attributes:
        query, key, value: [windows, heads, places], into the projection cut into heads.
        back: [pieces, heads], into the grid's vectors.
        bias: Added to attention's logits, to hide the padding.
    """

    query: tf.Tensor
    key: tf.Tensor
    value: tf.Tensor
    back: tf.Tensor
    bias: tf.Tensor

    @classmethod
    def of(
        cls, sizes: tf.Tensor, window: tf.Tensor, place: tf.Tensor, places: tf.Tensor, heads: int
    ) -> Self:
        """`sizes` are the windows', and each piece has a `window` and a `place` in it."""
        head, columns, sizes = (
            np.arange(heads, dtype=np.int32),
            tf.range(places),
            sizes[:, None, None],
        )
        pieces = tf.cumsum(sizes, exclusive=True) + tf.minimum(columns, sizes - 1)
        query = pieces * (3 * heads) + head[:, None]
        back = (window[:, None] * heads + head) * places + place[:, None]
        bias = tf.cast(columns >= sizes, tf.float32)[:, None] * _MASKED
        return cls(query, query + heads, query + 2 * heads, back, bias)


class Block:
    """Self-attention and a feed-forward part, each added to its input and then normalised."""

    def __init__(
        self,
        parts: Mapping[str, Pair],
        heads: int,
        activation: str,
        epsilon: float,
        kernels: Kernels,
    ) -> None:
        self._width = len(parts["query"][0])
        self._size, self._attend = self._width // heads, kernels.attend
        joined = zip(parts["query"], parts["key"], parts["value"], strict=True)
        self._project = kernels.dense(*(np.concatenate(x, dtype=np.float32) for x in joined))
        self._merge = kernels.dense(*parts["merge"])
        self._attention_norm = kernels.norm(*parts["attention_norm"], epsilon)
        self._widen = kernels.dense(*parts["widen"], activation)
        self._narrow = kernels.dense(*parts["narrow"])
        self._output_norm = kernels.norm(*parts["output_norm"], epsilon)

    def __call__(self, states: tf.Tensor, grid: Grid) -> tf.Tensor:
        """`states` is float32 [pieces, width]."""
        heads = tf.reshape(self._project(states), [-1, self._size])
        query, key, value = (tf.gather(heads, at) for at in (grid.query, grid.key, grid.value))
        heads = tf.reshape(self._attend(query, key, value, grid.bias), [-1, self._size])
        attended = tf.reshape(tf.gather(heads, grid.back), [-1, self._width])
        states = self._attention_norm(states + self._merge(attended))
        return self._output_norm(states + self._narrow(self._widen(states)))
