from collections.abc import Mapping
from typing import Any

import tensorflow as tf

from mltagger.encoders.pieces_graph.cuts import put
from mltagger.layers.segments import indices
from mltagger.layers.strings.tables import lookup_table


class WordPiece(tf.Module):
    """Takes the longest piece that fits, again and again. Where none does, the unit is unknown."""

    def __init__(self, model: Mapping[str, Any]) -> None:
        super().__init__()
        self.pieces = lookup_table(model["vocab"], -1)
        self.unknown = model["vocab"][model["unk_token"]]
        self.prefix = model["continuing_subword_prefix"]
        self.longest_piece = max(map(len, model["vocab"]))
        self.longest_unit = model.get("max_input_chars_per_word") or tf.int32.max

    @staticmethod
    def spellings(model: Mapping[str, Any]) -> dict[str, int]:
        return model["vocab"]

    def __call__(self, units: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The ids of the units' pieces, and the unit that each is from."""
        lengths = tf.strings.length(units, unit="UTF8_CHAR")
        starts = tf.cumsum(lengths, exclusive=True)
        sizes = tf.range(self.longest_piece, 0, -1)

        # A piece's id is written at its first character.
        def take(
            active: tf.Tensor, done: tf.Tensor, ids: tf.Tensor, known: tf.Tensor
        ) -> tuple[tf.Tensor, ...]:
            rest = tf.strings.substr(
                tf.gather(units, active), done, tf.zeros_like(done) + sizes[0], "UTF8_CHAR"
            )
            heads = tf.strings.substr(
                tf.expand_dims(rest, 1), tf.zeros_like(sizes), sizes, "UTF8_CHAR"
            )
            prefixes = tf.expand_dims(tf.where(done > 0, self.prefix, ""), 1)
            candidates = self.pieces.lookup(prefixes + heads)
            best = tf.argmax(tf.cast(candidates >= 0, tf.int32), 1, tf.int32)
            piece = tf.cast(tf.gather(candidates, best, batch_dims=1), tf.int32)
            ids = put(ids, tf.gather(starts, active) + done, piece)
            known, done = put(known, active, piece >= 0), done + tf.gather(sizes, best)
            going = indices((piece >= 0) & (done < tf.gather(lengths, active)))
            return tf.gather(active, going), tf.gather(done, going), ids, known

        known = lengths <= self.longest_unit
        active, owners = indices(known), tf.repeat(tf.range(tf.size(units)), lengths)
        *_, ids, known = tf.while_loop(
            lambda active, *_: tf.size(active) > 0,
            take,
            (active, tf.zeros_like(active), tf.fill(tf.shape(owners), -1), known),
            shape_invariants=(tf.TensorShape([None]),) * 4,
        )
        kept, unknown = indices((ids >= 0) & tf.gather(known, owners)), indices(~known)
        return (
            tf.concat([tf.gather(ids, kept), tf.fill(tf.shape(unknown), self.unknown)], 0),
            tf.concat([tf.gather(owners, kept), unknown], 0),
        )
