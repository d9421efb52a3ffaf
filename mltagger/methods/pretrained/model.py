"""A frozen pretrained encoder, and a small head that learns words from sentence labels."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import tensorflow as tf
from scipy.special import expit

from mltagger.core.calibration import centred, word_threshold
from mltagger.training.batching import chunks
from mltagger.data.dataset import Dataset
from mltagger.data.per_label import sentence_targets
from mltagger.core.text import Sentence
from mltagger.core.tagged import Tagged
from mltagger.core.errors import UserError
from mltagger.evaluation.counts import Results
from mltagger.system.files import read_json, write_json
from mltagger.methods.model import Tagger
from mltagger.methods.pretrained.features import Features
from mltagger.methods.pretrained.head import Head, sentence_losses
from mltagger.methods.pretrained.learner import HeadLearner
from mltagger.encoders.checkpoint import Source
from mltagger.methods.pretrained.spreading import spread
from mltagger.training.devices import limit_gpu_memory
from mltagger.training.loop import run_epochs
from mltagger.training.run import Run

_ENCODER, _WEIGHTS = "encoder.json", "weights.npz"
_GROUPS = 3
_PERCENTILE, _LEAST_THRESHOLD = 18, 1e-4
_SAMPLE_TOKENS = 20_000  # Enough for each feature's mean and deviation.


class PretrainedTagger(Tagger):
    chunk_tokens = 8_000
    features: Features
    head: Head

    def fit(self, data: Dataset, run: Run) -> Results:
        source = Source.find(self.settings.encoder)
        layers = np.arange(1, 1 + min(self.settings.encoder_layers or source.depth, source.depth))
        self._build(source, [g.tolist() for g in np.array_split(layers, _GROUPS) if len(g)])
        self.features.store(list(chain(data.train, data.dev, *data.tests)))

        rng = np.random.default_rng(self.settings.random_seed)
        shuffled = (data.train[index] for index in rng.permutation(len(data.train)))
        sample = next(chunks(shuffled, _SAMPLE_TOKENS))
        rows = self.features.of(sample).astype(np.float32)
        self.head.start(rows, len(rows) / len(sample), rng)
        learner = HeadLearner(self, data.train)
        epochs = min(self.settings.epochs or learner.epochs, learner.epochs)
        self.settings = self.settings.replace(epochs=epochs)
        return run_epochs(learner, self, data, run)

    def calibrate(self, positives: Sequence[Sentence]) -> None:
        highest = []
        for chunk in chunks(positives, self.chunk_tokens):
            scores, _, lengths = self._run(chunk)
            highest.append(np.maximum.reduceat(scores, lengths.cumsum() - lengths))
        targets = sentence_targets(positives, self.tagset)
        labels = zip(np.concatenate(highest).T, targets.T, strict=True)
        self.head.fixed["thresholds"].assign(
            [word_threshold(top[wanted], _PERCENTILE, _LEAST_THRESHOLD) for top, wanted in labels]
        )

    def predict(self, sentences: Sequence[Sentence]) -> list[Tagged]:
        return self._tagged(sentences, *self._run(sentences)[:2])

    def tag_with_cost(self, sentences: Sequence[Sentence]) -> tuple[list[Tagged], float | None]:
        tagged, cost = [], 0.0
        for chunk in chunks(sentences, self.chunk_tokens):
            scores, logits, _ = self._run(chunk)
            tagged += self._tagged(chunk, scores, logits)
            losses = sentence_losses(logits, sentence_targets(chunk, self.tagset))
            cost += float(tf.reduce_sum(losses))
        return tagged, cost

    def write(self, folder: Path) -> None:
        source = self.features.source
        record = {"name": self.settings.encoder, "commit": source.commit, "sha256": source.sha256}
        write_json(folder / _ENCODER, record | {"groups": self.features.groups})
        arrays = {name: x.numpy() for name, x in self.head.named_variables.items()}
        np.savez(folder / _WEIGHTS, allow_pickle=False, **arrays)

    def read(self, folder: Path) -> None:
        stored, name = read_json(folder / _ENCODER), self.settings.encoder
        source = Source.find(name, stored["commit"] if name == stored["name"] else None)
        if source.sha256 != stored["sha256"]:
            revision = f" at revision {stored['commit']}" if stored["commit"] else ""
            raise UserError(
                f"This model was trained on the encoder {stored['name']}{revision}, and the files "
                f"of {source.name} differ. Name a copy of that one with --encoder, or train again."
            )
        self._build(source, stored["groups"])
        with (folder / _WEIGHTS).open("rb") as file, np.load(file) as arrays:
            for key, variable in self.head.named_variables.items():
                variable.assign(arrays[key])

    def _build(self, source: Source, groups: list[list[int]]) -> None:
        limit_gpu_memory(self.settings)
        self.settings = self.settings.replace(encoder=source.name)
        self.features = Features(source, groups, self.settings.encoder_bfloat16)
        self.head = Head(len(groups), source.width, len(self.tagset.tags) - 1)
        specs = (
            tf.TensorSpec([None, self.features.size], tf.float16),
            tf.TensorSpec([None], "int32"),
        )
        self._logits = tf.function(self.head.call, specs, autograph=False)

    def _run(self, sentences: Sequence[Sentence]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Word scores before the threshold is applied, the sentences' logits, and their lengths."""
        lengths = np.array([len(sentence.tokens) for sentence in sentences], np.int32)
        words, wholes = self._logits(self.features.of(sentences), lengths)
        shares = self.settings.spread_forward, self.settings.spread_back
        return (
            spread(expit(words.numpy().mean(1, float)), lengths, *shares),
            wholes.numpy(),
            lengths,
        )

    def _tagged(
        self, sentences: Sequence[Sentence], scores: np.ndarray, logits: np.ndarray
    ) -> list[Tagged]:
        scores = centred(scores, self.head.fixed["thresholds"].numpy())
        words = _strongest(scores, self.settings.threshold)
        return self.results(sentences, *words, *_strongest(expit(logits.mean(1)), 0.5))


def _strongest(scores: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's highest score, and the id of that label or, below the threshold, the negative."""
    highest = scores.max(1)
    return highest, (1 + scores.argmax(1)) * (highest >= threshold)
