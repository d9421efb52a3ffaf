"""The paper's upper bound: the same LSTMs, trained on token labels."""

from typing import ClassVar

from mltagger.core.chain.constraints import transition_penalties
from mltagger.core.example import Dataset
from mltagger.methods.lstm.learner import NetworkLearner
from mltagger.methods.lstm.model import LSTMModel
from mltagger.methods.lstm.network import Network
from mltagger.methods.lstm.settings import TaggingSettings
from mltagger.methods.lstm.token_classifier import TokenClassifier


class SupervisedModel(LSTMModel[TaggingSettings]):
    network_class: ClassVar[type[Network]] = TokenClassifier

    def learner(self, data: Dataset) -> NetworkLearner:
        penalties = transition_penalties(self.labels, data.train)
        learner = super().learner(data)
        self.network.assign({"penalties": penalties})
        return learner
