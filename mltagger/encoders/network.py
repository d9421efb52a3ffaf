"""From the embeddings of texts' pieces to their words' features, as one TensorFlow graph."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import tensorflow as tf

from mltagger.encoders.passages import passages_of
from mltagger.encoders.weights import Weights
from mltagger.encoders.windows import Windows, cover, runs
from mltagger.layers.segments import indices
from mltagger.layers.transformer import Block, Grid, Kernels, States

type Gate = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]

BATCH_PIECES = 512  # Larger batches leave the CPU's cache, and are no faster.
_STEP = 8
_BATCHES_AT_ONCE = 4
_RUN_ON_PIECES, _PIECES_A_WORD = 128, 4  # Windows need hold no more than a passage usually has.


class Framing(NamedTuple):
    """How texts are put before the encoder. The defaults are those of its makers.

    Attributes:
        whole: A text of more words is read sentence by sentence. With None, none is.
        openings: How many times the opening mark stands before a window.
        joins: Whether words are joined into `clauses` before they are split.
    """

    whole: int | None = None
    openings: int = 1
    joins: bool = False


AS_PUBLISHED = Framing()


class _Work(NamedTuple):
    """
    Attributes:
        sizes, firsts: How many rows each window has, with its marks; the index of its first.
        owners, shares: Each piece's word; for each word, the share of it that one piece is.
    """

    windows: Windows
    sizes: tf.Tensor
    firsts: tf.Tensor
    owners: tf.Tensor
    shares: tf.Tensor


class _Rows(NamedTuple):
    """Those of one batch of windows.

    Attributes:
        index, place: Among the rows of all the windows; in its own.
        entry: Among the two marks and then the pieces.
        word, share: What it adds to, and how much. A mark or a margin adds nothing.
    """

    index: tf.Tensor
    place: tf.Tensor
    entry: tf.Tensor
    word: tf.Tensor
    share: tf.Tensor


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
        framing: Framing,
    ) -> None:
        shape = weights.architecture
        self._groups, self._heads, self._places = groups, shape.heads, len(shape.positions)
        self._whole, self._openings = framing.whole, framing.openings
        self._window = self._places - self._openings - 1
        if self._whole is not None:
            self._window = min(self._window, max(_RUN_ON_PIECES, _PIECES_A_WORD * self._whole))
        self._width, self.size = shape.width, len(groups) * shape.width
        self._marks = kernels.hold(weights.pieces()[list(marks)])
        self._positions = kernels.hold(weights.positions())
        distances = weights.distance_bias()
        self._distances = None if distances is None else kernels.hold(distances)
        self._norm = kernels.norm(*weights.embedding_norm())
        layers = [weights.layer(index) for index in range(max(map(max, groups)))]
        norms = [weights.embedding_norm(), *(parts["output_norm"] for parts in layers)]
        block = partial(Block, heads=shape.heads, activation=shape.activation, kernels=kernels)
        # Their weights are prepared while the graph is traced, which takes as long.
        pool = ThreadPoolExecutor(os.process_cpu_count())
        self._blocks = [pool.submit(block, *pair) for pair in zip(norms, layers, strict=False)]
        pool.shutdown(wait=False)

    def __call__(
        self,
        tokens: tf.Tensor,
        vectors: tf.Tensor,
        counts: tf.Tensor,
        lengths: tf.Tensor,
        goes_on: Gate | None = None,
    ) -> tf.Tensor:
        """Returns float32 [words, size].

        Args:
            tokens, vectors: string [words] and float32 [pieces, width], the texts end to end.
            counts, lengths: How many pieces each word has, and how many words each text has.
            goes_on: From the first group's features and `lengths`, whether each word's text needs
                the other groups. If not, their features are 0.
        """
        start, stop, source = passages_of(tokens, lengths, self._whole)
        bounds = _bounds(counts)
        windows = cover(tf.gather(bounds, start), tf.gather(bounds, stop), self._window)
        sizes, owners = windows.stop - windows.start + (self._openings + 1), runs(counts)[0]
        source = tf.gather(owners, tf.gather(bounds, source + 1) - 1)  # If it lies within a piece.
        work = _Work(windows, sizes, _bounds(sizes), owners, 1 / tf.cast(counts, tf.float32))
        table, every = tf.concat([self._marks, vectors], 0), tf.range(tf.size(sizes))

        def embedded(rows: _Rows) -> States:
            return self._norm(tf.gather(table, rows.entry) + tf.gather(self._positions, rows.place))

        if goes_on is None:
            return tf.gather(self._stage(work, every, embedded, 0, self._groups)[0], source)
        first, depth = self._groups[:1], max(self._groups[0])
        features, reached = self._stage(work, every, embedded, 0, first, pauses=True)
        features = tf.gather(features, source)

        def resumed(rows: _Rows) -> States:
            return self._blocks[depth - 1].result().output_norm(tf.gather(reached, rows.index))

        wanted = tf.gather(goes_on(features, lengths), tf.gather(owners, windows.start))
        chosen = indices(wanted)
        deeper = self._stage(work, chosen, resumed, depth, self._groups[1:])[0]
        return tf.concat([features, tf.gather(deeper, source)], 1)

    def _stage(
        self,
        work: _Work,
        chosen: tf.Tensor,
        begin: Callable[[_Rows], States],
        depth: int,
        groups: Sequence[Sequence[int]],
        pauses: bool = False,
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Takes the `chosen` windows from layer `depth` through `groups`, in batches.

        Gives the words' features and, if it `pauses`, each row's last state.
        """
        sizes, order = tf.math.top_k(tf.gather(work.sizes, chosen), tf.size(chosen))
        order = tf.gather(chosen, order)
        # A window's padding depends on it alone, and so its rounding errors do too.
        padded = tf.minimum(_round_up(sizes), self._places)

        def add_batch(done: tf.Tensor, features: tf.Tensor, reached: tf.Tensor) -> tuple:
            places = tf.gather(padded, done)
            alike = tf.reduce_sum(tf.cast(padded >= places, tf.int32))
            stop = tf.minimum(alike, done + tf.maximum(BATCH_PIECES // places, 1))
            rows, grid = self._lay_out(work, tf.gather(order, tf.range(done, stop)), places)
            states = {depth: begin(rows)}
            for layer in range(depth, last := max(map(max, groups))):
                states[layer + 1] = self._blocks[layer].result()(states[layer], grid)
            if pauses:
                at = tf.expand_dims(rows.index, 1)
                reached = tf.tensor_scatter_nd_update(reached, at, states[last].raw)
            means = [tf.add_n([states[i].normal for i in g]) * (1 / len(g)) for g in groups]
            parts = tf.concat(means, 1) * tf.expand_dims(rows.share, 1)
            at = tf.expand_dims(rows.word, 1)
            return stop, tf.tensor_scatter_nd_add(features, at, parts), reached

        features = tf.zeros([tf.size(work.shares), len(groups) * self._width])
        reached = tf.zeros([tf.reduce_sum(work.sizes) if pauses else 0, self._width])
        return tf.while_loop(
            lambda done, *_: done < tf.size(order),
            add_batch,
            (0, features, reached),
            parallel_iterations=_BATCHES_AT_ONCE,
        )[1:]

    def _lay_out(self, work: _Work, batch: tf.Tensor, places: tf.Tensor) -> tuple[_Rows, Grid]:
        sizes = tf.gather(work.sizes, batch)
        window, place = runs(sizes)
        # oneDNN compiles a kernel for each number of rows, so the first is repeated to a round one.
        spare = [[0, _round_up(tf.size(place)) - tf.size(place)]]
        window, place = tf.pad(window, spare), tf.pad(place, spare)
        grid = Grid.of(sizes, window, place, places, self._heads)
        if self._distances is not None:
            offsets = tf.range(places) - tf.expand_dims(tf.range(places), 1) + (self._places - 1)
            grid = grid._replace(bias=grid.bias + tf.gather(self._distances, offsets, axis=1))

        window = tf.gather(batch, window)
        start, stop, keep_start, keep_stop = (tf.gather(field, window) for field in work.windows)
        piece = start + place - self._openings
        entry = tf.where(piece < start, 0, tf.where(piece < stop, piece + 2, 1))
        word = tf.gather(work.owners, tf.clip_by_value(piece, start, stop - 1))
        is_kept = (piece >= keep_start) & (piece < keep_stop)
        share = tf.gather(work.shares, word) * tf.cast(is_kept, tf.float32)
        return _Rows(tf.gather(work.firsts, window) + place, place, entry, word, share), grid


def _bounds(counts: tf.Tensor) -> tf.Tensor:
    return tf.cumsum(tf.pad(counts, [[1, 0]]))


def _round_up(count: tf.Tensor) -> tf.Tensor:
    return (count + (_STEP - 1)) // _STEP * _STEP
