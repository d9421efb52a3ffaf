from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tensorflow as tf

from mltagger.encoders.pieces_graph.cuts import CUT, put
from mltagger.encoders.pieces_graph.probes import BYTES
from mltagger.layers.segments import indices
from mltagger.layers.strings.tables import lookup_table


class BytePairs(tf.Module):
    """Byte-level BPE: from single bytes, join the pair of lowest rank until none has a rank."""

    def __init__(self, model: Mapping[str, Any]) -> None:
        super().__init__()
        vocabulary, merges = model["vocab"], model["merges"]
        self.gap = max(vocabulary.values()) + 1  # Between units, and where a symbol has gone.
        self.unranked = len(merges)
        symbols = {byte: vocabulary.get(name, self.gap) for name, byte in BYTES.items()}
        self.symbols = tf.constant([symbols[byte] for byte in range(CUT[0])] + [self.gap])
        self.merged = tf.constant([vocabulary[left + right] for left, right in merges])
        pairs = (self._pair(vocabulary[left], vocabulary[right]) for left, right in merges)
        self.ranks = lookup_table({pair: rank for rank, pair in enumerate(pairs)}, self.unranked)

    @staticmethod
    def spellings(model: Mapping[str, Any]) -> dict[str, int]:
        spelt = {}
        for name, piece in model["vocab"].items():
            with suppress(KeyError, UnicodeDecodeError):  # A piece may be part of a character.
                spelt[bytes(BYTES[c] for c in name).decode()] = piece
        return spelt

    def __call__(self, units: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The ids of the units' pieces, and the unit that each is from."""
        joined = tf.strings.reduce_join(tf.concat([[CUT], units + CUT], 0))
        data = tf.reshape(tf.io.decode_raw(joined, tf.uint8), [-1])
        symbols = tf.gather(self.symbols, tf.cast(data, tf.int32))
        owners = tf.cumsum(tf.cast(data == CUT[0], tf.int32)) - 1
        here, size = tf.range(tf.size(data)), tf.size(data, tf.int64)

        def priority(left: tf.Tensor, right: tf.Tensor, at: tf.Tensor) -> tf.Tensor:
            """Lowest first: by rank, and then from the left."""
            pair = self._pair(tf.cast(left, tf.int64), tf.cast(right, tf.int64))
            return self.ranks.lookup(pair) * size + tf.cast(at, tf.int64)

        def next_merges(priorities: tf.Tensor) -> tf.Tensor:
            lowest = tf.math.unsorted_segment_min(priorities, owners, tf.size(units) + 1)
            return tf.gather(lowest, indices(lowest < self.unranked * size))

        # The symbols are a linked list. A step joins one pair in each unit that has any left.
        def merge(
            best: tf.Tensor,
            priorities: tf.Tensor,
            symbols: tf.Tensor,
            before: tf.Tensor,
            after: tf.Tensor,
        ) -> tuple[tf.Tensor, ...]:
            at, new = tf.cast(best % size, tf.int32), tf.gather(self.merged, best // size)
            left, gone = tf.gather(before, at), tf.gather(after, at)
            right, gaps = tf.gather(after, gone), tf.fill(tf.shape(at), self.gap)
            changed = tf.concat([left, at, gone], 0)
            firsts = tf.concat([tf.gather(symbols, left), new, gaps], 0)
            seconds = tf.concat([new, tf.gather(symbols, right), gaps], 0)
            priorities = put(priorities, changed, priority(firsts, seconds, changed))
            links = put(before, right, at), put(after, at, right)
            return next_merges(priorities), priorities, put(symbols, changed, firsts), *links

        priorities = priority(symbols, tf.concat([symbols[1:], [self.gap]], 0), here)
        state = next_merges(priorities), priorities, symbols, here - 1, here + 1
        symbols = tf.while_loop(
            lambda best, *_: tf.size(best) > 0,
            merge,
            state,
            shape_invariants=(tf.TensorShape([None]),) * len(state),
        )[2]
        kept = indices(symbols != self.gap)
        return tf.gather(symbols, kept), tf.gather(owners, kept)

    def _pair[Id: (int, tf.Tensor)](self, left: Id, right: Id) -> Id:
        return left * (self.gap + 1) + right
