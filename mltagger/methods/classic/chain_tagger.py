"""What `most_frequent`, `logistic`, `hmm` and `crf` share: scores in, decoded tags out."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mltagger.core.chain.chain import Chain
from mltagger.core.text import Sentence
from mltagger.core.tagged import Tagged
from mltagger.methods.model import Tagger


class ChainTagger(Tagger):
    """
    Attributes:
        weights: `[rows, tags]`, from which `emissions` takes each token's scores.
        transitions, penalties: As a `Chain` takes them. Decoding uses their sum.
    """

    weights: np.ndarray
    transitions: np.ndarray
    penalties: np.ndarray

    @abstractmethod
    def emissions(self, sentences: Sequence[Sentence]) -> np.ndarray:
        """`[tokens, tags]` log scores."""

    def chain(self, sentences: Sequence[Sentence]) -> Chain:
        lengths = [len(sentence.tokens) for sentence in sentences]
        return Chain(self.emissions(sentences), self.transitions + self.penalties, lengths)

    def predict(self, sentences: Sequence[Sentence]) -> list[Tagged]:
        chain = self.chain(sentences)
        if self.tagset.kind == "flags":
            return self.results(sentences, chain.marginals()[:, 1].clip(max=1))
        tag_ids, probabilities = chain.decode()
        return self.results(sentences, probabilities.clip(max=1), tag_ids)

    def write(self, folder: Path) -> None:
        np.savez(
            folder / "weights.npz",
            weights=self.weights,
            transitions=self.transitions,
            penalties=self.penalties,
        )

    def read(self, folder: Path) -> None:
        with (folder / "weights.npz").open("rb") as file, np.load(file) as stored:
            self.weights, self.transitions = stored["weights"], stored["transitions"]
            self.penalties = stored["penalties"]
