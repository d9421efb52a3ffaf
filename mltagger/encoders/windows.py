"""Long passages as overlapping windows."""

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


def cover(starts: tf.Tensor, stops: tf.Tensor, size: int) -> Windows:
    """Keeps each piece once, with an eighth of `size` as context on each side.

    Passage `i` has the pieces from `starts[i]` up to `stops[i]`. An empty one has no window.

    With a `size` of 8, a passage of 16 pieces has the windows 0:8, 6:14 and 8:16,
    which keep 0:7, 7:13 and 13:16.
    """
    margin = size // 8
    stride = size - 2 * margin
    lengths = stops - starts
    counts = tf.minimum(lengths, 1) + (tf.maximum(lengths - size, 0) + stride - 1) // stride
    passage, place = runs(counts)
    first, last = tf.gather(starts, passage), tf.gather(stops, passage)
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
