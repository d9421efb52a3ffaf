import json
import re
from collections.abc import Iterable
from pathlib import Path

import tensorflow as tf
from tokenizers import Tokenizer

from mltagger.encoders.pieces import CLITICS, CLOSING_MARKS, NEGATIONS, OPENS, STRETCH, Splitter
from mltagger.encoders.pieces_graph import clauses, parts
from mltagger.encoders.pieces_graph.cuts import matches
from mltagger.layers.segments import Segments, indices
from mltagger.layers.strings.tables import lookup_table


class GraphSplitter(tf.Module):
    """`Splitter`, in a graph. It raises `UserError` for a tokenizer that it cannot follow."""

    def __init__(self, source: Path | bytes, joins: bool = False) -> None:
        super().__init__()
        splitter = Splitter(source, joins)
        self.first, self.last = splitter.first, splitter.last
        self.stand_in = tuple(splitter.stand_in)
        config = json.loads(splitter.tokenizer.to_str())
        for token in config["added_tokens"]:
            if not token["special"]:
                raise parts.refusal("added token", repr(token["content"]))
        self.model = parts.model(config["model"])
        self.cut = parts.cutter(config["pre_tokenizer"])
        self.rewrites = parts.rewrites(config["normalizer"])
        self.rewrites += parts.rewrites(config["piece_normalizer"])
        spellings = self.model.spellings(config["model"])
        self.whole = lookup_table(_never_split(splitter.tokenizer, spellings), -1)
        self.widths = None
        if splitter.joins:
            self.widths = clauses.widths([piece for piece, _ in config["model"]["vocab"]])

    def __call__(self, tokens: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """From `[words]` strings and `[texts]` lengths to `[pieces]` ids and `[words]` counts."""
        follows = Segments(lengths).positions > 0
        spelt = _spaced(tokens, follows)
        if self.widths is None:
            return self._split(spelt)
        words = clauses.clauses(tokens, follows)
        ids, counts = self._split(clauses.joined(spelt, words))
        return ids, clauses.shared_out(tf.gather(self.widths, ids), Segments(counts), tokens, words)

    def _split(self, spelt: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        words, which = tf.unique(spelt)
        ids, owners = self._pieces(words)
        counts = tf.math.unsorted_segment_sum(tf.ones_like(owners), owners, tf.size(words))
        starts = tf.where(counts > 0, tf.cumsum(counts, exclusive=True), tf.size(ids))
        counts = tf.where(counts > 0, counts, len(self.stand_in))
        starts, counts = tf.gather(starts, which), tf.gather(counts, which)
        _, places = tf.raw_ops.RaggedRange(starts=starts, limits=starts + counts, deltas=1)
        return tf.gather(tf.concat([ids, self.stand_in], 0), places), counts

    def _pieces(self, words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The ids in order, and the word that each is from."""
        stretches, stretch_words = matches(words, f"(?s).{{{STRETCH}}}")
        for rewrite in self.rewrites:
            stretches = rewrite(stretches)
        units, unit_stretches = self.cut(stretches)
        found = tf.cast(self.whole.lookup(units), tf.int32)
        whole, others = indices(found >= 0), indices(found < 0)
        ids, owners = tf.cond(
            tf.size(others) > 0,
            lambda: self.model(tf.gather(units, others)),
            lambda: (others, others),
        )
        ids = tf.concat([tf.gather(found, whole), ids], 0)
        piece_units = tf.concat([whole, tf.gather(others, owners)], 0)
        order = tf.argsort(piece_units, stable=True)
        unit_words = tf.gather(stretch_words, unit_stretches)
        return tf.gather(ids, order), tf.gather(unit_words, tf.gather(piece_units, order))


def _never_split(tokenizer: Tokenizer, spellings: dict[str, int]) -> dict[str, int]:
    """The pieces that a unit of the same spelling becomes. Two others may be preferred to one."""
    encodings = Tokenizer(tokenizer.model).compile().encode_batch(list(spellings))
    pairs = zip(spellings.items(), encodings, strict=True)
    return {spelling: piece for (spelling, piece), encoding in pairs if encoding.ids == [piece]}


def _spaced(tokens: tf.Tensor, follows: tf.Tensor) -> tf.Tensor:
    """As `pieces.spaced`. `follows` is false for the first word of each text."""

    def is_any(words: Iterable[str], *patterns: str) -> tf.Tensor:
        return tf.strings.regex_full_match(
            tokens, "|".join([*map(re.escape, sorted(words)), *patterns])
        )

    negation = is_any(NEGATIONS) & follows
    opened = tf.concat([[False], is_any(OPENS)], 0)[:-1] & follows
    joined = opened | is_any(CLITICS, f"[{re.escape(CLOSING_MARKS)}]+")
    spelt = tf.where(joined, tokens, " " + tokens)
    spelt = tf.where(negation, tf.strings.regex_replace(tokens, "^[nN]", ""), spelt)
    moved = tf.where(negation, tf.strings.substr(tokens, 0, 1), "")
    return spelt + tf.concat([moved, [""]], 0)[1:]
