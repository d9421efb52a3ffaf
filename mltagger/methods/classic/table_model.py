"""A model that counts, and gives each word one row of a table."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from mltagger.core.chain.targets import target_ids
from mltagger.core.example import Example, texts_of
from mltagger.core.forms import compose, distinct, distinct_forms
from mltagger.core.memo import Memo
from mltagger.core.privacy import digest, is_private
from mltagger.core.text import Text
from mltagger.methods.classic.chain_model import ChainModel
from mltagger.methods.classic.lookup import key_function, numbered
from mltagger.methods.settings import ModelSettings
from mltagger.system.files import read_json, write_json


class TableModel(ChainModel[ModelSettings]):
    """`weights` has a row for each known word, and then for each class of unknown words."""

    @abstractmethod
    def classes_of(self, form: str) -> list[str]:
        """From the broadest, which holds every word, to the narrowest."""

    def emissions(self, texts: Sequence[Text]) -> np.ndarray:
        tokens = chain.from_iterable(text.tokens for text in texts)
        return self.weights.take(np.fromiter(map(self._rows.__getitem__, tokens), np.intp), 0)

    def count_words(self, train: Sequence[Example]) -> tuple[list[str], np.ndarray]:
        """The distinct words, and `[words, tags]`: how often each had each tag."""
        forms, form_ids = distinct_forms(texts_of(train))
        tag_ids = target_ids(train)
        known = tag_ids >= 0
        words, word_ids = distinct(map(forms.__getitem__, form_ids[known].tolist()))
        counts = np.zeros((len(words), len(self.labels.tags)))
        np.add.at(counts, (word_ids, tag_ids[known]), 1)
        return words, counts

    def keep_rows(self, words: Sequence[str], classes: Sequence[str]) -> list[int]:
        """Lists their digests, but for private words. Returns the rows kept, in the new order."""
        of_words = {digest(word): row for row, word in enumerate(words) if not is_private(word)}
        of_classes = numbered(map(digest, classes), len(words))
        self._name_rows(sorted(of_words), sorted(of_classes), hashed=True)
        return [of_words[key] for key in self._words] + [of_classes[key] for key in self._classes]

    def write(self, folder: Path) -> None:
        super().write(folder)
        names = {"words": list(self._words), "classes": list(self._classes)}
        write_json(folder / "rows.json", names | {"hashed": self._hashed}, indent=None)

    def read(self, folder: Path, version: int) -> None:
        super().read(folder, version)
        self._name_rows(**read_json(folder / "rows.json"))

    def _name_rows(self, words: list[str], classes: list[str], hashed: bool = False) -> None:
        self._words, self._classes = numbered(words), numbered(classes, len(words))
        self._hashed, self._key, self._rows = hashed, key_function(hashed), Memo(self._row)

    def _row(self, token: str) -> int:
        form = compose(token)
        if (row := self._words.get(self._key(form))) is not None:
            return row
        keys = map(self._key, reversed(self.classes_of(form)))
        return next(self._classes[key] for key in keys if key in self._classes)


def smoothed(counts: np.ndarray, prior: np.ndarray, weight: float) -> np.ndarray:
    """Each row's shares, as if `weight` more cases had been drawn from `prior`."""
    return (counts + weight * prior) / (counts.sum(-1, keepdims=True) + weight)
