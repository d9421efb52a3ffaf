"""A transformer layer's arithmetic on oneDNN's kernels, called by name.

TensorFlow would pick some of them itself, but only with TF_ENABLE_ONEDNN_OPTS=1, which slows
the LSTMs. Called by name, they run whatever that says, and keep their weights packed.
"""

import math
import platform
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from mltagger.layers.transformer import ACTIVATIONS, Kernels, Pair, States, Step, as_rows, shared

_FUSED = {"gelu": ["GeluExact"], "gelu_tanh": ["GeluApproximate"], "relu": ["Relu"]}
RENAMED = {"_kernel": "MklNameChangeOp"}
_QUANTIZED = {"_kernel": "QuantizedMklOp"}
_MIXED = 64  # How many features one rotation mixes.
_REACH = 6  # How many deviations fit in a byte, on each side of 0.
_TOP, _MIDDLE, _BYTE = 127, 128, 255
_ROWS_IN_CACHE = 64


def is_available() -> bool:
    """Whether TensorFlow has these kernels here, and no GPU that would do better."""
    is_built = (platform.system(), platform.machine()) == ("Linux", "x86_64")
    return is_built and not tf.config.get_visible_devices("GPU")


def quickest(width: int, epsilon: float, exact: bool) -> Kernels:
    """The best kernels that this machine has for an encoder. If `exact`, they keep to float32."""
    if not is_available():
        return Kernels(epsilon)
    # Without its instructions, oneDNN multiplies bytes in plain C, a hundred times as slowly.
    flags = Path("/proc/cpuinfo").read_text().split()
    if exact or width % _MIXED or "avx2" not in flags:
        return Floats(epsilon)
    return (Bytes if "avx512_vnni" in flags else PairedBytes)(width, epsilon)


class Floats(Kernels):
    def hold(self, array: np.ndarray) -> tf.Tensor:
        return tf.constant(np.asarray(array, np.float32))

    def dense(self, matrix: np.ndarray, bias: np.ndarray, activation: str = "") -> Step:
        weights = self.hold(matrix), self.hold(bias)
        fused = ["BiasAdd", *_FUSED.get(activation, [])]
        options = {"transpose_b": True, "is_filter_const": True, "fused_ops": fused, "num_args": 1}
        rest = ACTIVATIONS["" if activation in _FUSED else activation]
        return lambda x: rest(raw_op("_MklNativeFusedMatMul", x, *weights, **options, **RENAMED))

    def _normalise(self, x: tf.Tensor, gain: tf.Tensor, shift: tf.Tensor) -> tf.Tensor:
        return raw_op("_MklLayerNorm", x, gain, shift, epsilon=self._epsilon)

    def attend(
        self, query: tf.Tensor, key: tf.Tensor, value: tf.Tensor, bias: tf.Tensor
    ) -> tf.Tensor:
        options = {"adj_y": True, "fused_ops": ["Mul", "Add"], "num_args": 2}
        scale = shared(query.shape[-1] ** -0.5)
        logits = raw_op("_MklFusedBatchMatMulV2", query, key, scale, bias, **options)
        return raw_op(
            "_MklBatchMatMulV2", raw_op("_MklSoftmax", logits, **RENAMED), value, **RENAMED
        )


