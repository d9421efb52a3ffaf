"""The operations that a `Chain` needs, as stock TensorFlow ops that a SavedModel can hold."""

import tensorflow as tf

from mltagger.core.ops import Array, NumpyOps, Step


class TensorOps(NumpyOps):
    """The number of tags must be known when tracing; the numbers of tokens and rows need not."""

    exp = staticmethod(tf.exp)
    log = staticmethod(tf.math.log)
    maximum = staticmethod(tf.maximum)
    arange = staticmethod(tf.range)
    concat = staticmethod(tf.concat)
    transpose = staticmethod(tf.transpose)

    def floats(self, x: Array) -> Array:
        return tf.cast(tf.convert_to_tensor(x), tf.float64)

    def ints(self, x: Array) -> Array:
        return tf.cast(x, tf.int32)

    def size(self, x: Array) -> Array:
        return tf.shape(x)[0]

    def max(self, x: Array) -> Array:
        return tf.reduce_max(x, 1, keepdims=True)

    def sum(self, x: Array) -> Array:
        return tf.reduce_sum(x, 1, keepdims=True)

    def argmax(self, x: Array) -> Array:
        return tf.argmax(x, 1, output_type=tf.int32)

    def take(self, x: Array, rows: Array) -> Array:
        return tf.gather(x, rows)

    def pick(self, x: Array, columns: Array) -> Array:
        return tf.gather(x, columns, batch_dims=1)

    def repeat(self, x: Array, times: Array) -> Array:
        # `tf.repeat` builds a mask of rows by the greatest count.
        tokens = tf.range(tf.reduce_sum(times))
        return tf.gather(x, tf.searchsorted(tf.cumsum(times), tokens, side="right"))

    def cumsum(self, x: Array) -> Array:
        return tf.cumsum(x)

    def argsort(self, x: Array) -> Array:
        return tf.argsort(x)

    def invert(self, permutation: Array) -> Array:
        return tf.math.invert_permutation(permutation)

    def count(self, ids: Array) -> Array:
        return self.sum_by(tf.ones_like(ids), ids, tf.maximum(tf.reduce_max(ids), 0) + 1)

    def sum_by(self, x: Array, ids: Array, groups: Array) -> Array:
        return tf.math.unsorted_segment_sum(x, ids, groups)

    def max_plus(self, x: Array, matrix: Array) -> Array:
        return tf.reduce_max(x[:, :, None] + matrix, 1)

    def scan(self, step: Step, initial: float, inputs: Array, sizes: Array) -> Array:
        shape = tf.TensorShape([None, inputs.shape[1]])
        steps, starts = tf.shape(sizes)[0], tf.cumsum(sizes, exclusive=True)

        def advance(t: Array, state: Array, states: Array) -> tuple[Array, Array, Array]:
            start, size = starts[t - 1], sizes[t]
            state = step(state[:size], inputs[start : start + size])
            return t + 1, state, states.write(t, state)

        first = tf.zeros_like(inputs[: sizes[0]]) + initial
        states = tf.TensorArray(inputs.dtype, steps, element_shape=shape, infer_shape=False)
        _, _, states = tf.while_loop(
            lambda t, *_: t < steps,
            advance,
            (1, first, states.write(0, first)),
            shape_invariants=(tf.TensorShape([]), shape, tf.TensorShape(None)),
        )
        return tf.ensure_shape(states.concat(), shape)


TENSORFLOW = TensorOps()
