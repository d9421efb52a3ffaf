"""One layer of a BERT-like encoder, as four plain matrix products."""

import keras_hub
import tensorflow as tf

_MASKED = -1e9


class Block:
    """Computes what keras-hub's `TransformerEncoder` does, from that layer's weights.

    That layer multiplies with `einsum`, which gains nothing from bfloat16 on a CPU. Here the
    products are in `dtype`, and attention, sums and normalisation stay in float32.
    """

    def __init__(self, layer: keras_hub.layers.TransformerEncoder, dtype: str) -> None:
        self._weights = {"/".join(w.path.split("/")[-2:]): w.value for w in layer.weights}
        self._heads, self._epsilon = layer.num_heads, layer.layer_norm_epsilon
        self._activation, self._dtype = layer.activation, dtype
        self._project = self._dense("query", "key", "value")
        self._merge = self._dense("attention_output")
        self._widen = self._dense("feedforward_intermediate_dense")
        self._narrow = self._dense("feedforward_output_dense")

    def __call__(self, states: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        """`states` is float32 [rows * pieces, width]; `mask` is [rows, pieces], 0 for padding."""
        width = states.shape[-1]
        size = width // self._heads
        grid = [*tf.unstack(tf.shape(mask)), 3, self._heads, size]
        projected = tf.reshape(self._multiply(states, *self._project), grid)
        query, key, value = tf.unstack(tf.cast(tf.transpose(projected, [2, 0, 3, 1, 4]), "float32"))
        logits = tf.matmul(query, key, transpose_b=True) * size**-0.5
        logits += tf.cast(1 - mask, "float32")[:, None, None] * _MASKED
        attended = tf.reshape(
            tf.transpose(tf.nn.softmax(logits) @ value, [0, 2, 1, 3]), [-1, width]
        )
        states = self._add(states, self._multiply(attended, *self._merge), "self_attention")
        hidden = self._activation(self._multiply(states, *self._widen))
        return self._add(states, self._multiply(hidden, *self._narrow), "feedforward")

    def _dense(self, *names: str) -> tuple[tf.Tensor, tf.Tensor]:
        """The named layers side by side, as one matrix and one bias."""

        def take(key: str, shape: list[int]) -> tf.Tensor:
            return tf.reshape(tf.cast(self._weights.pop(key), self._dtype), shape)

        biases = [take(f"{name}/bias", [-1]) for name in names]
        kernels = [take(f"{name}/kernel", [-1, len(biases[0])]) for name in names]
        return tf.concat(kernels, 1), tf.concat(biases, 0)

    def _multiply(self, inputs: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
        return tf.nn.bias_add(tf.cast(inputs, self._dtype) @ kernel, bias)

    def _add(self, states: tf.Tensor, update: tf.Tensor, part: str) -> tf.Tensor:
        """The residual connection, and the layer normalisation after it."""
        states += tf.cast(update, "float32")
        states -= tf.reduce_mean(states, -1, keepdims=True)
        states *= tf.math.rsqrt(tf.reduce_mean(states * states, -1, keepdims=True) + self._epsilon)
        gain, shift = (self._weights[f"{part}_layer_norm/{name}"] for name in ("gamma", "beta"))
        return states * gain + shift
