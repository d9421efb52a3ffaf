"""The paper's method: words are labelled by the attention of a sentence classifier."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mltagger.core.calibration import word_threshold
from mltagger.training.batching import chunks
from mltagger.data.dataset import Dataset
from mltagger.core.text import Sentence
from mltagger.methods.lstm.targets import Targets, sentence_targets
from mltagger.core.errors import UserError
from mltagger.evaluation.counts import Results
from mltagger.methods.lstm.neural import NeuralTagger
from mltagger.methods.lstm.network import WORD_THRESHOLD
from mltagger.methods.lstm.predictor import Predictor
from mltagger.methods.lstm.sentence_classifier import SentenceClassifier
from mltagger.training.run import Run

# Below the least threshold, a model has learned too little to flag anything.
_PERCENTILE, _LEAST_THRESHOLD = 35, 0.1


class AttentionTagger(NeuralTagger):
    network_class = SentenceClassifier

    def targets(self, sentences: Sequence[Sentence]) -> Targets:
        return sentence_targets(sentences, self.settings)

    def fit(self, data: Dataset, run: Run) -> Results:
        settings, targets = self.settings, self.targets(data.train)
        if settings.word_objective_weight and not targets.token_mask.any():
            raise UserError(
                "word_objective_weight is above 0, but covers no token. It needs token labels "
                "and, in a file of three columns or more, a T in the second."
            )
        of_sentences = settings.sentence_objective_weight or settings.attention_objective_weight
        if of_sentences and not targets.sentence_mask.any():
            raise UserError(
                "The sentence objectives cover no sentence, as none has S in its second column. "
                "Mark some, or set --sentence_objective_persistent."
            )
        if not (of_sentences or settings.word_objective_weight):
            raise UserError("Every objective's weight is 0, so there is nothing to learn.")
        return super().fit(data, run)

    def calibrate(self, positives: Sequence[Sentence]) -> None:
        self.network.assign({WORD_THRESHOLD: np.array(0.5)})
        # Scores that token labels have taught need no shift.
        if self.network.word_threshold is None or self.settings.word_objective_weight:
            return
        sample = next(chunks(positives, self.chunk_tokens))
        highest = [
            max(result.scores)
            for part, prediction in self._by_attention(sample, None)
            for result in self.tagged(part, prediction)
        ]
        threshold = word_threshold(np.array(highest), _PERCENTILE, _LEAST_THRESHOLD)
        self.network.assign({WORD_THRESHOLD: np.array(threshold)})

    def read(self, folder: Path) -> None:
        super().read(folder)
        # Format version 1 had no such weight, and showed the scores as they were.
        self.start_from(self.vocabulary, {WORD_THRESHOLD: np.array(0.5), **(self._stored or {})})

    @functools.cached_property
    def _by_attention(self) -> Predictor:
        """Attention scores even where this model tags by `backprop`, since it can do both."""
        return Predictor(functools.partial(SentenceClassifier.call, self.network), self.vocabulary)
