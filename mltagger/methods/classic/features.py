"""From sentences to the rows of a linear model's weights."""

from collections.abc import Sequence
from itertools import count, islice, repeat
from pathlib import Path
from typing import Self

import numpy as np

from mltagger.core.forms import distinct, distinct_forms
from mltagger.core.text import Text
from mltagger.methods.classic.lexicon import Lexicon
from mltagger.methods.classic.spelling import VIEWS, plain
from mltagger.methods.classic.templates import REACH, Template
from mltagger.system.files import read_json, write_json

# A value's id. Real values come after these.
_UNSEEN, _BOUNDARY, _FIRST_ID = 0, 1, 2
_LEAST_COUNT = 2  # Of a combination of values. Those seen once are most of them, and add little.

Views = dict[str, tuple[list[str], np.ndarray]]


class Features:
    """Gives each token one row for each template. Row 0 stands for all that training did not see.

    Strings are handled once for each distinct word; neighbours and combinations are arithmetic.

    Attributes:
        values: What training saw of each view, in id order.
        combinations: The sorted keys of the combinations of values that have a row.
        size: The number of rows.
    """

    def __init__(
        self,
        templates: list[Template],
        lexicons: list[Lexicon],
        values: dict[str, list[str]],
        combinations: np.ndarray,
    ) -> None:
        self.templates, self.lexicons = templates, lexicons
        self.values, self.combinations = values, combinations
        self._ids = {view: dict(zip(seen, count(_FIRST_ID))) for view, seen in values.items()}
        self._radix = _FIRST_ID + max(map(len, values.values()))
        singles = [template for template in templates if len(template) == 1]
        sizes = np.cumsum([0, *(len(values[view]) + 1 for ((view, _),) in singles)])
        self._single_starts, self._combined_start = sizes[:-1, None], sizes[-1] + 1
        self._singles = self._places(singles, 1)[0]
        self._combined = self._places([t for t in templates if len(t) > 1], 3)
        self.size = int(self._combined_start) + len(combinations)

    @classmethod
    def learn(
        cls, texts: Sequence[Text], templates: list[Template], lexicons: list[Lexicon]
    ) -> Self:
        names = list(dict.fromkeys(view for template in templates for view, _ in template))
        views = _look(texts, names, lexicons)
        values = {name: list(dict.fromkeys(views[name][0])) for name in names}
        draft = cls(templates, lexicons, values, np.zeros(0, np.int64))
        keys, counts = np.unique(draft._keys(*draft._grid(texts, views)), return_counts=True)
        return cls(templates, lexicons, values, keys[counts >= _LEAST_COUNT])

    def rows(self, texts: Sequence[Text]) -> np.ndarray:
        """`[tokens, templates]`."""
        grid, places = self._grid(texts, _look(texts, list(self.values), self.lexicons))
        ids = grid.take(self._singles + places)
        parts = [(ids + self._single_starts) * (ids != _UNSEEN)]
        if len(self.combinations):
            keys = self._keys(grid, places)
            index = self.combinations.searchsorted(keys)
            known = self.combinations.take(index, mode="clip") == keys
            parts.append((index + self._combined_start) * known)
        return np.concatenate(parts).T.astype(np.int32, order="C")

    def write(self, folder: Path) -> None:
        lexicons = [lexicon.entries for lexicon in self.lexicons]
        stored = {"templates": self.templates, "lexicons": lexicons, "values": self.values}
        write_json(folder / "features.json", stored, indent=None)
        np.save(folder / "combinations.npy", self.combinations)

    @classmethod
    def read(cls, folder: Path) -> Self:
        stored = read_json(folder / "features.json")
        lexicons = list(map(Lexicon, stored["lexicons"]))
        combinations = np.load(folder / "combinations.npy")
        return cls(stored["templates"], lexicons, stored["values"], combinations)

    def _places(self, templates: list[Template], width: int) -> np.ndarray:
        """`[width, templates, 1]`: where in the grid each part lies, counting from its token."""
        names = list(self.values)
        places = [
            [offset * len(names) + names.index(view) for view, offset in t] for t in templates
        ]
        return np.array([(row * width)[:width] for row in places]).T[:, :, None]

    def _grid(self, texts: Sequence[Text], views: Views) -> tuple[np.ndarray, np.ndarray]:
        """The ids of each token's views, with boundaries round texts, and where tokens lie."""
        lengths = [len(text.tokens) for text in texts]
        lines = np.arange(sum(lengths)) + REACH * np.arange(1, len(lengths) + 1).repeat(lengths)
        grid = np.full((lines[-1] + REACH + 1, len(views)), _BOUNDARY, np.int32)
        for column, (name, (values, index)) in enumerate(views.items()):
            ids = np.fromiter(map(self._ids[name].get, values, repeat(_UNSEEN)), np.int32)
            grid[lines, column] = ids[index]
        return grid, lines * len(views)

    def _keys(self, grid: np.ndarray, places: np.ndarray) -> np.ndarray:
        """`[templates, tokens]`. With a vast vocabulary this wraps round, and is then a hash."""
        keys = np.arange(self._combined.shape[1], dtype=np.int64)[:, None]
        for part in self._combined:
            keys = keys * self._radix + grid.take(part + places)
        return keys


def _look(texts: Sequence[Text], names: list[str], lexicons: list[Lexicon]) -> Views:
    """For each view, some values and the index among them of each token's."""
    forms, form_ids = distinct_forms(texts)
    words = list(map(plain, forms))
    views = {}
    for name in names:
        if name in VIEWS:
            views[name] = VIEWS[name](forms, words), form_ids
        elif name.startswith("column"):
            column = int(name.removeprefix("column"))
            views[name] = distinct([row[column] for t in texts for row in t.features or ()])
        else:
            lexicon = lexicons[int(name.removeprefix("lexicon"))]
            running = map(words.__getitem__, form_ids.tolist())
            runs = (list(islice(running, len(text.tokens))) for text in texts)
            views[name] = distinct(mark for run in runs for mark in lexicon.match(run))
    return views
