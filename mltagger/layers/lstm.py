"""The bidirectional LSTM of equations 1 and 2, with the original's weights and gate order."""

import functools
from typing import Any

import keras
import tensorflow as tf

from mltagger.core.chain.packing import pack
from mltagger.layers.recurrence import recur
from mltagger.layers.segments import Segments
from mltagger.layers.tensor_ops import TENSORFLOW

# cuDNN works on a padded grid. One long record among short ones would make that grid huge.
_MOST_CELLS_PER_TOKEN = 16
_MOST_CUDNN_STEPS = 65_535


class Direction(keras.Layer):
    """The weights of one direction.

    `kernel` holds the input's rows and then the state's. Its gates lie in the order input,
    candidate, forget, output. 1 is added to the forget gate's bias at run time.
    """

    def __init__(self, units: int, peepholes: bool, initializer: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units, self.has_peepholes, self.initializer = units, peepholes, initializer

    def build(self, input_shape: tuple) -> None:
        shape = (input_shape[-1] + self.units, 4 * self.units)
        self.kernel = self.add_weight(shape, self.initializer, name="kernel")
        self.bias = self.add_weight(shape[1:], "zeros", name="bias")
        self.peepholes = [
            self.add_weight((self.units,), self.initializer, name=f"peephole_{gate}")
            for gate in ("ifo" if self.has_peepholes else "")
        ]

    def packed(
        self,
        inputs: tf.Tensor,
        rows: tf.Tensor | None,
        sizes: tf.Tensor,
        slots: tf.Tensor,
        training: bool,
    ) -> tf.Tensor:
        """Token `i` reads `inputs[rows[i]]` or `inputs[i]`, and lies in packed row `slots[i]`."""
        input_kernel, kernel, bias = self._parts()
        tokens = tf.math.invert_permutation(slots)
        # Without a table, the narrow inputs are put in order, which spares moving the wide gates.
        inputs = tf.gather(inputs, tokens) if rows is None else inputs
        packed_rows = None if rows is None else tf.gather(rows, tokens)
        table = tf.nn.bias_add(tf.matmul(inputs, input_kernel), bias)
        peepholes = [tf.convert_to_tensor(peephole) for peephole in self.peepholes]
        return recur(table, packed_rows, sizes, kernel, peepholes, training)

    def padded(self, grid: tf.Tensor) -> tf.Tensor:
        """Runs Keras's own LSTM, and so cuDNN on a GPU, over these weights."""
        weights = []
        for part in self._parts():
            i, candidate, f, o = tf.split(part, 4, axis=-1)
            weights.append(tf.concat([i, f, candidate, o], axis=-1))
        stock = _stock_lstm(grid.shape[-1], self.units)
        return stock.stateless_call(weights, stock.non_trainable_variables, grid)[0]

    def _parts(self) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        input_kernel, kernel = tf.split(self.kernel, [-1, self.units])
        forget = tf.constant([float(gate == 2) for gate in range(4) for _ in range(self.units)])
        return input_kernel, kernel, tf.add(self.bias, forget)


@functools.cache
def _stock_lstm(inputs: int, units: int) -> keras.layers.LSTM:
    with tf.init_scope():
        stock = keras.layers.LSTM(units, return_sequences=True, recurrent_initializer="zeros")
        stock.build((None, None, inputs))
    return stock


class BiLSTM(keras.Layer):
    """Reads sentences in both directions.

    Args:
        cudnn: Whether to run Keras's stock LSTM, which is cuDNN on a GPU, in place of the packed
            loop. By default, wherever there is a GPU. Peepholes, and sentences longer than
            cuDNN takes, always get the packed loop.

    Call arguments:
        inputs: `[tokens, features]`; or, with `rows`, a table `[any, features]`.
        lengths: `[sentences]`.
        rows: `[tokens]`, each token's row in the table. Repeated rows are multiplied once.
        training: Makes a gradient quicker, for more memory. The outputs are the same.

    Returns:
        The outputs, `[tokens, 2 * units]`, and the final states, `[sentences, 2 * units]`, each
        with the forward direction first. An empty sentence's final state is zero.
    """

    def __init__(
        self,
        units: int,
        peepholes: bool = False,
        initializer: Any = "glorot_uniform",
        cudnn: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.units, self.cudnn = units, False if peepholes else cudnn
        self.forward = Direction(units, peepholes, initializer, name="forward")
        self.backward = Direction(units, peepholes, initializer, name="backward")

    def build(self, inputs_shape: tuple) -> None:
        self.forward.build(inputs_shape)
        self.backward.build(inputs_shape)

    def call(
        self,
        inputs: tf.Tensor,
        lengths: tf.Tensor,
        rows: tf.Tensor | None = None,
        training: bool = False,
    ) -> tuple[tf.Tensor, tf.Tensor]:
        def run(kernel: Any) -> tuple[tf.Tensor, tf.Tensor]:
            segments = Segments(lengths)
            directions = kernel(inputs, rows, segments)
            return _unpack(directions, segments)

        packed = functools.partial(self._packed, training=training)
        if not (tf.config.list_logical_devices("GPU") if self.cudnn is None else self.cudnn):
            return run(packed)
        sizes = tf.cast(lengths, tf.float32)
        limit = tf.minimum(_MOST_CELLS_PER_TOKEN * tf.reduce_mean(sizes), _MOST_CUDNN_STEPS + 1)
        fits = (tf.reduce_max(sizes) < limit) & (tf.reduce_sum(sizes) > 0)
        return tf.cond(fits, lambda: run(self._padded), lambda: run(packed))

    # Each kernel gives, for each direction, its outputs in any order and each token's row there.
    def _packed(
        self, inputs: tf.Tensor, rows: tf.Tensor | None, segments: Segments, training: bool
    ) -> list[tuple]:
        steps = segments.positions, segments.remaining
        sizes, slots = pack(segments.lengths, segments.ids, *steps, TENSORFLOW)
        pairs = zip((self.forward, self.backward), slots, strict=True)
        return [
            (direction.packed(inputs, rows, sizes, at, training), at) for direction, at in pairs
        ]

    def _padded(self, inputs: tf.Tensor, rows: tf.Tensor | None, segments: Segments) -> list[tuple]:
        # Padding follows the tokens in both directions, so it needs no mask.
        rows = segments.rows if rows is None else rows
        shape, results = [segments.count, segments.longest], []
        for direction, steps in (
            (self.forward, segments.positions),
            (self.backward, segments.remaining),
        ):
            cells = tf.scatter_nd(tf.stack([segments.ids, steps], axis=1), rows, shape)
            outputs = tf.reshape(direction.padded(tf.gather(inputs, cells)), [-1, self.units])
            results.append((outputs, segments.ids * segments.longest + steps))
        return results


def _unpack(directions: list[tuple], segments: Segments) -> tuple[tf.Tensor, tf.Tensor]:
    full = tf.cast(tf.where(segments.lengths > 0), tf.int32)
    ends = [tf.gather_nd(rows, full) for rows in (segments.ends - 1, segments.starts)]
    pairs = zip(directions, ends, strict=True)
    final = tf.concat([tf.gather(x, tf.gather(at, end)) for (x, at), end in pairs], axis=1)
    outputs = tf.concat([tf.gather(x, at) for x, at in directions], axis=1)
    return outputs, tf.math.unsorted_segment_sum(final, full[:, 0], segments.count)
