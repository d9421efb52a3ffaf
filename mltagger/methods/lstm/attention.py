"""The paper's method: words are labelled by the attention of a sentence classifier."""

import functools
from itertools import islice
from pathlib import Path

import numpy as np

from mltagger.core.calibration import word_threshold
from mltagger.core.chunks import chunks
from mltagger.core.errors import UserError
from mltagger.core.example import Dataset
from mltagger.core.labels import Labels
from mltagger.methods.lstm.learner import NetworkLearner
from mltagger.methods.lstm.model import LSTMModel
from mltagger.methods.lstm.network import WORD_THRESHOLD
from mltagger.methods.lstm.predictor import Predictor
from mltagger.methods.lstm.sentence_classifier import SentenceClassifier
from mltagger.methods.lstm.settings import ClassifierSettings
from mltagger.methods.lstm.targets import sentence_targets

# Below the least threshold, a model has learned too little to flag anything.
_PERCENTILE, _LEAST_THRESHOLD = 35, 0.1


class AttentionModel(LSTMModel[ClassifierSettings]):
    network_class = SentenceClassifier

    def __init__(self, settings: ClassifierSettings, labels: Labels) -> None:
        if settings.method == "attention" and settings.sentence_composition == "last":
            raise UserError(
                "With sentence_composition=last the network has no attention to label words by. "
                "Use --method=backprop, or another sentence_composition."
            )
        super().__init__(settings, labels)

    def learner(self, data: Dataset) -> NetworkLearner:
        settings, targets = self.settings, sentence_targets(data.train, self.settings)
        of_words = settings.word_objective_weight or targets.correction_mask.any()
        of_sentences = settings.sentence_objective_weight or settings.attention_objective_weight
        if of_words and settings.sentence_composition == "last":
            raise UserError(
                "With sentence_composition=last the network has no word scores for corrections "
                "or word_objective_weight to teach. Use another sentence_composition."
            )
        if settings.word_objective_weight and not targets.word_mask.any():
            raise UserError(
                "word_objective_weight is above 0, but covers no token. It needs token labels "
                "and, in a file of three columns or more, a T in the second."
            )
        if of_sentences and not targets.sentence_mask.any():
            raise UserError(
                "The sentence objectives cover no sentence, as none has S in its second column. "
                "Mark some, or set --sentence_objective_persistent."
            )
        if not (of_sentences or of_words):
            raise UserError("Every objective's weight is 0, so there is nothing to learn.")
        return super().learner(data)

    def calibrate(self, data: Dataset) -> None:
        self.network.assign({WORD_THRESHOLD: np.array(0.5)})
        # Scores that token labels have taught need no shift.
        if self.network.word_threshold is None or self.settings.word_objective_weight:
            return
        dev, train = ([e.text for e in part if e.targets[0]] for part in (data.dev, data.train))
        for sample in islice(chunks(dev or train, self.chunk_tokens), 1):
            starts = np.cumsum([0, *(len(text.tokens) for text in sample[:-1])])
            highest = np.maximum.reduceat(self._by_attention(sample).words, starts)
            threshold = word_threshold(highest, _PERCENTILE, _LEAST_THRESHOLD)
            self.network.assign({WORD_THRESHOLD: np.array(threshold)})

    def read(self, folder: Path, version: int) -> None:
        super().read(folder, version)
        # Format version 1 had no such weight, and showed the scores as they were.
        self.start_from(self.vocabulary, {WORD_THRESHOLD: np.array(0.5), **(self._stored or {})})

    @functools.cached_property
    def _by_attention(self) -> Predictor:
        """Attention scores even where this model tags by `backprop`, since it can do both."""
        return Predictor(self.network, functools.partial(SentenceClassifier.call, self.network))
