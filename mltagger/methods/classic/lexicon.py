"""Word lists, whose matches are features."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from typing import Self

from mltagger.core.errors import UserError
from mltagger.core.forms import compose
from mltagger.core.memo import Memo
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading
from mltagger.methods.classic.spelling import plain

_MOST_WORDS = 50


class Lexicon:
    """`entries` maps plain words, joined by spaces, to their classes."""

    def __init__(self, entries: dict[str, str]) -> None:
        self.entries, self._words = entries, Memo(lambda token: plain(compose(token)))
        self._beginnings = {
            entry[:end]
            for entry in entries
            if " " in entry
            for end, char in enumerate(entry)
            if char == " "
        }

    @classmethod
    def read(cls, path: str, reading: Reading) -> Self:
        """A word or phrase on each line. Its class may follow a tab or, in a CSV file, a comma."""
        lines = Lines(path, reading)
        classes = defaultdict(set)
        for number, line in enumerate(lines, 1):
            is_csv = lines.suffix == ".csv" and len(line) <= csv.field_size_limit()
            cells = next(csv.reader([line])) if is_csv else line.split("\t")
            entry, kind, *_ = *cells, "", ""
            if len(entry.split()) > _MOST_WORDS:
                raise UserError(
                    f"{lines.place(number)} has over {_MOST_WORDS} words. "
                    "A lexicon holds one word or phrase on each line."
                )
            # The data may have been split either way.
            for tokens in (entry.split(), reading.tokeniser(entry).tokens):
                if tokens:
                    classes[plain(compose(" ".join(tokens)))].add(kind.strip())
        return cls({entry: "|".join(sorted(kinds)) for entry, kinds in classes.items()})

    def match(self, tokens: Sequence[str]) -> list[str]:
        """Each token's place in the longest entry found from the left, and its classes."""
        words = list(map(self._words.__getitem__, tokens))
        marks: list[str] = []
        while (start := len(marks)) < len(words):
            phrase, found = words[start], [""]
            for end in range(start + 1, len(words) + 1):
                if (kind := self.entries.get(phrase)) is not None:
                    found = [f"B{kind}"] + [f"I{kind}"] * (end - start - 1)
                if end == len(words) or phrase not in self._beginnings:
                    break
                phrase += " " + words[end]
            marks += found
        return marks
