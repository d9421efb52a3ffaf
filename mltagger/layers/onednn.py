"""A transformer layer's arithmetic on oneDNN's kernels, called by name.

TensorFlow would pick some of them itself, but only with TF_ENABLE_ONEDNN_OPTS=1, which slows
the LSTMs. Called by name, they run whatever that says, and keep their weights packed.
"""

import platform
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from mltagger.layers.transformer import ACTIVATIONS, Kernels

_FUSED = {"gelu": "GeluExact", "gelu_tanh": "GeluApproximate", "relu": "Relu"}
_RENAMED = {"_kernel": "MklNameChangeOp"}


def quickest(exact: bool) -> Kernels:
    """The best kernels that this machine has. If `exact`, they compute in float32."""
    is_built = (platform.system(), platform.machine()) == ("Linux", "x86_64")
    if not is_built or tf.config.get_visible_devices("GPU"):
        return Kernels()
    return OneDnn()


class OneDnn(Kernels):
    def hold(self, array: np.ndarray) -> tf.Tensor:
        return tf.constant(np.asarray(array, np.float32))

    def dense(self, matrix: np.ndarray, bias: np.ndarray, activation: str = "") -> Callable:
        weights = self.hold(matrix), self.hold(bias)
        fused = ["BiasAdd", *([_FUSED[activation]] if activation in _FUSED else [])]
        options = {"transpose_b": True, "is_filter_const": True, "fused_ops": fused, "num_args": 1}

        def multiply(x: tf.Tensor) -> tf.Tensor:
            x = _op("_MklNativeFusedMatMul", x, *weights, **options, **_RENAMED)
            return ACTIVATIONS[activation](x) if activation and activation not in _FUSED else x

        return multiply

    def norm(self, gain: np.ndarray, shift: np.ndarray, epsilon: float) -> Callable:
        weights = self.hold(gain), self.hold(shift)
        return lambda x: _op("_MklLayerNorm", x, *weights, epsilon=epsilon)

    def attend(
        self, query: tf.Tensor, key: tf.Tensor, value: tf.Tensor, bias: tf.Tensor
    ) -> tf.Tensor:
        options = {"adj_y": True, "fused_ops": ["Mul", "Add"], "num_args": 2}
        scale = tf.constant(query.shape[-1] ** -0.5)
        logits = _op("_MklFusedBatchMatMulV2", query, key, scale, bias, **options)
        return _op("_MklBatchMatMulV2", _op("_MklSoftmax", logits, **_RENAMED), value, **_RENAMED)


def _op(kind: str, *inputs: tf.Tensor, **options: Any) -> tf.Tensor:
    """Adds an operation that has no Python wrapper to the graph being traced."""
    attributes = {key: _attribute(x) for key, x in ({"T": inputs[0].dtype} | options).items()}
    graph = tf.compat.v1.get_default_graph()
    return graph.create_op(kind, list(inputs), attrs=attributes).outputs[0]


def _attribute(value: Any) -> tf.compat.v1.AttrValue:
    def field(item: Any) -> tuple[str, Any]:
        match item:
            case tf.DType():
                return "type", item.as_datatype_enum
            case str():
                return "s", item.encode()
        return {bool: "b", int: "i", float: "f"}[type(item)], item

    if isinstance(value, list):
        return tf.compat.v1.AttrValue(list={field(value[0])[0]: [field(x)[1] for x in value]})
    return tf.compat.v1.AttrValue(**dict([field(value)]))
