"""`encoders.clauses`, in a graph."""

import tensorflow as tf

from mltagger.encoders.clauses import CLOSER, NO_ROOM, UNSPACED_WORD
from mltagger.layers.segments import Segments, indices


def clauses(tokens: tf.Tensor, follows: tf.Tensor) -> Segments:
    """`follows` is false for the first word of each text."""
    closes, unspaced = (tf.strings.regex_full_match(tokens, p) for p in (CLOSER, UNSPACED_WORD))
    starts = indices(~(follows & (closes | (unspaced & tf.roll(unspaced, 1, 0)))))
    return Segments(tf.concat([starts, [tf.size(tokens)]], 0)[1:] - starts)


def joined(spelt: tf.Tensor, words: Segments) -> tf.Tensor:
    bare = tf.where(words.positions > 0, tf.strings.regex_replace(spelt, "^ ", ""), spelt)
    return tf.strings.unsorted_segment_join(bare, words.ids, words.count)


def shared_out(
    piece_widths: tf.Tensor, pieces: Segments, tokens: tf.Tensor, words: Segments
) -> tf.Tensor:
    """How many pieces each word has. `pieces` and `words` say which clause each is in."""
    starts = tf.cumsum(tf.maximum(widths(tokens), 1), exclusive=True)
    first, last = (pieces.spread(tf.gather(starts, at)) for at in (words.starts, words.ends - 1))
    offsets = tf.cumsum(piece_widths, exclusive=True)
    offsets -= pieces.spread(tf.gather(offsets, pieces.starts))
    owners = tf.searchsorted(starts, tf.minimum(first + offsets, last), side="right") - 1
    return tf.math.unsorted_segment_sum(tf.ones_like(owners), owners, tf.size(tokens))


def widths(spellings: tf.Tensor) -> tf.Tensor:
    return tf.strings.length(tf.strings.regex_replace(spellings, NO_ROOM, ""), "UTF8_CHAR")
