"""A tagger that counts, and gives each word one row of a table."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np

from mltagger.core.chain.targets import target_ids
from mltagger.core.example import Example, texts_of
from mltagger.core.forms import distinct, distinct_forms
from mltagger.core.text import Text
from mltagger.methods.classic.chain_model import ChainModel
from mltagger.methods.settings import ModelSettings
from mltagger.system.files import read_json, write_json


class TableModel(ChainModel[ModelSettings]):
    """`weights` has a row for each of `words`, and then for each of `classes` of unknown words."""

    words: dict[str, int]
    classes: dict[str, int]

    @abstractmethod
    def unknown_row(self, form: str) -> int: ...

    def name_rows(self, words: Sequence[str], classes: Sequence[str]) -> None:
        self.words = dict(zip(words, count()))
        self.classes = dict(zip(classes, count(len(words))))

    def emissions(self, texts: Sequence[Text]) -> np.ndarray:
        forms, form_ids = distinct_forms(texts)
        words = self.words
        rows = [words[form] if form in words else self.unknown_row(form) for form in forms]
        return self.weights.take(np.take(rows, form_ids), 0)

    def count_words(self, train: Sequence[Example]) -> tuple[list[str], np.ndarray]:
        """The distinct words, and `[words, tags]`: how often each had each tag."""
        forms, form_ids = distinct_forms(texts_of(train))
        tag_ids = target_ids(train)
        known = tag_ids >= 0
        words, word_ids = distinct(map(forms.__getitem__, form_ids[known].tolist()))
        counts = np.zeros((len(words), len(self.labels.tags)))
        np.add.at(counts, (word_ids, tag_ids[known]), 1)
        return words, counts

    def write(self, folder: Path) -> None:
        super().write(folder)
        names = {"words": list(self.words), "classes": list(self.classes)}
        write_json(folder / "rows.json", names, indent=None)

    def read(self, folder: Path, version: int) -> None:
        super().read(folder, version)
        self.name_rows(**read_json(folder / "rows.json"))


def smoothed(counts: np.ndarray, prior: np.ndarray, weight: float) -> np.ndarray:
    """Each row's shares, as if `weight` more cases had been drawn from `prior`."""
    return (counts + weight * prior) / (counts.sum(-1, keepdims=True) + weight)
