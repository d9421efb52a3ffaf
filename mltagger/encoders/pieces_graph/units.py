"""Pre-tokenizers: they cut words into units, which no piece reaches across.

Each gives a function from `[words]` strings to the units and the word that each is from.
"""

import functools
from collections.abc import Callable

import tensorflow as tf
from tokenizers import Regex, pre_tokenizers

from mltagger.encoders.pieces_graph.cuts import CUT, cut, matches
from mltagger.encoders.pieces_graph.probes import members, unit_counts

type Cutter = Callable[[tf.Tensor], tuple[tf.Tensor, tf.Tensor]]

GPT2_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
SPACE = r"\t-\r\x{85}\p{Z}"  # Unicode's White_Space.


@functools.cache
def bert() -> Cutter:
    counts = unit_counts(pre_tokenizers.BertPreTokenizer(), "a", "a")
    punctuation = f"[{members(counts == 3)}]"

    def units(words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        words = tf.strings.regex_replace(words, f"[{SPACE}]", CUT)
        return cut(tf.strings.regex_replace(words, punctuation, CUT + rb"\0" + CUT))

    return units


@functools.cache
def gpt2() -> Cutter:
    split = pre_tokenizers.Split(Regex(GPT2_PATTERN))
    letter, digit = (members(unit_counts(split, like) == 1) for like in "a1")
    pattern = (
        f"'s|'t|'re|'ve|'m|'ll|'d| ?[{letter}]+| ?[{digit}]+| ?[^{SPACE}{letter}{digit}]+"
        f"|[{SPACE}]+"
    )

    def units(words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        # RE2 cannot look ahead, so the last space of a run is parted from the others first.
        words = tf.strings.regex_replace(words, f"[{SPACE}][^{SPACE}]", CUT + rb"\0")
        return matches(words, pattern)

    return units


def metaspace(words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    return cut(tf.strings.regex_replace(words, "▁", CUT + rb"\0"))
