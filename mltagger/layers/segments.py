import functools

import tensorflow as tf


def indices(mask: tf.Tensor) -> tf.Tensor:
    """Where a flat mask is true."""
    return tf.cast(tf.reshape(tf.where(mask), [-1]), tf.int32)


class Segments:
    """Which sentence each flat row belongs to, given the sentences' `lengths`. Some may be 0.

    With lengths `[2, 3]`, `ids` is `[0, 0, 1, 1, 1]` and `positions` is `[0, 1, 0, 1, 2]`.
    """

    def __init__(self, lengths: tf.Tensor) -> None:
        self.lengths = tf.cast(lengths, tf.int32)
        self.count = tf.size(self.lengths)
        self.ends = tf.cumsum(self.lengths)
        self.starts = self.ends - self.lengths
        self.rows = tf.range(tf.reduce_sum(self.lengths))
        self.ids = tf.searchsorted(self.ends, self.rows, side="right")

    @functools.cached_property
    def positions(self) -> tf.Tensor:
        return self.rows - self.spread(self.starts)

    @functools.cached_property
    def remaining(self) -> tf.Tensor:
        """How many rows of its sentence follow each row."""
        return self.spread(self.ends) - self.rows - 1

    @functools.cached_property
    def longest(self) -> tf.Tensor:
        return tf.maximum(tf.reduce_max(self.lengths), 0)

    def spread(self, values: tf.Tensor) -> tf.Tensor:
        """Gives each row its sentence's value."""
        return tf.gather(values, self.ids)

    def sum(self, values: tf.Tensor) -> tf.Tensor:
        return tf.math.unsorted_segment_sum(values, self.ids, self.count)

    def mean(self, values: tf.Tensor) -> tf.Tensor:
        return tf.math.divide_no_nan(self.sum(values), tf.cast(self.lengths, values.dtype))

    def max(self, values: tf.Tensor) -> tf.Tensor:
        return tf.math.unsorted_segment_max(values, self.ids, self.count)

    def logsumexp(self, values: tf.Tensor) -> tf.Tensor:
        highest = tf.stop_gradient(self.max(values))
        return highest + tf.math.log(self.sum(tf.exp(values - self.spread(highest))))

    def shifted(self, values: tf.Tensor, by: int) -> tf.Tensor:
        """For each row, the row `by` places on in its sentence, or else zeros."""
        is_there = (self.remaining if by > 0 else self.positions) >= abs(by)
        rows = tf.where(is_there, self.rows + (by + 1), 0)
        return tf.gather(tf.pad(values, [[1, 0], *[[0, 0]] * (len(values.shape) - 1)]), rows)

    def min(self, values: tf.Tensor) -> tf.Tensor:
        return tf.math.unsorted_segment_min(values, self.ids, self.count)
