"""From the embeddings of texts' pieces to their words' features, as one TensorFlow graph."""

from collections.abc import Sequence

import tensorflow as tf

from mltagger.encoders.weights import Weights
from mltagger.encoders.windows import Windows, cover, runs
from mltagger.layers.transformer import Block, Grid, Kernels

BATCH_PIECES = 512  # Larger batches leave the CPU's cache, and are no faster.
_STEP = 8
_BATCHES_AT_ONCE = 4


class Network:
    """A word's features are the mean over its pieces, and over each group of layers.

    Layer 0 is the embeddings. Layers past the last one in `groups` are never read.
    `marks` are the ids of the pieces that go before and after a window.
    """

    def __init__(
        self,
        weights: Weights,
        groups: Sequence[Sequence[int]],
        marks: Sequence[int],
        kernels: Kernels,
    ) -> None:
        shape = weights.architecture
        self._groups, self._heads, self._places = groups, shape.heads, len(shape.positions)
        self.size = len(groups) * shape.width
        self._marks = kernels.hold(weights.pieces()[list(marks)])
        self._positions = kernels.hold(weights.positions())
        distances = weights.distance_bias()
        self._distances = None if distances is None else kernels.hold(distances)
        self._norm = kernels.norm(*weights.embedding_norm())
        layers = [weights.layer(index) for index in range(max(map(max, groups)))]
        norms = [weights.embedding_norm(), *(parts["output_norm"] for parts in layers)]
        self._blocks = [
            Block(before, parts, shape.heads, shape.activation, kernels)
            for before, parts in zip(norms, layers, strict=False)
        ]

    def __call__(self, vectors: tf.Tensor, counts: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """Returns float32 [words, size].

        Args:
            vectors: float32 [pieces, width], the texts end to end.
            counts, lengths: How many pieces each word has, and how many words each text has.
        """
        windows = cover(tf.gather(_bounds(counts), _bounds(lengths)), self._places - 2)
        sizes, order = tf.math.top_k(windows.stop - windows.start + 2, tf.size(windows.start))
        # A window's padding depends on it alone, and so its rounding errors do too.
        padded = tf.minimum(_round_up(sizes), self._places)
        table, owners = tf.concat([self._marks, vectors], 0), runs(counts)[0]
        shares = 1 / tf.cast(counts, tf.float32)

        def add_batch(done: tf.Tensor, features: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            places = tf.gather(padded, done)
            alike = tf.reduce_sum(tf.cast(padded >= places, tf.int32))
            stop = tf.minimum(alike, done + tf.maximum(BATCH_PIECES // places, 1))
            chosen = tf.gather(order, tf.range(done, stop))
            batch = Windows(*(tf.gather(field, chosen) for field in windows))
            states, pieces, is_kept = self._encode(table, batch, places)
            words = tf.gather(owners, pieces)
            states *= tf.expand_dims(tf.gather(shares, words) * tf.cast(is_kept, tf.float32), 1)
            return stop, tf.tensor_scatter_nd_add(features, tf.expand_dims(words, 1), states)

        return tf.while_loop(
            lambda done, _: done < tf.size(order),
            add_batch,
            (0, tf.zeros([tf.size(counts), self.size])),
            parallel_iterations=_BATCHES_AT_ONCE,
        )[1]

    def _encode(
        self, table: tf.Tensor, windows: Windows, places: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Each row's features, its piece, and whether it is kept, which a mark is not."""
        sizes = windows.stop - windows.start + 2
        window, place = runs(sizes)
        # oneDNN compiles a kernel for each number of rows, so the first is repeated to a round one.
        spare = [[0, _round_up(tf.size(place)) - tf.size(place)]]
        window, place = tf.pad(window, spare), tf.pad(place, spare)
        start, stop, keep_start, keep_stop = (tf.gather(field, window) for field in windows)
        pieces = start + place - 1
        rows = tf.where(pieces < start, 0, tf.where(pieces < stop, pieces + 2, 1))
        states = [self._norm(tf.gather(table, rows) + tf.gather(self._positions, place))]

        grid = Grid.of(sizes, window, place, places, self._heads)
        if self._distances is not None:
            offsets = tf.range(places) - tf.expand_dims(tf.range(places), 1) + (self._places - 1)
            grid = grid._replace(bias=grid.bias + tf.gather(self._distances, offsets, axis=1))
        for block in self._blocks:
            states.append(block(states[-1], grid))
        means = [
            tf.add_n([states[i].normal for i in group]) * (1 / len(group)) for group in self._groups
        ]
        is_kept = (pieces >= keep_start) & (pieces < keep_stop)
        return tf.concat(means, 1), tf.clip_by_value(pieces, start, stop - 1), is_kept


def _bounds(counts: tf.Tensor) -> tf.Tensor:
    return tf.cumsum(tf.pad(counts, [[1, 0]]))


def _round_up(count: tf.Tensor) -> tf.Tensor:
    return (count + (_STEP - 1)) // _STEP * _STEP
