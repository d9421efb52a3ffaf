"""What `most_frequent`, `logistic`, `hmm` and `crf` share: scores in, decoded tags out."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mltagger.core.chain.decoder import Decoder
from mltagger.core.chunks import chunks
from mltagger.core.scores import Scores
from mltagger.core.text import Text
from mltagger.methods.model import Model
from mltagger.methods.settings import ModelSettings

_MOST_SCORES = 2_000_000  # Tokens times tags, in memory at once.


class ChainModel[S: ModelSettings](Model[S]):
    """
    Attributes:
        weights: From which `emissions` takes each token's scores.
    """

    weights: np.ndarray
    decoder: Decoder

    @abstractmethod
    def emissions(self, texts: Sequence[Text]) -> np.ndarray:
        """`[tokens, tags]` log scores."""

    def score(self, texts: Sequence[Text]) -> Scores:
        words, tags = [], []
        for chunk in chunks(texts, _MOST_SCORES // len(self.labels.tags)):
            emissions, lengths = self.emissions(chunk), [len(text.tokens) for text in chunk]
            if self.labels.flags_words:
                words.append(self.decoder.marginals(emissions, lengths)[:, 1])
            else:
                tag_ids, probabilities = self.decoder.decode(emissions, lengths)
                words.append(probabilities)
                tags.append(tag_ids)
        scores = np.minimum(np.concatenate(words), 1)[:, None]
        return Scores(scores, tags=np.concatenate(tags) if tags else None)

    def write(self, folder: Path) -> None:
        np.savez(folder / "weights.npz", allow_pickle=False, **self.arrays())

    def read(self, folder: Path, version: int) -> None:
        with (folder / "weights.npz").open("rb") as file, np.load(file) as stored:
            self.take_arrays(**stored)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"weights": self.weights} | self.decoder.arrays()

    def take_arrays(self, weights: np.ndarray, **others: np.ndarray) -> None:
        self.weights, self.decoder = weights, Decoder(**others)
