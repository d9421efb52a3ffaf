"""One frozen layer of a BERT-like encoder, over windows laid end to end with no padding."""

import threading
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple, Self

import numpy as np
import tensorflow as tf

type Pair = tuple[np.ndarray, np.ndarray]
type Step = Callable[[tf.Tensor], tf.Tensor]

ACTIVATIONS: dict[str, Step] = {
    "": lambda x: x,
    "gelu": tf.nn.gelu,
    "gelu_tanh": partial(tf.nn.gelu, approximate=True),
    "relu": tf.nn.relu,
    "silu": lambda x: x * tf.sigmoid(x),
}
_MASKED = -1e9
_ONE_AT_A_TIME = threading.Lock()  # Layers are built side by side.


class States(NamedTuple):
    """Float32 [pieces, width], before and after a layer normalisation."""

    raw: tf.Tensor
    normal: tf.Tensor


class Kernels(tf.Module):
    """A layer's arithmetic in float32, on kernels that every build of TensorFlow has.

    A matrix is [outputs, inputs], and a normalisation's weights are its gain and its shift.
    """

    arithmetic = "float32"

    def __init__(self, epsilon: float) -> None:
        super().__init__()
        self._epsilon = epsilon
        self._variables: list[tf.Variable] = []

    def hold(self, array: np.ndarray) -> tf.Tensor:
        """As a variable, since an export's constants must all fit in 2 GB."""
        variable = tf.Variable(np.asarray(array, np.float32), trainable=False)
        with _ONE_AT_A_TIME:
            self._variables.append(variable)
        return variable

    def dense(self, matrix: np.ndarray, bias: np.ndarray, activation: str = "") -> Step:
        kernel, shift = self.hold(matrix.T), self.hold(bias)
        return lambda x: ACTIVATIONS[activation](tf.nn.bias_add(tf.matmul(x, kernel), shift))

    # Integer arithmetic gains from knowing where a product's input comes from.

    def after_norm(
        self, norm: Pair, matrix: np.ndarray, bias: np.ndarray, activation: str = ""
    ) -> Callable[[States], tf.Tensor]:
        dense = self.dense(matrix, bias, activation)
        return lambda states: dense(states.normal)

    def after_attention(self, matrix: np.ndarray, bias: np.ndarray) -> Step:
        return self.dense(matrix, bias)

    def after_activation(self, matrix: np.ndarray, bias: np.ndarray) -> Step:
        return self.dense(matrix, bias)

    def norm(self, gain: np.ndarray, shift: np.ndarray) -> Callable[[tf.Tensor], States]:
        gains, shifts = self.hold(gain), self.hold(shift)
        return lambda x: States(x, self._normalise(x, gains, shifts))

    def _normalise(self, x: tf.Tensor, gain: tf.Tensor, shift: tf.Tensor) -> tf.Tensor:
        x -= tf.reduce_mean(x, 1, keepdims=True)
        x *= tf.math.rsqrt(tf.reduce_mean(x * x, 1, keepdims=True) + self._epsilon)
        return tf.nn.bias_add(x * gain, shift)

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
        head, columns = np.arange(heads, dtype=np.int32), tf.range(places)
        sizes = tf.reshape(sizes, [-1, 1, 1])
        pieces = tf.cumsum(sizes, exclusive=True) + tf.minimum(columns, sizes - 1)
        query = pieces * (3 * heads) + head[:, None]
        back = tf.expand_dims(window * heads * places + place, 1) + places * head
        bias = tf.expand_dims(tf.cast(columns >= sizes, tf.float32) * _MASKED, 1)
        return cls(query, query + heads, query + 2 * heads, back, bias)


class Block:
    """Self-attention and a feed-forward part, each added to its input and then normalised.

    `before` is the normalisation that its input has been through.
    """

    def __init__(
        self, before: Pair, parts: Mapping[str, Pair], heads: int, activation: str, kernels: Kernels
    ) -> None:
        self._width = len(parts["query"][0])
        self._size, self._attend = self._width // heads, kernels.attend
        matrix, bias = map(
            np.concat, zip(parts["query"], parts["key"], parts["value"], strict=True)
        )
        self._project = kernels.after_norm(before, matrix, bias)
        self._merge = kernels.after_attention(*parts["merge"])
        self._attention_norm = kernels.norm(*parts["attention_norm"])
        self._widen = kernels.after_norm(parts["attention_norm"], *parts["widen"], activation)
        self._narrow = kernels.after_activation(*parts["narrow"])
        self.output_norm = kernels.norm(*parts["output_norm"])

    def __call__(self, states: States, grid: Grid) -> States:
        heads = as_rows(self._project(states), self._size)
        query, key, value = (take(heads, at) for at in (grid.query, grid.key, grid.value))
        heads = as_rows(self._attend(query, key, value, grid.bias), self._size)
        attended = as_rows(take(heads, grid.back), self._width)
        states = self._attention_norm(self._merge(attended) + states.normal)
        return self.output_norm(self._narrow(self._widen(states)) + states.normal)


def as_rows(x: tf.Tensor, width: int) -> tf.Tensor:
    return tf.raw_ops.Reshape(tensor=x, shape=shared((-1, width), tf.int32))


@cache
def shared(value: float | tuple[int, ...], dtype: tf.DType = tf.float32) -> tf.Tensor:
    """A constant that a graph holds once, however many layers use it. Each costs time to trace."""
    with tf.init_scope():
        return tf.constant(value, dtype)


def take(rows: tf.Tensor, indices: tf.Tensor) -> tf.Tensor:
    """`tf.gather`, in a third of the time to trace."""
    return tf.raw_ops.Gather(params=rows, indices=indices)
