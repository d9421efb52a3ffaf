"""The paper's n-gram baseline (section 3.2)."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mltagger.core.example import Dataset
from mltagger.core.forms import compose
from mltagger.core.scores import Scores
from mltagger.core.text import Text
from mltagger.methods.model import Fitted, Model
from mltagger.methods.settings import ModelSettings
from mltagger.system.files import read_json, write_json
from mltagger.training.run import Run

_ORDERS = (1, 2, 3)
_FILE = "ngrams.json"
# Tokens are lower-cased, so none can be taken for these.
_START, _END = "<S>", "</S>"


class RelativeFrequencyModel(Model[ModelSettings]):
    """Scores a word by how often the n-grams that cover it come from positive sentences."""

    shares: dict[str, float]

    def fit(self, data: Dataset, run: Run) -> Fitted:
        seen: Counter[str] = Counter()
        positive: Counter[str] = Counter()
        for example in data.train:
            words = _bounded(example.text)
            features = dict.fromkeys(ngram for n in _ORDERS for ngram in _ngrams(words, n)).keys()
            seen.update(features)
            positive.update(features if example.targets[0] >= 0.5 else ())
        # Equation 16
        self.shares = {ngram: positive[ngram] / times for ngram, times in seen.items()}
        return Fitted({})

    def score(self, texts: Sequence[Text]) -> Scores:
        # N-grams that run from one sentence into the next are unseen, so they count for nothing.
        words = [word for text in texts for word in _bounded(text)]
        log_sum, known = np.zeros(len(words)), np.zeros(len(words))
        for n in _ORDERS:
            shares = np.array([self.shares.get(ngram, math.nan) for ngram in _ngrams(words, n)])
            is_seen = ~np.isnan(shares)
            with np.errstate(divide="ignore"):
                logs = np.log(np.where(is_seen, shares, 1))
            for offset in range(n):
                log_sum[offset : offset + len(shares)] += logs
                known[offset : offset + len(shares)] += is_seen
        scores = np.exp(log_sum / np.maximum(known, 1)) * (known > 0)  # Equation 17
        return Scores(scores[[word not in (_START, _END) for word in words], None])

    def write(self, folder: Path) -> None:
        write_json(folder / _FILE, self.shares, indent=None)

    def read(self, folder: Path, version: int) -> None:
        self.shares = read_json(folder / _FILE)


def _bounded(text: Text) -> list[str]:
    return [_START, *(compose(token).lower() for token in text.tokens), _END]


def _ngrams(words: list[str], n: int) -> list[str]:
    return list(map("\t".join, zip(*(words[start:] for start in range(n)), strict=False)))
