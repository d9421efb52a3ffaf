"""A tagger that counts, and gives each word one row of a table."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np

from mltagger.methods.classic.chain_tagger import ChainTagger
from mltagger.core.forms import distinct, distinct_forms
from mltagger.core.text import Sentence
from mltagger.system.files import read_json, write_json


class TableTagger(ChainTagger):
    """`weights` has a row for each of `words`, and then for each of `classes` of unknown words."""

    words: dict[str, int]
    classes: dict[str, int]

    @abstractmethod
    def unknown_row(self, form: str) -> int: ...

    def name_rows(self, words: Sequence[str], classes: Sequence[str]) -> None:
        self.words = dict(zip(words, count()))
        self.classes = dict(zip(classes, count(len(words))))

    def emissions(self, sentences: Sequence[Sentence]) -> np.ndarray:
        forms, form_ids = distinct_forms(sentences)
        words = self.words
        rows = [words[form] if form in words else self.unknown_row(form) for form in forms]
        return self.weights.take(np.take(rows, form_ids), 0)

    def count_words(self, sentences: Sequence[Sentence]) -> tuple[list[str], np.ndarray]:
        """The distinct words, and `[words, tags]`: how often each had each tag."""
        forms, form_ids = distinct_forms(sentences)
        words, word_ids = distinct(forms)  # Two forms may compose to one word.
        counts = np.zeros((len(words), len(self.tagset.tags)))
        np.add.at(counts, (word_ids[form_ids], self.gold_ids(sentences)), 1)
        return words, counts

    def write(self, folder: Path) -> None:
        super().write(folder)
        names = {"words": list(self.words), "classes": list(self.classes)}
        write_json(folder / "rows.json", names, indent=None)

    def read(self, folder: Path) -> None:
        super().read(folder)
        self.name_rows(**read_json(folder / "rows.json"))


def smoothed(counts: np.ndarray, prior: np.ndarray, weight: float) -> np.ndarray:
    """Each row's shares, as if `weight` more cases had been drawn from `prior`."""
    return (counts + weight * prior) / (counts.sum(-1, keepdims=True) + weight)
