"""Cutting strings where a pattern has marked them, and picking from flat tensors."""

import tensorflow as tf

CUT = b"\xff"  # No UTF-8 text holds this byte, and no pattern matches it.


def cut(marked: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The parts between the marks, but for empty ones, and the string that each is from."""
    indices, parts, _ = tf.raw_ops.StringSplit(input=marked, delimiter=CUT, skip_empty=True)
    return parts, tf.cast(indices[:, 0], tf.int32)


def matches(strings: tf.Tensor, pattern: str) -> tuple[tf.Tensor, tf.Tensor]:
    """Cuts after each match."""
    return cut(tf.strings.regex_replace(strings, pattern, rb"\0" + CUT))


def put(values: tf.Tensor, at: tf.Tensor, new: tf.Tensor) -> tf.Tensor:
    return tf.tensor_scatter_nd_update(values, tf.expand_dims(at, 1), new)
