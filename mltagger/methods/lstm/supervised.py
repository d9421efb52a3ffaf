"""The paper's upper bound: the same encoder, trained on token labels."""

from collections.abc import Sequence
from typing import ClassVar

from mltagger.core.chain.constraints import transition_penalties
from mltagger.data.dataset import Dataset
from mltagger.core.text import Sentence
from mltagger.methods.lstm.targets import Targets, tag_targets
from mltagger.methods.lstm.neural import NeuralTagger
from mltagger.methods.lstm.network import Network
from mltagger.methods.lstm.token_classifier import TokenClassifier
from mltagger.methods.lstm.network_learner import NetworkLearner


class SupervisedTagger(NeuralTagger):
    network_class: ClassVar[type[Network]] = TokenClassifier

    def targets(self, sentences: Sequence[Sentence]) -> Targets:
        return tag_targets(sentences, self.gold_ids(sentences))

    def learner(self, data: Dataset) -> NetworkLearner:
        learner = super().learner(data)
        self.network.assign({"penalties": transition_penalties(self.tagset, data.train)})
        return learner
