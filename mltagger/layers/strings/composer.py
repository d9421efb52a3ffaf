"""Unicode's NFC in stock ops, since TensorFlow has none for it (Unicode Standard Annex 15)."""

import functools
import sys
import unicodedata

import tensorflow as tf

from mltagger.core.forms import compose
from mltagger.layers.strings.tables import CharacterMap, lookup_table

_CODES = sys.maxunicode + 1
_MOST_MARKS = 3  # No character is composed of more than a base and three others.
_MAY_CHANGE = r".*[^\x00-\x{2FF}].*"


@functools.cache
def all_characters() -> list[str]:
    """Those that Unicode assigns a meaning to."""
    unused = ("Cn", "Co", "Cs")
    return [c for c in map(chr, range(_CODES)) if unicodedata.category(c) not in unused]


class Composer(tf.Module):
    def __init__(self) -> None:
        super().__init__()
        parts = {c: unicodedata.normalize("NFD", c) for c in all_characters()}
        parts = {c: decomposed for c, decomposed in parts.items() if decomposed != c}
        pairs = {c: compose(x[:-1]) + x[-1] for c, x in parts.items() if compose(x) == c}
        self.decompose = CharacterMap(parts)
        self.composites = lookup_table(
            {ord(pair[0]) * _CODES + ord(pair[1]): ord(c) for c, pair in pairs.items()}, 0
        )
        classes = {ord(c): unicodedata.combining(c) for c in all_characters()}
        self.classes = lookup_table({code: kind for code, kind in classes.items() if kind}, 0)

    def __call__(self, strings: tf.Tensor) -> tf.Tensor:
        needed = tf.reduce_any(tf.strings.regex_full_match(strings, f"(?s){_MAY_CHANGE}"))
        return tf.cond(needed, lambda: self._normalise(strings), lambda: strings)

    def _normalise(self, strings: tf.Tensor) -> tf.Tensor:
        decoded = tf.strings.unicode_decode(self.decompose(strings), "UTF-8")
        codes, owners = tf.cast(decoded.values, tf.int64), decoded.value_rowids()
        classes = self.classes.lookup(codes)
        clusters = tf.cumsum(tf.cast(_starts_cluster(classes, owners), tf.int64))
        codes = tf.gather(codes, tf.argsort(clusters * 256 + classes, stable=True))
        for _ in range(_MOST_MARKS):
            codes, owners = self._join_once(codes, owners)
        composed = tf.RaggedTensor.from_value_rowids(codes, owners, decoded.nrows(), validate=False)
        return tf.reshape(tf.strings.unicode_encode(tf.cast(composed, tf.int32), "UTF-8"), [-1])

    def _join_once(self, codes: tf.Tensor, owners: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Joins each base with the first character after it that is not blocked and fits it."""
        classes, here = self.classes.lookup(codes), tf.range(tf.size(codes, tf.int64))
        starts = _starts_cluster(classes, owners)
        clusters_before = tf.cumsum(tf.cast(starts, tf.int64), exclusive=True)
        base = tf.gather(tf.where(starts)[:, 0], tf.maximum(clusters_before - 1, 0))
        reaches = (base == here - 1) | (_previous(classes) < classes)
        composite = self.composites.lookup(tf.gather(codes, base) * _CODES + codes)
        fits = reaches & (composite > 0) & (_previous(owners) == owners)
        candidates = tf.where(fits, here, tf.int64.max)
        first = tf.math.unsorted_segment_min(candidates, base, tf.size(codes))
        joins = tf.gather(first, base) == here
        # Since Unicode 16, a vowel sign may be both a base and what joins one. It joins first.
        joins &= ~tf.gather(joins, base)
        codes = tf.tensor_scatter_nd_update(codes, base[joins][:, None], composite[joins])
        return codes[~joins], owners[~joins]


def _previous(values: tf.Tensor) -> tf.Tensor:
    return tf.pad(values, [[1, 0]], constant_values=-1)[:-1]


def _starts_cluster(classes: tf.Tensor, owners: tf.Tensor) -> tf.Tensor:
    return (classes == 0) | (_previous(owners) != owners)
