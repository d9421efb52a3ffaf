"""What `most_frequent`, `logistic`, `hmm` and `crf` share: scores in, decoded tags out."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mltagger.core.chain.chain import Chain
from mltagger.core.scores import Scores
from mltagger.core.text import Text
from mltagger.methods.model import Model
from mltagger.methods.settings import ModelSettings


class ChainModel[S: ModelSettings](Model[S]):
    """
    Attributes:
        weights: `[rows, tags]`, from which `emissions` takes each token's scores.
        transitions, penalties: As a `Chain` takes them. Decoding uses their sum.
    """

    weights: np.ndarray
    transitions: np.ndarray
    penalties: np.ndarray

    @abstractmethod
    def emissions(self, texts: Sequence[Text]) -> np.ndarray:
        """`[tokens, tags]` log scores."""

    def chain(self, texts: Sequence[Text]) -> Chain:
        lengths = [len(text.tokens) for text in texts]
        return Chain(self.emissions(texts), self.transitions + self.penalties, lengths)

    def score(self, texts: Sequence[Text]) -> Scores:
        chain = self.chain(texts)
        if self.labels.flags_words:
            return Scores(chain.marginals()[:, 1:].clip(max=1))
        tag_ids, probabilities = chain.decode()
        return Scores(probabilities.clip(max=1)[:, None], tags=tag_ids)

    def write(self, folder: Path) -> None:
        np.savez(
            folder / "weights.npz",
            weights=self.weights,
            transitions=self.transitions,
            penalties=self.penalties,
        )

    def read(self, folder: Path, version: int) -> None:
        with (folder / "weights.npz").open("rb") as file, np.load(file) as stored:
            self.weights, self.transitions = stored["weights"], stored["transitions"]
            self.penalties = stored["penalties"]
