"""A small model that learns from another's scores, and holds all that it needs."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf

from mltagger.core.calibration import FLAT_TOP, best_cut, centred
from mltagger.core.chunks import chunks
from mltagger.core.example import Dataset, Example, texts_of, word_targets_of
from mltagger.core.scores import Scores, applying
from mltagger.core.text import Text
from mltagger.encoders.checkpoint import Checkpoint
from mltagger.encoders.pieces import Splitter
from mltagger.layers.segments import Segments
from mltagger.layers.verdict import agreeing, text_scores
from mltagger.methods.model import Fitted, Model
from mltagger.methods.student.learner import StudentLearner
from mltagger.methods.student.network import embedded, logits, standardised
from mltagger.methods.student.settings import StudentSettings
from mltagger.system.runtime import side_by_side
from mltagger.training.devices import limit_gpu_memory
from mltagger.training.loop import run_epochs
from mltagger.training.run import Run

_TOKENIZER, _WEIGHTS = "tokenizer.json", "weights.npz"
_RATE = 0.002
_CALL_TOKENS = 2_000  # So many words' vectors stay in the CPU's cache.
_ENOUGH = 20


class StudentModel(Model[StudentSettings]):
    """`borrow` comes before `fit`."""

    uses_tensorflow = True
    weights: dict[str, np.ndarray]
    _table: np.ndarray

    def borrow(self, checkpoint: Checkpoint) -> None:
        """Takes an encoder's pieces and their embeddings, which `fit` makes narrow."""
        table = standardised(checkpoint.piece_embeddings())
        self._use(checkpoint.tokenizer.read_bytes(), table, joins=True)

    def fit(self, data: Dataset, run: Run) -> Fitted:
        learner = StudentLearner(data.train, self._split, self._table, self.labels, self.settings)
        results = run_epochs(learner, run, _RATE, learner.schedule.stopping(None))
        self.weights = learner.weights()
        self._table = (self._table @ self.weights.pop("projection")).astype(np.float16)
        self._calibrate(data.dev or data.train)
        return Fitted(results)

    def score(self, texts: Sequence[Text]) -> Scores:
        return Scores(*self._run(self._tagging, texts))

    def scores_of(
        self, vectors: tf.Tensor, counts: tf.Tensor, lengths: tf.Tensor, is_cut: bool = True
    ) -> tuple[tf.Tensor, tf.Tensor]:
        segments, labels = Segments(lengths), self.labels
        words, texts = logits(self.weights, embedded(vectors, counts), segments, labels)
        words, texts = tf.sigmoid(words), text_scores(texts, labels)
        if is_cut:
            words = agreeing(words, self.weights["thresholds"], texts, segments, labels)
        return words, texts

    def graph(self) -> tf.Module:
        from mltagger.encoders.pieces_graph.splitter import GraphSplitter  # Its tables are slow.

        split = GraphSplitter(self._tokenizer, self._split.joins)
        return _Graph(split, self._table, self.scores_of)

    def write(self, folder: Path) -> None:
        (folder / _TOKENIZER).write_bytes(self._tokenizer)
        arrays = self.weights | {"table": self._table, "joins": np.array(self._split.joins)}
        np.savez(folder / _WEIGHTS, allow_pickle=False, **arrays)

    def read(self, folder: Path, version: int) -> None:
        with (folder / _WEIGHTS).open("rb") as file, np.load(file) as arrays:
            self.weights = dict(arrays)
        table, joins = self.weights.pop("table"), bool(self.weights.pop("joins", False))
        self._use((folder / _TOKENIZER).read_bytes(), table, joins)

    def _use(self, tokenizer: bytes, table: np.ndarray, joins: bool) -> None:
        limit_gpu_memory(self.settings)
        self._tokenizer, self._split, self._table = tokenizer, Splitter(tokenizer, joins), table

    @functools.cached_property
    def _tagging(self) -> Callable:
        return self._traced(is_cut=True)

    def _traced(self, is_cut: bool) -> Callable:
        vectors = tf.TensorSpec([None, self._table.shape[1]], tf.float16)
        sizes = tf.TensorSpec([None], tf.int32)
        function = tf.function(functools.partial(self.scores_of, is_cut=is_cut), autograph=False)
        return function.get_concrete_function(vectors, sizes, sizes)

    def _run(self, function: Callable, texts: Sequence[Text]) -> tuple[np.ndarray, np.ndarray]:
        def call(part: list[Text]) -> list[np.ndarray]:
            ids, counts = self._split.flat([text.tokens for text in part])
            lengths = np.array([len(text.tokens) for text in part], np.int32)
            inputs = map(tf.constant, (self._table.take(ids, 0), counts, lengths))
            return [output.numpy() for output in function(*inputs)]

        words, wholes = zip(*side_by_side(call, list(chunks(texts, _CALL_TOKENS))), strict=True)
        return np.concatenate(words), np.concatenate(wholes)

    def _calibrate(self, examples: Sequence[Example]) -> None:
        """Sets the thresholds at which it agrees best with its teacher."""
        words, texts = self._run(self._traced(is_cut=False), texts_of(examples))
        if self.labels.kind == "any":  # It is less sure than its teacher, so 0.5 may be too high.
            cuts = _best_cuts(texts, np.array([example.targets for example in examples]))
            self.weights["output_bias"][len(cuts) :] -= np.log(cuts / (1 - cuts))
            texts = centred(texts, cuts)
        words *= applying(texts, self.labels).repeat([len(e.tokens) for e in examples], 0)
        self.weights["thresholds"] = _best_cuts(words, word_targets_of(examples))


def _best_cuts(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each label, or 0.5 where too few rows have it or lack it."""
    cuts = [
        best_cut(column, has, slack=FLAT_TOP)[0] if min(has.sum(), (~has).sum()) >= _ENOUGH else 0.5
        for column, has in zip(scores.T, targets.T >= 0.5, strict=True)
    ]
    return np.clip(cuts, 0.01, 0.95, dtype=np.float32)


class _Graph(tf.Module):
    def __init__(self, split: Callable, table: np.ndarray, scores_of: Callable) -> None:
        super().__init__()
        self._split, self._scores_of = split, scores_of
        self._table = tf.Variable(table, trainable=False)

    def __call__(self, tokens: tf.Tensor, lengths: tf.Tensor) -> Scores:
        ids, counts = self._split(tokens, lengths)
        return Scores(*self._scores_of(tf.gather(self._table, ids), counts, lengths))
