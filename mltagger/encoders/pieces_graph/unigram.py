import math
from collections.abc import Mapping
from typing import Any

import tensorflow as tf

from mltagger.encoders.pieces_graph.cuts import put
from mltagger.layers.segments import indices
from mltagger.layers.strings.tables import lookup_table

_UNKNOWN_PENALTY = 10.0  # SentencePiece's, below the score of the rarest piece.


class Unigram(tf.Module):
    """The pieces whose scores have the highest sum, by Viterbi's algorithm."""

    def __init__(self, model: Mapping[str, Any]) -> None:
        super().__init__()
        scores = [score for _, score in model["vocab"]]
        self.absent = len(scores)
        self.pieces = lookup_table(self.spellings(model), self.absent)
        self.unknown = model["unk_id"]
        self.longest_piece = max(len(piece) for piece, _ in model["vocab"])
        # After those of the pieces: for an absent string, and for an absent single character.
        self.scores = tf.constant([*scores, -math.inf, min(scores) - _UNKNOWN_PENALTY], tf.float64)

    @staticmethod
    def spellings(model: Mapping[str, Any]) -> dict[str, int]:
        return {piece: index for index, (piece, _) in enumerate(model["vocab"])}

    def __call__(self, units: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The ids of the units' pieces, and the unit that each is from."""
        characters = tf.strings.unicode_split(units, "UTF-8")
        bounds = tf.cast(characters.row_splits, tf.int32)
        owners = tf.cast(characters.value_rowids(), tf.int32)
        firsts, lasts = bounds[:-1], bounds[1:] - 1
        ids, sizes = self._best_ends(characters.values, firsts, lasts)

        def step_back(at: tf.Tensor, chosen: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            previous = at - tf.gather(sizes, at)
            inside = previous >= tf.gather(firsts, tf.gather(owners, at))
            return tf.gather(previous, indices(inside)), tf.concat([chosen, at], 0)

        _, chosen = tf.while_loop(
            lambda at, _: tf.size(at) > 0,
            step_back,
            (lasts, lasts[:0]),
            shape_invariants=(tf.TensorShape([None]),) * 2,
        )
        chosen = tf.sort(chosen)
        ids, owners = tf.minimum(tf.gather(ids, chosen), self.absent), tf.gather(owners, chosen)
        ids = tf.where(ids == self.absent, self.unknown, ids)
        # A run of unknown characters is one piece.
        unknown_in = tf.where(ids == self.unknown, owners, -1)
        kept = indices((unknown_in < 0) | (unknown_in != tf.concat([[-1], unknown_in], 0)[:-1]))
        return tf.gather(ids, kept), tf.gather(owners, kept)

    def _best_ends(
        self, characters: tf.Tensor, firsts: tf.Tensor, lasts: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """For each character, the id and size of the last piece on the best path to its end."""
        width = self.longest_piece
        is_single = tf.constant([0] * (width - 1) + [1])

        # `tails` are the strings that end before `at`, longest first, since that one wins a tie.
        # `totals` are the best scores up to where they begin.
        def step(
            at: tf.Tensor,
            lasts: tf.Tensor,
            tails: tf.Tensor,
            totals: tf.Tensor,
            ids: tf.Tensor,
            sizes: tf.Tensor,
        ) -> tuple[tf.Tensor, ...]:
            tails += tf.expand_dims(tf.gather(characters, at), 1)
            found = tf.cast(self.pieces.lookup(tails), tf.int32)
            found += is_single * tf.cast(found == self.absent, tf.int32)
            candidates = totals + tf.gather(self.scores, found)
            best = tf.argmax(candidates, 1, tf.int32)
            ids = put(ids, at, tf.gather(found, best, batch_dims=1))
            sizes = put(sizes, at, width - best)
            tails = tf.pad(tails[:, 1:], [[0, 0], [0, 1]], constant_values="")
            totals = tf.concat([totals[:, 1:], tf.reduce_max(candidates, 1, keepdims=True)], 1)
            going = indices(at < lasts)
            return *(tf.gather(x, going) for x in (at + 1, lasts, tails, totals)), ids, sizes

        start = tf.constant([[-math.inf] * (width - 1) + [0]], tf.float64)
        totals, blank = (
            tf.tile(start, [tf.size(firsts), 1]),
            tf.zeros(tf.shape(characters), "int32"),
        )
        row, table = tf.TensorShape([None]), tf.TensorShape([None, width])
        return tf.while_loop(
            lambda at, *_: tf.size(at) > 0,
            step,
            (firsts, lasts, tf.fill(tf.shape(totals), ""), totals, blank, blank),
            shape_invariants=(row, row, table, table, row, row),
        )[-2:]
