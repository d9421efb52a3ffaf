"""The normalisers of BERT and of SentencePiece. Each maps `[words]` strings to as many."""

import functools
from collections.abc import Mapping

import numpy as np
import tensorflow as tf
from tokenizers import Regex, normalizers, pre_tokenizers

from mltagger.encoders.pieces_graph.cuts import CUT, matches
from mltagger.encoders.pieces_graph.probes import CODES, members, normalised, unit_counts
from mltagger.layers.strings.tables import CharacterMap, lookup_table

_LONGEST_RULE = 5  # Bytes. `tokenizers` maps a longer grapheme one character at a time.
_LEAF = 1 << 8


class CharacterRules(tf.Module):
    """Replaces single characters. Most are removed or spaced out, which a pattern says briefly."""

    def __init__(self, rules: Mapping[str, str]) -> None:
        super().__init__()
        removed = [ord(c) for c, new in rules.items() if not new]
        spaced = [ord(c) for c, new in rules.items() if new == f" {c} "]
        self.rewrites = tuple(
            (f"[{members(np.isin(CODES, codes))}]", rewrite)
            for codes, rewrite in ((removed, ""), (spaced, r" \0 "))
            if codes
        )
        self.others = CharacterMap(
            {c: new for c, new in rules.items() if new not in ("", f" {c} ")}
        )

    def __call__(self, words: tf.Tensor) -> tf.Tensor:
        for pattern, rewrite in self.rewrites:
            words = tf.strings.regex_replace(words, pattern, rewrite)
        return self.others(words)


@functools.cache
def bert_rules(**options: bool | None) -> dict[str, str]:
    """BERT also sorts combining marks, but only to strip them or find the word unknown."""
    results = normalised(normalizers.BertNormalizer(**options))  # type: ignore[arg-type]
    return {c: new for c, new in zip(map(chr, CODES.tolist()), results, strict=True) if new != c}


class Precompiled(tf.Module):
    """A short grapheme is replaced whole, by the rule for its shortest prefix that has one."""

    def __init__(self, charsmap: bytes) -> None:
        super().__init__()
        rules = _read_charsmap(charsmap)
        self.prefixes = lookup_table(rules, CUT)
        self.characters = CharacterRules({c: new for c, new in rules.items() if len(c) == 1})

    def __call__(self, words: tf.Tensor) -> tf.Tensor:
        graphemes, owners = matches(words, _grapheme_pattern())
        short = tf.where(tf.strings.length(graphemes) <= _LONGEST_RULE, graphemes, "")
        results = self.characters(graphemes)
        for size in range(_LONGEST_RULE, 0, -1):
            found = self.prefixes.lookup(tf.strings.substr(short, 0, size))
            results = tf.where(found == CUT, results, found)
        return tf.strings.unsorted_segment_join(results, owners, tf.size(words))


def _read_charsmap(charsmap: bytes) -> dict[str, str]:
    """The rules that can apply. It holds a Darts-clone trie, and then the strings it points to."""
    size = int.from_bytes(charsmap[:4], "little")
    units = np.frombuffer(charsmap, "<u4", size // 4, offset=4).astype(np.int64)
    bases = np.arange(len(units)) ^ ((units >> 10) << ((units & (1 << 9)) >> 6))
    labels, every_byte = units & 0x800000FF, np.arange(1, 256)
    rules, nodes = {}, [(b"", 0)]
    while nodes:
        key, node = nodes.pop()
        if key and units[node] & _LEAF:
            start = 4 + size + (units[bases[node]] & 0x7FFFFFFF)
            rules[key.decode()] = charsmap[start : charsmap.index(0, start)].decode()
        elif len(key) < _LONGEST_RULE:
            children = bases[node] ^ every_byte
            for child in children[labels[children] == every_byte]:
                nodes.append((key + bytes([labels[child]]), child))
    return rules


@functools.cache
def _grapheme_pattern() -> str:
    """Unicode Standard Annex 29, as far as it bears on graphemes of a few bytes."""
    # With the one rule that "a" becomes "b", an "a" swallows the rest of its grapheme.
    trie = np.zeros(256, "<u4")
    trie[ord("a")], trie[ord("a") ^ 1] = 1 << 10 | _LEAF | ord("a"), 1 << 31
    probe = normalizers.Precompiled(trie.nbytes.to_bytes(4, "little") + trie.tobytes() + b"b\0")
    extend = members([new == "b" for new in normalised(probe, before="a")])
    prepend = members([new[-1] != "b" for new in normalised(probe, after="a\u0301")])
    control, picture = (
        members(unit_counts(pre_tokenizers.Split(Regex(pattern), "removed"), "") == 0)
        for pattern in (r"[\p{gcb=Control}\r\n]", r"\p{Extended_Pictographic}")
    )
    pictures = f"[{picture}](?:[{extend}]*\u200d[{picture}])*"
    # Devanagari, Bengali and Oriya have consonants that NFKC changes.
    consonant = "[\u0915-\u0939\u0958-\u095f\u0995-\u09b9\u09dc-\u09df\u0b15-\u0b39\u0b5c-\u0b5f]"
    conjunct = f"{consonant}(?:[{extend}]*[\u094d\u09cd\u0b4d][{extend}]*{consonant})*"
    return rf"\r\n|[{control}]|[{prepend}]*(?:{pictures}|{conjunct}|[^{control}])[{extend}]*"
