"""The graph's side of `Tokeniser`."""

from typing import NamedTuple

import tensorflow as tf

from mltagger.core.tokeniser import Tokeniser

_CUT = "\x01"  # A control character: the tokeniser treats it as it does a space.


class Tokens(NamedTuple):
    """Flat over all records. `records` says which one each token is from."""

    strings: tf.Tensor
    records: tf.Tensor
    offsets: dict[str, tf.Tensor]


def tokenise(texts: tf.Tensor, pattern: str) -> Tokens:
    """Cuts the texts into gaps and tokens by turns, so that their lengths add up to offsets."""
    texts = tf.strings.regex_replace(texts, _CUT, " ")
    marked = tf.strings.regex_replace(texts, pattern, Tokeniser(pattern).rewrite(_CUT))
    indices, pieces, _ = tf.raw_ops.StringSplitV2(input=marked, sep=_CUT)
    sizes, records = _characters(pieces), tf.cast(indices[:, 0], tf.int32)
    ends = tf.cumsum(sizes) - tf.gather(tf.cumsum(_characters(texts), exclusive=True), records)
    kept = tf.where((indices[:, 1] % 2 == 1) & (sizes > 0))[:, 0]
    offsets = {"starts": tf.gather(ends - sizes, kept), "ends": tf.gather(ends, kept)}
    return Tokens(tf.gather(pieces, kept), tf.gather(records, kept), offsets)


def split_at_tabs(texts: tf.Tensor) -> Tokens:
    indices, pieces, _ = tf.raw_ops.StringSplitV2(input=texts, sep="\t")
    records = tf.cast(indices[:, 0], tf.int32)
    kept = tf.where(tf.gather(texts != "", records))[:, 0]
    return Tokens(tf.gather(pieces, kept), tf.gather(records, kept), {})


def _characters(strings: tf.Tensor) -> tf.Tensor:
    return tf.strings.length(strings, unit="UTF8_CHAR")
