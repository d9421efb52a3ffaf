"""What the methods with a network share: vocabulary, training, tagging, saving and export."""

import functools
import os
from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from mltagger.console import print_results
from mltagger.data.dataset import Dataset
from mltagger.core.text import Sentence
from mltagger.core.tagged import Tagged
from mltagger.methods.lstm.targets import Targets
from mltagger.methods.lstm.vectors import Vectors, load_vectors
from mltagger.methods.lstm.vocabulary import Vocabulary, count_tokens, count_words
from mltagger.core.errors import UserError
from mltagger.evaluation.counts import Results
from mltagger.system.files import read_json, write_json
from mltagger.methods.model import Tagger
from mltagger.methods.lstm.network import Network, Prediction
from mltagger.methods.lstm.predictor import Predictor
from mltagger.training.devices import limit_gpu_memory, reporting_lost_workers, strategy_for
from mltagger.training.loop import run_epochs
from mltagger.methods.lstm.network_learner import NetworkLearner
from mltagger.training.run import Run

_VOCABULARY, _WEIGHTS = "vocabulary.json", "weights.npz"
_EMBEDDINGS, _EXTRA_VECTORS = "encoder/words/word_embeddings", "encoder/words/extra_vectors"


class NeuralTagger(Tagger):
    """A subclass names its network, and says what the network's loss is measured against."""

    network_class: ClassVar[type[Network]]
    can_continue = True
    chunk_tokens = 64_000

    vocabulary: Vocabulary
    _stored: Mapping[str, np.ndarray] | None = None

    @abstractmethod
    def targets(self, sentences: Sequence[Sentence]) -> Targets: ...

    def start_from(self, vocabulary: Vocabulary, weights: Mapping[str, np.ndarray]) -> None:
        """The network is made at its first use, since a cluster must be joined before that."""
        self.vocabulary, self._stored = vocabulary, weights

    def make_network(self, cudnn: bool | None = None, initializer: Any = None) -> Network:
        return self.network_class(self.vocabulary, self.tagset, self.settings, initializer, cudnn)

    @functools.cached_property
    def network(self) -> Network:
        """The Keras layer that holds all the weights."""
        limit_gpu_memory(self.settings)
        network, stored = self.make_network(initializer="zeros"), self._stored or {}
        for name, weight in network.named_weights.items():
            # A loss that was not on when the model was trained has no say in its scores.
            fits = name in stored and stored[name].shape == weight.shape
            if not fits and not name.startswith("language_model"):
                raise UserError(f"The model is damaged: its weight {name} is missing or misshapen.")
        network.assign(stored)
        return network

    def fit(self, data: Dataset, run: Run) -> Results:
        with reporting_lost_workers():
            return run_epochs(self.learner(data), self, data, run)

    def learner(self, data: Dataset) -> NetworkLearner:
        """Makes the network to train, on the devices that will train it, and what trains it."""
        settings = self.settings
        others = [data.dev, *data.tests] if settings.vocab_include_devtest else []
        tokens = count_tokens(s for sentences in (data.train, *others) for s in sentences)
        words = count_words(tokens, settings)
        limit_gpu_memory(settings)
        strategy = strategy_for(settings)
        vectors = None if self._stored else self._build_vocabulary(tokens, words)
        with strategy.scope():
            self.network = self.make_network()
        self.network.assign(self._stored or {})
        counts = {"n_words": len(self.vocabulary.words), "n_chars": len(self.vocabulary.chars)}
        counts["n_singletons"] = sum(times == 1 for times in words.values())
        if vectors:
            counts["n_preloaded_embeddings"] = self._preload(vectors)
        print_results(counts | self._parameter_counts())
        return NetworkLearner(self, data, words, strategy)

    def predict(self, sentences: Sequence[Sentence]) -> list[Tagged]:
        return self._run(sentences, with_loss=False)[0]

    def tag_with_cost(self, sentences: Sequence[Sentence]) -> tuple[list[Tagged], float | None]:
        return self._run(sentences, with_loss=True)

    def tagged(self, sentences: Sequence[Sentence], prediction: Prediction) -> list[Tagged]:
        return self.results(sentences, *prediction[:3])

    def write(self, folder: Path) -> None:
        lists = {key: getattr(self.vocabulary, key) for key in ("words", "chars", "extra_words")}
        write_json(folder / _VOCABULARY, lists, indent=None)
        np.savez(folder / _WEIGHTS, allow_pickle=False, **self.network.arrays())

    def read(self, folder: Path) -> None:
        vocabulary = Vocabulary(**read_json(folder / _VOCABULARY), settings=self.settings)
        with (folder / _WEIGHTS).open("rb") as file:
            self.start_from(vocabulary, dict(np.load(file)))

    def export(self, folder: str | os.PathLike) -> Path:
        from mltagger.serving.export import export

        return export(self, Path(folder))

    @functools.cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.network, self.vocabulary)

    def _run(self, sentences: Sequence[Sentence], with_loss: bool) -> tuple[list[Tagged], float]:
        tagged, cost = [], 0.0
        for part, prediction in self._predictor(sentences, self.targets if with_loss else None):
            tagged += self.tagged(part, prediction)
            cost += float(prediction.loss or 0)
        return tagged, cost

    def _build_vocabulary(self, tokens: Counter[str], words: Counter[str]) -> Vectors | None:
        settings = self.settings
        if not settings.preload_vectors:
            self.vocabulary = Vocabulary.build(tokens, settings)
            return None
        vectors = load_vectors(settings.preload_vectors, settings)
        extra_words = vectors.frequent(settings.extra_vectors, excluded=words)
        self.vocabulary = Vocabulary.build(tokens, settings, vectors.rows, extra_words)
        return vectors

    def _preload(self, vectors: Vectors) -> int:
        found = {i: word for i, word in enumerate(self.vocabulary.words) if word in vectors.rows}
        embeddings = np.array(self.network.named_weights[_EMBEDDINGS].numpy())
        embeddings[list(found)] = vectors.of(list(found.values()))
        extra = vectors.of(self.vocabulary.extra_words)
        self.network.assign({_EMBEDDINGS: embeddings, _EXTRA_VECTORS: extra})
        return len(found)

    def _parameter_counts(self) -> dict[str, int]:
        weights = self.network.named_weights.items()
        sizes = {name: int(np.prod(weight.shape)) for name, weight in weights if weight.trainable}
        total = sum(sizes.values())
        without = total - sizes.get(_EMBEDDINGS, 0)
        return {"parameter_count": total, "parameter_count_without_word_embeddings": without}
