"""The stretches of texts that an encoder reads, each apart from the rest.

A word's features tell how far into a passage it stands, whether it repeats an earlier word, and
what else the passage is about. Reading sentence by sentence keeps all that from a text's label.
"""

from typing import NamedTuple

import tensorflow as tf

from mltagger.core.sentences import END, TITLES
from mltagger.layers.segments import Segments, indices

_TITLE = rf"\p{{Lu}}|(?i:{'|'.join(sorted(TITLES))})"
_WORDY = r"(?s).*[\pL\pN].*"


class Passages(NamedTuple):
    """
    Attributes:
        start, stop: int32 [passages], among the words of all the texts.
        source: int32 [words]. The word in a passage whose features each takes: mostly itself.
    """

    start: tf.Tensor
    stop: tf.Tensor
    source: tf.Tensor


def passages_of(tokens: tf.Tensor, lengths: tf.Tensor, whole: int | None) -> Passages:
    """A text that is one stretch over and over is read once, and by sentences if that is long.

    Args:
        whole: The most words that are read together, whatever their sentences. With None, each
            text is read as it is.
    """
    texts = Segments(lengths)
    if whole is None:
        return Passages(texts.starts, texts.ends, texts.rows)
    periods = texts.spread(_periods(tokens, texts))
    is_cut = _opens_sentence(tokens, texts) & (periods > whole)
    start = indices((is_cut | (texts.positions == 0)) & (texts.positions < periods))
    firsts = texts.rows - texts.positions
    following = tf.concat([start, [tf.size(tokens)]], 0)[1:]
    stop = tf.minimum(following, tf.gather(firsts + periods, start))
    return Passages(start, stop, firsts + texts.positions % periods)


def _periods(tokens: tf.Tensor, texts: Segments) -> tf.Tensor:
    """For each text, the length of the shortest stretch that it consists of."""
    words = tf.unique(tokens).idx
    divides = texts.spread(texts.lengths) % tf.maximum(texts.positions, 1) == 0
    is_like_first = words == tf.gather(words, texts.rows - texts.positions)
    again = indices(divides & is_like_first & (texts.positions > 0))
    periods, rests = tf.gather(texts.positions, again), Segments(tf.gather(texts.remaining, again))
    later = rests.spread(again + 1) + rests.positions
    differs = tf.gather(words, later) != tf.gather(words, later - rests.spread(periods))
    fits = indices(rests.sum(tf.cast(differs, tf.int32)) == 0)
    owners = tf.gather(texts.ids, tf.gather(again, fits))
    shortest = tf.math.unsorted_segment_min(tf.gather(periods, fits), owners, texts.count)
    return tf.minimum(shortest, texts.lengths)


def _opens_sentence(tokens: tf.Tensor, texts: Segments) -> tf.Tensor:
    """A word after a full stop or the like, with at most one mark between. `Dr .` ends none."""

    def follows(flags: tf.Tensor) -> tf.Tensor:
        return tf.roll(flags, 1, 0) & (texts.positions > 0)

    is_end, is_title, is_wordy = (
        tf.strings.regex_full_match(tokens, pattern) for pattern in (END.pattern, _TITLE, _WORDY)
    )
    ended = follows(is_end & ~(follows(is_title) & (tokens == ".")))
    return is_wordy & (ended | follows(ended & ~is_wordy))
