"""The graph's side of `Tokeniser` and `Vocabulary.encode`."""

from typing import NamedTuple

import tensorflow as tf

from mltagger.methods.lstm.vocabulary import Batch, Vocabulary, fold
from mltagger.layers.strings.composer import Composer, all_characters
from mltagger.layers.strings.tables import CharacterMap, lookup_table

_CUT = "\x01"  # A control character: the tokeniser treats it as it does a space.


class Tokens(NamedTuple):
    """Flat over all records. `records` says which one each token is from."""

    strings: tf.Tensor
    records: tf.Tensor
    offsets: dict[str, tf.Tensor]


def tokenise(texts: tf.Tensor, pattern: str) -> Tokens:
    """Cuts the texts into gaps and tokens by turns, so that their lengths add up to offsets."""
    texts = tf.strings.regex_replace(texts, _CUT, " ")
    marked = tf.strings.regex_replace(texts, pattern, rf"{_CUT}\1\3{_CUT}{_CUT}\2{_CUT}")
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


class TokenEncoder(tf.Module):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.most_characters = vocabulary.settings.allowed_word_length
        self.compose = Composer()
        # TensorFlow's lower-casing differs from Python's, so the graph holds Python's as a table.
        folded = {c: fold(c, vocabulary.settings) for c in all_characters()}
        self.fold = CharacterMap({c: new for c, new in folded.items() if new != c})
        # Half a surrogate pair cannot come in a request, nor be written to the graph.
        words = {
            w: i for w, i in vocabulary.word_ids.items() if w == w.encode(errors="replace").decode()
        }
        self.words = lookup_table(words, 0)
        chars = {ord(c): index for index, c in enumerate(vocabulary.chars) if len(c) == 1}
        self.chars = lookup_table(chars, 0)

    def __call__(self, tokens: tf.Tensor, lengths: tf.Tensor) -> Batch:
        spellings, forms = tf.unique(tokens)
        spellings = self.compose(spellings)
        words = self.words.lookup(self.fold(spellings))
        codes = tf.strings.unicode_decode(spellings, "UTF-8")
        if self.most_characters > 0:
            codes = codes[:, : self.most_characters]
        chars = self.chars.lookup(tf.cast(codes.values, tf.int64))
        parts = lengths, forms, words, codes.row_lengths(), chars
        return Batch(*(tf.cast(part, tf.int32) for part in parts))
