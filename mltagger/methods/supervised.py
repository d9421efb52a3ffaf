"""The paper's upper bound: the same encoder, trained on token labels."""

from collections.abc import Sequence
from typing import ClassVar

from mltagger.chain.constraints import transition_penalties
from mltagger.data.dataset import Dataset
from mltagger.data.sentence import Sentence
from mltagger.data.targets import Targets, tag_targets
from mltagger.methods.neural import NeuralTagger
from mltagger.networks.network import Network
from mltagger.networks.token_classifier import TokenClassifier
from mltagger.training.network_learner import NetworkLearner


class SupervisedTagger(NeuralTagger):
    network_class: ClassVar[type[Network]] = TokenClassifier

    def targets(self, sentences: Sequence[Sentence]) -> Targets:
        return tag_targets(sentences, self.gold_ids(sentences))

    def learner(self, data: Dataset) -> NetworkLearner:
        learner = super().learner(data)
        self.network.assign({"penalties": transition_penalties(self.tagset, data.train)})
        return learner
