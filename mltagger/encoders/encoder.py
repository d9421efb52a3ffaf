"""Words to features, through the first layers of a frozen encoder, as fast as this machine can."""

import functools
import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context

from mltagger.encoders.checkpoint import Checkpoint
from mltagger.encoders.network import AS_PUBLISHED, BATCH_PIECES, Framing, Gate, Network
from mltagger.encoders.pieces import Splitter
from mltagger.layers.onednn import is_available, quickest

type Sentences = Sequence[Sequence[str]]
type Head = Callable[[tf.Tensor, tf.Tensor], tuple[tf.Tensor, tf.Tensor]]

_VERSION = 2  # Raise it when the same encoder and words would give other features.
_CALL_PIECES, _CORES = 3 * BATCH_PIECES, os.process_cpu_count() or 1


class Encoder:
    """A word's features are the mean over its pieces, and over each of the `groups` of layers.

    Args:
        exact: Compute in float32, and not in the quickest arithmetic that the CPU has.
        legacy: Compute as for stored models of formats 1 and 2.

    Attributes:
        size: How many features a word has.
        arithmetic: The name of the arithmetic, on which the features depend a little.
        identity: All that the features depend on, besides the words.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        groups: Sequence[Sequence[int]],
        exact: bool = False,
        legacy: bool = False,
        framing: Framing = AS_PUBLISHED,
    ) -> None:
        weights = checkpoint.weights(legacy)
        kernels = quickest(checkpoint.width, weights.architecture.epsilon, exact)
        self._split = Splitter(checkpoint.tokenizer, framing.joins)
        self._embeddings = weights.pieces()  # It stays on disk, but for the rows that are used.
        marks = self._split.first, self._split.last
        self._network = Network(weights, groups, marks, kernels, framing)
        self.size, self.arithmetic = self._network.size, kernels.arithmetic
        self.groups = groups
        self.identity = [_VERSION, checkpoint.sha256, groups, self.arithmetic, legacy, framing]
        self._directly = _as_written if is_available() else nullcontext
        self._pool = ThreadPoolExecutor(_CORES)  # Each thread keeps the kernels that it compiled.

    def __call__(self, sentences: Sentences) -> np.ndarray:
        """Returns float16 [words, size], the sentences end to end."""
        return self._features(sentences)[0]

    @functools.cached_property
    def _features(self) -> Callable[[Sentences], tuple[np.ndarray, np.ndarray]]:
        return self.then(lambda features, lengths: (tf.cast(features, tf.float16), lengths))

    def then(
        self, head: Head, goes_on: Gate | None = None
    ) -> Callable[[Sentences], tuple[np.ndarray, np.ndarray]]:
        """Joins the encoder and `head` in one graph, and returns a function that runs it.

        `head` takes the float32 features and the lengths of some of the texts. It gives one
        tensor with a row for each word, and one with a row for each text. `goes_on` is as
        `Network` takes it.
        """

        def forward(
            tokens: tf.Tensor, vectors: tf.Tensor, counts: tf.Tensor, lengths: tf.Tensor
        ) -> tuple:
            return head(self._network(tokens, vectors, counts, lengths, goes_on), lengths)

        tokens, sizes = tf.TensorSpec([None], tf.string), tf.TensorSpec([None], tf.int32)
        inputs = tokens, tf.TensorSpec([None, self._embeddings.shape[1]]), sizes, sizes
        with self._directly():
            graph = tf.compat.v1.wrap_function(forward, inputs)
        return functools.partial(self._run, graph)

    def _run(self, graph: Callable, sentences: Sentences) -> tuple[np.ndarray, np.ndarray]:
        def call(words: Any, pieces: Any, texts: Any) -> list[np.ndarray]:
            vectors = self._embeddings[ids[pieces]].astype(np.float32, copy=False)
            inputs = tf.constant(tokens[words], tf.string), vectors, counts[words], lengths[texts]
            with self._directly():
                return [x.numpy() for x in graph(*map(tf.convert_to_tensor, inputs))]

        tokens = np.array([w.encode(errors="replace") for each in sentences for w in each], object)
        ids, counts = self._split.flat(sentences)
        lengths = np.fromiter(map(len, sentences), np.int32, len(sentences))
        word_bounds = np.cumulative_sum(lengths, include_initial=True)
        piece_bounds = np.cumulative_sum(counts, include_initial=True)[word_bounds]
        parts = list(_parts(np.diff(piece_bounds)))
        if len(parts) < 2:
            by_word, by_text = call(..., ..., ...)
            return by_word, by_text

        def run_part(texts: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
            words = _items(word_bounds, texts)
            return words, call(words, _items(piece_bounds, texts), texts)

        for texts, (words, results) in zip(parts, self._pool.map(run_part, parts), strict=True):
            if texts is parts[0]:
                by_word = np.empty_like(results[0], shape=(len(counts), *results[0].shape[1:]))
                by_text = np.empty_like(results[1], shape=(len(lengths), *results[1].shape[1:]))
            by_word[words], by_text[texts] = results
        return by_word, by_text


@contextmanager
def _as_written() -> Iterator[None]:
    """Runs a graph's operations in order: optimising and scheduling cost more than they gain."""
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    eager = context.context()
    before = eager.function_call_options
    eager.function_call_options = context.FunctionCallOptions("SINGLE_THREADED_EXECUTOR", config)
    try:
        yield
    finally:
        eager.function_call_options = before


def _parts(sizes: np.ndarray) -> Iterator[np.ndarray]:
    """The texts for each call: those of like size together, and as much work for every core."""
    order, total = np.argsort(-sizes, kind="stable"), int(sizes.sum())
    rounds = math.ceil(total / (_CALL_PIECES * _CORES))
    count = min(rounds * _CORES, math.ceil(total / BATCH_PIECES))
    calls = (np.cumsum(sizes[order]) - sizes[order] // 2) * count // (total + 1)
    yield from np.split(order, np.flatnonzero(np.diff(calls)) + 1)


def _items(bounds: np.ndarray, texts: np.ndarray) -> np.ndarray:
    return np.concatenate([np.arange(bounds[text], bounds[text + 1]) for text in texts])