class Bytes(Floats):
    """Products in 8-bit integers. No scale depends on other pieces, or needs a sample of text."""

    arithmetic = "int8"

    def __init__(self, width: int, epsilon: float) -> None:
        super().__init__(epsilon)
        is_negative = np.bitwise_count(np.arange(_MIXED) & np.arange(_MIXED)[:, None]) % 2
        self._hadamard = np.where(is_negative, -1, 1).astype(np.float32) / _MIXED**0.5
        self._rotate = self.dense(self._hadamard, np.full(_MIXED, _MIDDLE))
        self._plain = self.hold(np.full(width, _TOP / _REACH)), self.hold(np.zeros(width))
        self._range = shared(0), shared(_BYTE)

    def after_norm(
        self, norm: Pair, matrix: np.ndarray, bias: np.ndarray, activation: str = ""
    ) -> Callable[[States], tf.Tensor]:
        """A few features are far larger than the rest, and would leave them few bits.

        A rotation spreads those out (QuaRot, Ashkboos et al. 2024). Before the gain, their
        variance is 1, so one scale then fits every piece. The weights undo all three.
        """
        gain, shift = (np.asarray(x, np.float32) for x in norm)
        gain = gain * (_REACH / _TOP)

        def rotated(rows: np.ndarray) -> np.ndarray:
            # On larger products, BLAS's threads would spin on the cores that other work needs.
            blocks = (rows * gain).reshape(len(rows), -1, _MIXED).swapaxes(0, 1)
            return (blocks @ self._hadamard).swapaxes(0, 1).reshape(rows.shape)

        bias = bias + np.einsum("oi,i", matrix.astype(np.float32, copy=False), shift)
        product = self._product(*self._in_bytes(matrix, rotated), bias, _MIDDLE, activation)

        def multiply(states: States) -> tf.Tensor:
            x = as_rows(self._normalise(states.raw, *self._plain), _MIXED)
            return product(as_rows(self._rotate(x), len(gain)))

        return multiply

    def after_attention(self, matrix: np.ndarray, bias: np.ndarray) -> Step:
        return self._by_piece(matrix, bias, _MIDDLE, 1e-9, tf.abs)

    def after_activation(self, matrix: np.ndarray, bias: np.ndarray) -> Step:
        """No activation goes below -0.28, so most of a byte is left for what is above 0."""
        return self._by_piece(matrix, bias, math.ceil(_BYTE * 0.28 / 1.28), 1.0, lambda x: x)

    def _by_piece(
        self, matrix: np.ndarray, bias: np.ndarray, zero: int, least: float, size: Step
    ) -> Step:
        """Scales each piece's input by its greatest `size`, or by `least` if that is more."""
        whole, scales = self._in_bytes(matrix, lambda rows: rows)
        product, shift = self._product(whole, scales, 0, zero), self.hold(bias)
        levels, offset, floor = map(shared, (_BYTE - zero, zero, least))

        def multiply(x: tf.Tensor) -> tf.Tensor:
            scale = levels / tf.maximum(
                tf.raw_ops.Max(input=size(x), axis=shared(1, tf.int32), keep_dims=True), floor
            )
            return tf.nn.bias_add(product(x * scale + offset) / scale, shift)

        return multiply

    def _product(
        self, whole: np.ndarray, scales: np.ndarray, bias: Any, zero: int, activation: str = ""
    ) -> Step:
        """For inputs from 0 to 255, of which `zero` stands for 0."""
        kernel, reach = tf.bitcast(whole, tf.qint8), self.hold(scales * _TOP)
        others = (
            self.hold(bias - zero * scales * whole.sum(1, np.int32)),
            *self._range,
            reach,
            reach,
        )
        options = {"T1": tf.quint8, "T2": tf.qint8, "Tout": tf.float32, "transpose_b": True}
        options |= {"Tdevice_inputs": [], "Thost_inputs": [tf.quint8, tf.qint8, *5 * [tf.float32]]}
        options |= {"Tdevice_outputs": [], "Thost_outputs": [tf.float32]}
        options |= {"fused_ops": ["BiasAdd", *_FUSED.get(activation, []), "Dequantize"]}
        rest = ACTIVATIONS["" if activation in _FUSED else activation]

        def multiply(x: tf.Tensor) -> tf.Tensor:
            inputs = self._rounded(x), kernel
            return rest(raw_op("_QuantizedMatMul", *inputs, *others, T=None, **options))

        return multiply

    def _rounded(self, x: tf.Tensor) -> tf.Tensor:
        options = {"T": tf.quint8, "round_mode": "HALF_TO_EVEN"}
        return raw_op("_MklQuantizeV2", x, *self._range, **options, **_QUANTIZED)

    def _in_bytes(self, matrix: np.ndarray, prepare: Callable[[np.ndarray], np.ndarray]) -> Pair:
        """The prepared rows as whole numbers, and each row's scale."""
        whole, scales = np.empty(matrix.shape, np.int8), np.empty(len(matrix), np.float32)
        for start in range(0, len(matrix), _ROWS_IN_CACHE):
            at = slice(start, start + _ROWS_IN_CACHE)
            rows = prepare(np.asarray(matrix[at], np.float32))
            scales[at] = self._reach(rows) / _TOP + 1e-30
            whole[at] = np.rint(rows / scales[at, None])
        return whole, scales

    def _reach(self, rows: np.ndarray) -> np.ndarray:
        return np.abs(rows).max(1)


class PairedBytes(Bytes):
    """The same for AVX2, on which oneDNN has a quick convolution of bytes, but no quick product."""

    arithmetic = "int8 in pairs"

    def _reach(self, rows: np.ndarray) -> np.ndarray:
        """AVX2 adds two neighbours' products in 16 bits, so their weights' sum must fit too."""
        return np.maximum(super()._reach(rows), super()._reach(rows[:, ::2] + rows[:, 1::2]))

    def _product(
        self, whole: np.ndarray, scales: np.ndarray, bias: Any, zero: int, activation: str = ""
    ) -> Step:
        kernel = tf.bitcast(tf.transpose(whole[None, None], [0, 1, 3, 2]), tf.qint8)
        top = shared(_TOP)
        gain, shift = self.hold(scales), self.hold(bias - zero * scales * whole.sum(1, np.int32))
        options = {"T": None, "Tinput": tf.quint8, "Tfilter": tf.qint8, "out_type": tf.qint32}
        options |= {"strides": 4 * [1], "padding": "VALID", "is_filter_const": True} | _QUANTIZED
        outputs, inputs = whole.shape

        def multiply(x: tf.Tensor) -> tf.Tensor:
            row = tf.raw_ops.Reshape(
                tensor=self._rounded(x), shape=shared((1, 1, -1, inputs), tf.int32)
            )
            operands = row, kernel, *self._range, top, top
            sums = tf.bitcast(raw_op("_MklQuantizedConv2D", *operands, **options), tf.int32)
            scaled = as_rows(tf.cast(sums, tf.float32), outputs) * gain
            return ACTIVATIONS[activation](tf.nn.bias_add(scaled, shift))

        return multiply


def raw_op(kind: str, *inputs: tf.Tensor, **options: Any) -> tf.Tensor:
    """Adds an operation that has no Python wrapper to the graph being traced."""
    given = {"T": tf.float32} | options
    attributes = {key: _attribute(x) for key, x in given.items() if x is not None}
    graph = tf.compat.v1.get_default_graph()
    return graph.create_op(kind, list(inputs), name=kind.lstrip("_"), attrs=attributes).outputs[0]


def _attribute(value: Any) -> tf.compat.v1.AttrValue:
    def field(item: Any) -> tuple[str, Any]:
        match item:
            case tf.DType():
                return "type", item.as_datatype_enum
            case str():
                return "s", item.encode()
        return {bool: "b", int: "i", float: "f"}[type(item)], item

    if isinstance(value, list):
        items = [field(item) for item in value]
        return tf.compat.v1.AttrValue(list={name: [x for _, x in items] for name, _ in items})
    return tf.compat.v1.AttrValue(**dict([field(value)]))
