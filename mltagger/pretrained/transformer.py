"""A fast forward pass through the layers of a keras-hub encoder of the BERT family."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

MASKED = -1e9


def fastest_dtype() -> str:
    """Return bfloat16 where the CPU multiplies it natively; emulated, it is slower than float32."""
    if tf.config.list_logical_devices("GPU") or os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "0":
        return "float32"
    with contextlib.suppress(OSError):
        if "avx512_bf16" in Path("/proc/cpuinfo").read_text():
            return "bfloat16"
    return "float32"


class Block:
    """One frozen `TransformerEncoder`, with every product but attention's on unpadded rows.

    keras-hub's own layer is built on einsum, which gains nothing from bfloat16. Only the four large
    products run in `dtype`; attention, residuals and normalisation stay in float32.
    """

    def __init__(self, layer: Any, dtype: str) -> None:
        weights = {"/".join(w.path.split("/")[-2:]): w.numpy() for w in layer.weights}
        width = weights["query/kernel"].shape[0]
        for part in ("kernel", "bias"):
            stacked = [weights[f"{name}/{part}"] for name in ("query", "key", "value")]
            weights[f"projection/{part}"] = np.stack(stacked, axis=-3)

        def dense(name: str) -> tuple[tf.Tensor, tf.Tensor]:
            bias = weights[f"{name}/bias"].ravel()
            kernel = weights[f"{name}/kernel"].reshape(-1, bias.size)
            return tf.cast(kernel, dtype), tf.cast(bias, dtype)

        self.heads, self.width, self.epsilon = layer.num_heads, width, layer.layer_norm_epsilon
        self.projection, self.mix = dense("projection"), dense("attention_output")
        self.expand = dense("feedforward_intermediate_dense")
        self.contract = dense("feedforward_output_dense")
        self.norms = [
            (weights[f"{name}/gamma"], weights[f"{name}/beta"])
            for name in ("self_attention_layer_norm", "feedforward_layer_norm")
        ]

    def __call__(self, rows: tf.Tensor, grid: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        """Map rows [pieces, width] to the same. `grid` [windows, length] indexes the rows."""
        size = self.width // self.heads
        projected = tf.reshape(_dense(rows, self.projection), [-1, 3, self.heads, size])
        split = tf.transpose(tf.gather(projected, grid), [2, 0, 3, 1, 4])
        query, key, value = tf.unstack(tf.cast(split, tf.float32))
        logits = tf.matmul(query, key, transpose_b=True) * size**-0.5
        attended = tf.nn.softmax(logits + tf.where(mask, 0.0, MASKED)[:, None, None]) @ value
        attended = tf.gather_nd(tf.transpose(attended, [0, 2, 1, 3]), tf.where(mask))
        rows = self._add_and_norm(rows, _dense(tf.reshape(attended, [-1, self.width]), self.mix), 0)
        hidden = tf.nn.gelu(_dense(rows, self.expand))
        return self._add_and_norm(rows, _dense(hidden, self.contract), 1)

    def _add_and_norm(self, rows: tf.Tensor, update: tf.Tensor, which: int) -> tf.Tensor:
        rows += tf.cast(update, tf.float32)
        gamma, beta = self.norms[which]
        mean, variance = tf.nn.moments(rows, [1], keepdims=True)
        return (rows - mean) * tf.math.rsqrt(variance + self.epsilon) * gamma + beta


def _dense(rows: tf.Tensor, weights: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
    kernel, bias = weights
    return tf.nn.bias_add(tf.cast(rows, kernel.dtype) @ kernel, bias)


class Transformer:
    """Piece ids to the mean output of each group of layers, layer 0 being the embeddings."""

    def __init__(self, backbone: Any, groups: Sequence[Sequence[int]], dtype: str) -> None:
        self.groups = groups
        self.blocks = [Block(layer, dtype) for layer in backbone.transformer_layers]
        self.embed = keras.Model(backbone.input, backbone.get_layer("embeddings_layer_norm").output)
        signature = [tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None, None], tf.bool)]
        self._run = tf.function(self._forward, input_signature=signature, autograph=False)

    def __call__(self, windows: Sequence[np.ndarray]) -> np.ndarray:
        """Return [pieces, groups * width]: the windows' pieces end to end, without padding."""
        lengths = np.array([len(window) for window in windows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int32)
        ids[mask] = np.concatenate(windows)
        return np.asarray(self._run(ids, mask))

    def _forward(self, ids: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        real = tf.cast(mask, tf.int32)
        inputs = {"token_ids": ids, "padding_mask": real, "segment_ids": tf.zeros_like(ids)}
        embedded = self.embed({name: inputs[name] for name in self.embed.input})
        grid = tf.reshape(tf.cumsum(tf.reshape(real, [-1])) - 1, tf.shape(ids))
        outputs = [tf.gather_nd(embedded, tf.where(mask))]
        for block in self.blocks:
            outputs.append(block(outputs[-1], grid, mask))
        means = [tf.add_n([outputs[i] for i in group]) / len(group) for group in self.groups]
        return tf.concat(means, axis=1)
