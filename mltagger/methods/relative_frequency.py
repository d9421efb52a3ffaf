"""The paper's n-gram baseline (section 3.2)."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from mltagger.core.example import Dataset, texts_of
from mltagger.core.forms import compose, distinct
from mltagger.core.memo import Memo
from mltagger.core.privacy import is_private
from mltagger.core.scores import Scores
from mltagger.core.text import Text
from mltagger.methods.classic.lookup import key_function, listed, numbered
from mltagger.methods.model import Fitted, Model
from mltagger.methods.settings import ModelSettings
from mltagger.system.files import read_json, write_json
from mltagger.training.run import Run

_ORDERS = (1, 2, 3)
# Ids that are no word's. An n-gram's key has its ids as digits, and 0 before them.
_UNSEEN, _START, _END, _FIRST_ID = 1, 2, 3, 4
_MOST_DIGITS = 6  # In one n-gram. A number with more may be private, though spaces split it.


class RelativeFrequencyModel(Model[ModelSettings]):
    """Scores a word by how often the n-grams that cover it come from positive sentences.

    Attributes:
        keys: Of the n-grams seen in training, sorted.
        shares: For each, the share of the sentences with it that are positive.
    """

    keys: np.ndarray
    shares: np.ndarray

    def fit(self, data: Dataset, run: Run) -> Fitted:
        texts = texts_of(data.train)
        tokens = set(chain.from_iterable(text.tokens for text in texts))
        self._name_words(listed(w for w in map(_word, tokens) if not is_private(w)), hashed=True)
        ids, digits = self._bounded(texts), np.zeros(self._radix, np.int64)
        for token in tokens:
            digits[self._ids[token]] = sum(map(str.isdecimal, token))
        digits[_UNSEEN] = _MOST_DIGITS + 1
        owners = np.cumsum(ids == _START) - 1
        is_positive = np.array([example.targets[0] >= 0.5 for example in data.train])
        tables = []
        for n, keys in zip(_ORDERS, self._ngrams(ids), strict=True):
            first, last = owners[: len(keys)], owners[n - 1 :]
            kept = (first == last) & (np.convolve(digits[ids], [1] * n, "valid") <= _MOST_DIGITS)
            keys, which = np.unique(keys[kept], return_inverse=True)
            # A sentence counts once, however often it has the n-gram.
            which, text = np.divmod(np.unique(which * len(texts) + first[kept]), len(texts))
            shares = np.bincount(which, is_positive[text]) / np.bincount(which)  # Equation 16
            tables.append((keys, shares))
        self._keep(*map(np.concatenate, zip(*tables, strict=True)))
        return Fitted({})

    def score(self, texts: Sequence[Text]) -> Scores:
        # N-grams that run from one sentence into the next are unseen, so they count for nothing.
        ids = self._bounded(texts)
        sums = np.zeros((len(ids), 2))
        for n, keys in zip(_ORDERS, self._ngrams(ids), strict=True):
            index = self.keys.searchsorted(keys)
            seen = self._terms.take((index + 1) * (self.keys.take(index, mode="clip") == keys), 0)
            for offset in range(n):
                sums[offset : offset + len(keys)] += seen
        log_sum, known = sums[(ids != _START) & (ids != _END)].T
        return Scores((np.exp(log_sum / np.maximum(known, 1)) * (known > 0))[:, None])  # Eq. 17

    def write(self, folder: Path) -> None:
        words = {"words": list(self._words), "hashed": self._hashed}
        write_json(folder / "words.json", words, indent=None)
        np.savez(folder / "ngrams.npz", keys=self.keys, shares=self.shares)

    def read(self, folder: Path, version: int) -> None:
        if version < 3:
            self._migrate(read_json(folder / "ngrams.json"))
            return
        self._name_words(**read_json(folder / "words.json"))
        with (folder / "ngrams.npz").open("rb") as file, np.load(file) as stored:
            self._keep(stored["keys"], stored["shares"])

    def _migrate(self, shares: dict[str, float]) -> None:
        """Each n-gram was its words, joined by tabs."""
        words, ids = distinct(["<S>", "</S>", *"\t".join(shares).split("\t")])
        self._name_words(words[2:], hashed=False)
        sizes = np.array([ngram.count("\t") + 1 for ngram in shares])
        starts, keys = sizes.cumsum() - sizes, np.zeros_like(sizes)
        for n, running in zip(_ORDERS, self._ngrams(ids[2:] + _START), strict=True):
            keys[sizes == n] = running[starts[sizes == n]]
        self._keep(keys, np.array(list(shares.values())))

    def _name_words(self, words: list[str], hashed: bool) -> None:
        self._words, self._hashed = numbered(words, _FIRST_ID), hashed
        self._radix, key = _FIRST_ID + len(words), key_function(hashed)
        self._ids = Memo(lambda token: self._words.get(key(_word(token)), _UNSEEN))

    def _keep(self, keys: np.ndarray, shares: np.ndarray) -> None:
        order = keys.argsort(kind="stable")
        self.keys, self.shares = keys[order], shares[order]
        # What an n-gram adds to a word's sum of logs and to its count. Row 0 is for the unseen.
        self._terms = np.zeros((len(keys) + 1, 2))
        with np.errstate(divide="ignore"):
            self._terms[1:, 0], self._terms[1:, 1] = np.log(self.shares), 1

    def _bounded(self, texts: Iterable[Text]) -> np.ndarray:
        ids: list[int] = []
        for text in texts:
            ids += _START, *map(self._ids.__getitem__, text.tokens), _END
        return np.array(ids, np.int64)

    def _ngrams(self, ids: np.ndarray) -> list[np.ndarray]:
        """For each order, the key of the n-gram that starts at each id."""
        keys = [ids]
        for n in _ORDERS[1:]:
            keys.append(keys[-1][:-1] * self._radix + ids[n - 1 :])
        return keys


def _word(token: str) -> str:
    return compose(token).lower()
