"""Long texts as overlapping windows, and windows of like length as batches."""

from typing import NamedTuple

import tensorflow as tf


class Windows(NamedTuple):
    """Stretches of the texts' pieces laid end to end, and the part of each that is kept.

    Each field is int32 [windows].
    """

    start: tf.Tensor
    stop: tf.Tensor
    keep_start: tf.Tensor
    keep_stop: tf.Tensor


def cover(bounds: tf.Tensor, size: int) -> Windows:
    """Keeps each piece once, with an eighth of `size` as context on each side.

    Text `i` has the pieces from `bounds[i]` up to `bounds[i + 1]`. An empty text has no window.

    With a `size` of 8, a text of 16 pieces has the windows 0:8, 6:14 and 8:16,
    which keep 0:7, 7:13 and 13:16.
    """
    margin = size // 8
    stride = size - 2 * margin
    lengths = bounds[1:] - bounds[:-1]
    counts = tf.minimum(lengths, 1) + (tf.maximum(lengths - size, 0) + stride - 1) // stride
    text, place = runs(counts)
    first, last = tf.gather(bounds, text), tf.gather(bounds, text + 1)
    ideal = first + place * stride
    start = tf.maximum(first, tf.minimum(ideal, last - size))
    stop = tf.minimum(last, start + size)
    keep_start = ideal + margin * tf.minimum(place, 1)
    return Windows(start, stop, keep_start, stop - margin * tf.minimum(last - stop, 1))


def runs(counts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Each item's run and its place there: [2, 0, 1] gives [0, 0, 2] and [0, 1, 0]."""
    places = tf.raw_ops.RaggedRange(starts=0, limits=counts, deltas=1).rt_dense_values
    starts = tf.raw_ops.Cumsum(x=counts, axis=0, exclusive=True)
    items = tf.range(tf.size(places))
    return tf.raw_ops.UpperBound(sorted_inputs=[starts], values=[items])[0] - 1, places
