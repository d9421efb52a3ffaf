"""What the methods with an LSTM share: vocabulary, training, tagging, storage and export."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from mltagger.core.errors import UserError
from mltagger.core.example import Dataset, Example
from mltagger.core.scores import Scores
from mltagger.core.text import Text
from mltagger.methods.lstm.graph import NetworkGraph
from mltagger.methods.lstm.learner import NetworkLearner
from mltagger.methods.lstm.network import Network
from mltagger.methods.lstm.predictor import Predictor
from mltagger.methods.lstm.settings import LSTMSettings
from mltagger.methods.lstm.vectors import Vectors, load_vectors
from mltagger.methods.lstm.vocabulary import Vocabulary, count_words
from mltagger.methods.model import Fitted, Model
from mltagger.system.log import log_results
from mltagger.training.devices import limit_gpu_memory, reporting_lost_workers, strategy_for
from mltagger.training.loop import run_epochs
from mltagger.training.run import Run

_WEIGHTS = "weights.npz"
_EMBEDDINGS, _EXTRA_VECTORS = "encoder/words/word_embeddings", "encoder/words/extra_vectors"


class LSTMModel[S: LSTMSettings](Model[S]):
    """A subclass names its network."""

    network_class: ClassVar[type[Network]]
    can_continue = uses_tensorflow = True
    chunk_tokens = 64_000

    vocabulary: Vocabulary
    _stored: Mapping[str, np.ndarray] | None = None

    def start_from(self, vocabulary: Vocabulary, weights: Mapping[str, np.ndarray]) -> None:
        """The network is made at its first use, since a cluster must be joined before that."""
        self.vocabulary, self._stored = vocabulary, weights

    @functools.cached_property
    def network(self) -> Network:
        """The Keras layer that holds all the weights."""
        limit_gpu_memory(self.settings)
        network, stored = self._new_network(initializer="zeros"), self._stored or {}
        for name, weight in network.named_weights.items():
            # A loss that was not on when the model was trained has no say in its scores.
            fits = name in stored and stored[name].shape == weight.shape
            if not fits and not name.startswith("language_model"):
                raise UserError(f"The model is damaged: its weight {name} is missing or misshapen.")
        network.assign(stored)
        return network

    def fit(self, data: Dataset, run: Run) -> Fitted:
        judge = (lambda: self.judge(data.dev)[1]) if data.dev else None
        with reporting_lost_workers():
            learner = self.learner(data)
            return Fitted(
                run_epochs(learner, run, self.settings.learningrate, self.settings, judge)
            )

    def learner(self, data: Dataset) -> NetworkLearner:
        """Makes the network to train, on the devices that will train it, and what trains it."""
        settings = self.settings
        others = [data.dev, *data.tests] if settings.vocab_include_devtest else []
        texts = [example.text for examples in (data.train, *others) for example in examples]
        words = count_words(texts, settings)
        limit_gpu_memory(settings)
        strategy = strategy_for(settings.worker_timeout)
        vectors = None if self._stored else load_vectors(settings)
        if vectors:
            extra_words = vectors.frequent(settings.extra_vectors, excluded=words)
            self.vocabulary = Vocabulary.build(texts, settings, vectors.rows, extra_words)
        elif not self._stored:
            self.vocabulary = Vocabulary.build(texts, settings)
        with strategy.scope():
            self.network = self._new_network()
        self.network.assign(self._stored or {})
        singletons = [word for word, times in words.items() if times == 1]
        counts = {"n_words": self.vocabulary.learned, "n_chars": len(self.vocabulary.chars)}
        counts["n_singletons"] = len(singletons)
        if vectors:
            counts["n_preloaded_embeddings"] = self._preload(vectors, list(words))
        log_results(counts | self._parameter_counts())
        calibrate = functools.partial(self.calibrate, data)
        return NetworkLearner(self, self.network, data, singletons, strategy, calibrate)

    def calibrate(self, data: Dataset) -> None:
        """Called after each epoch, to set any threshold."""

    def score(self, texts: Sequence[Text]) -> Scores:
        return self._predictor(texts).scores

    def score_with_cost(self, examples: Sequence[Example]) -> tuple[Scores, float | None]:
        prediction = self._predictor.with_loss(examples)
        return prediction.scores, prediction.loss

    def write(self, folder: Path) -> None:
        self.vocabulary.write(folder)
        np.savez(folder / _WEIGHTS, allow_pickle=False, **self.network.arrays())

    def read(self, folder: Path, version: int) -> None:
        with (folder / _WEIGHTS).open("rb") as file:
            self.start_from(Vocabulary.read(folder, self.settings, version), dict(np.load(file)))

    def graph(self) -> NetworkGraph:
        return NetworkGraph(self.network)

    def _new_network(self, initializer: Any = None) -> Network:
        return self.network_class(self.vocabulary, self.labels, self.settings, initializer)

    @functools.cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.network)

    def _preload(self, vectors: Vectors, words: list[str]) -> int:
        ids = dict(zip(words, self.vocabulary.ids(words).tolist(), strict=True))
        found = {word: i for word, i in ids.items() if i and word in vectors.rows}
        found |= {word: 0 for word in self.vocabulary.words[:1] if word in vectors.rows}
        embeddings = np.array(self.network.named_weights[_EMBEDDINGS].numpy())
        embeddings[list(found.values())] = vectors.of(found)
        extra = vectors.of(self.vocabulary.extra_words)
        self.network.assign({_EMBEDDINGS: embeddings, _EXTRA_VECTORS: extra})
        return len(found)

    def _parameter_counts(self) -> dict[str, int]:
        weights = self.network.named_weights.items()
        sizes = {name: int(np.prod(weight.shape)) for name, weight in weights if weight.trainable}
        total = sum(sizes.values())
        without = total - sizes.get(_EMBEDDINGS, 0)
        return {"parameter_count": total, "parameter_count_without_word_embeddings": without}
