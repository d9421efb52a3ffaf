"""From texts to the rows of a linear model's weights."""

import struct
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Self

import numpy as np

from mltagger.core.memo import Memo
from mltagger.core.privacy import is_private
from mltagger.core.text import Text
from mltagger.methods.classic.lexicon import Lexicon
from mltagger.methods.classic.lookup import key_function, listed, numbered
from mltagger.methods.classic.spelling import VIEWS, spell
from mltagger.methods.classic.templates import REACH, Template
from mltagger.system.files import read_json, write_json

# A value's id. Real values come after these.
_UNSEEN, _BOUNDARY, _FIRST_ID = 0, 1, 2
_LEAST_COUNT = 2  # Of a combination of values. Those seen once are most of them, and add little.


class Features:
    """Gives each token one row for each template. Row 0 stands for all that training did not see.

    Strings are handled once for each distinct word; neighbours and combinations are arithmetic
    on a grid, which has a line for each token and a column for each view of it.

    Attributes:
        values: What training saw of each view, in id order; as digests if `hashed`.
        combinations: The sorted keys of the combinations of values that have a row.
        size: The number of rows.
    """

    def __init__(
        self,
        templates: list[Template],
        lexicons: list[Lexicon],
        values: dict[str, list[str]],
        combinations: np.ndarray,
        hashed: bool = True,
    ) -> None:
        self.templates, self.lexicons, self.hashed = templates, lexicons, hashed
        self.values, self.combinations = values, combinations
        self._others = _other_views(templates)
        self._names = [*VIEWS, *self._others]
        self._ids = [numbered(values[name], _FIRST_ID) for name in self._names]
        self._key, self._lines = key_function(hashed), Memo(self._line)
        self._pack = struct.Struct(f"{len(VIEWS)}i{4 * len(self._others)}x").pack
        self._margin = np.full((REACH, len(self._names)), _BOUNDARY, np.int32).tobytes()

        singles = [template for template in templates if len(template) == 1]
        sizes = np.cumsum([0, *(len(values[view]) + 1 for ((view, _),) in singles)])
        self._single_starts, self._combined_start = sizes[:-1, None], sizes[-1] + 1
        self._singles = self._places(singles, 1)[0]
        self._combined = self._places([t for t in templates if len(t) > 1], 3)
        # A key's digits are its template and three ids. With a vast vocabulary it wraps round,
        # and is then a hash.
        powers = np.int64(_FIRST_ID + max(map(len, values.values()))) ** np.arange(4)
        self._first_keys = np.arange(self._combined.shape[1])[:, None] * powers[3]
        self._powers = powers[2::-1, None, None]
        self.size = int(self._combined_start) + len(combinations)

    @classmethod
    def learn(
        cls, texts: Sequence[Text], templates: list[Template], lexicons: list[Lexicon]
    ) -> Self:
        tokens = set(chain.from_iterable(text.tokens for text in texts))
        seen = dict(zip(VIEWS, map(set, zip(*map(spell, tokens), strict=True)), strict=True))
        seen |= {view: set(_look(view, texts, lexicons)) for view in _other_views(templates)}
        values = {
            view: listed(value for value in found if _may_keep(view, value))
            for view, found in seen.items()
        }
        draft = cls(templates, lexicons, values, np.zeros(0, np.int64))
        grid, places = draft._grid(texts)
        combinations = []
        for template, first in enumerate(draft._first_keys):
            ids = grid.take(draft._combined[:, template, None] + places)
            keys = (first + (ids * draft._powers).sum(0))[(ids != _UNSEEN).all(0)]
            keys, counts = np.unique(keys, return_counts=True)
            combinations.append(keys[counts >= _LEAST_COUNT])
        return cls(templates, lexicons, values, np.sort(np.concatenate(combinations)))

    def rows(self, texts: Sequence[Text]) -> np.ndarray:
        """`[templates, tokens]`."""
        grid, places = self._grid(texts)
        ids = grid.take(self._singles + places)
        parts = [(ids + self._single_starts) * (ids != _UNSEEN)]
        if len(self.combinations):
            keys = self._first_keys + (grid.take(self._combined + places) * self._powers).sum(0)
            index = self.combinations.searchsorted(keys)
            known = self.combinations.take(index, mode="clip") == keys
            parts.append((index + self._combined_start) * known)
        return np.concatenate(parts)

    def write(self, folder: Path) -> None:
        lexicons = [lexicon.entries for lexicon in self.lexicons]
        stored = {"templates": self.templates, "lexicons": lexicons, "values": self.values}
        write_json(folder / "features.json", stored | {"hashed": self.hashed}, indent=None)
        np.save(folder / "combinations.npy", self.combinations)

    @classmethod
    def read(cls, folder: Path) -> Self:
        stored = read_json(folder / "features.json")
        lexicons, hashed = list(map(Lexicon, stored["lexicons"])), stored.get("hashed", False)
        combinations = np.load(folder / "combinations.npy")
        return cls(stored["templates"], lexicons, stored["values"], combinations, hashed)

    def _places(self, templates: list[Template], width: int) -> np.ndarray:
        """`[width, templates, 1]`: where in the grid each part lies, counting from its token."""
        names = self._names
        places = [
            [offset * len(names) + names.index(view) for view, offset in t] for t in templates
        ]
        return np.array([(row * width)[:width] for row in places]).T.copy()[:, :, None]

    def _line(self, token: str) -> bytes:
        """The token's line of the grid, with the columns that its spelling decides filled in."""
        return self._pack(*map(dict.get, self._ids, map(self._key, spell(token)), repeat(_UNSEEN)))

    def _grid(self, texts: Sequence[Text]) -> tuple[np.ndarray, np.ndarray]:
        """The flat grid, with boundaries round each text, and where each token's line starts."""
        line, width = self._lines.__getitem__, len(self._names)
        blocks = [b"".join(map(line, text.tokens)) for text in texts]
        grid = np.frombuffer(bytearray(self._margin).join([b"", *blocks, b""]), np.int32)
        places = (grid[::width] != _BOUNDARY).nonzero()[0] * width
        for column, view in enumerate(self._others, len(VIEWS)):
            keys = map(self._key, _look(view, texts, self.lexicons))
            grid[places + column] = list(map(self._ids[column].get, keys, repeat(_UNSEEN)))
        return grid, places


def _other_views(templates: list[Template]) -> list[str]:
    """Those of feature columns and lexicons."""
    return sorted({view for template in templates for view, _ in template} - set(VIEWS))


def _look(view: str, texts: Sequence[Text], lexicons: list[Lexicon]) -> Iterator[str]:
    """Each token's value in a feature column or a lexicon."""
    if view.startswith("column"):
        column = int(view.removeprefix("column"))
        return iter([row[column] for text in texts for row in text.features or ()])
    lexicon = lexicons[int(view.removeprefix("lexicon"))]
    return chain.from_iterable(lexicon.match(text.tokens) for text in texts)


def _may_keep(view: str, value: str) -> bool:
    """What is private is not even hashed, since a digest can be tested against guesses."""
    if view in ("word", "head", "tail"):  # Their digits are all 0, and so give nothing away.
        return not is_private(value.replace("0", "o"))
    return not ((view == "form" or view.startswith("column")) and is_private(value))
