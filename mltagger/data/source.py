"""Opening a data file of any format."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mltagger.data.columns import read_columns, read_conllu
from mltagger.data.detect import detect_format
from mltagger.data.lines import Lines
from mltagger.data.reading import Reading
from mltagger.data.records import read_jsonl, read_text
from mltagger.data.sentence import Sentence
from mltagger.data.table import read_table

# Each reader returns what it understood of the layout, and the sentences.
_READERS: dict[str, Callable[[Lines, Reading], tuple[str, Iterator[Sentence]]]] = {
    "columns": read_columns,
    "conllu": read_conllu,
    "table": read_table,
    "jsonl": read_jsonl,
    "text": read_text,
}


@dataclass
class Source:
    """An open file. `sentences` streams, once, and includes empty records."""

    name: str
    format: str
    layout: str
    sentences: Iterator[Sentence]
    typed: bool = False

    @property
    def has_columns(self) -> bool:
        return self.format in ("columns", "conllu")

    def __str__(self) -> str:
        return f"{self.name}: format {self.format} ({self.layout})"


def open_source(path: str | os.PathLike, reading: Reading) -> Source:
    """Opens `path`, or standard input for `-`."""
    lines = Lines(os.fspath(path), reading)
    format = reading.settings.input_format
    if format == "auto":
        format = detect_format(lines, reading)
    return Source(lines.name, format, *_READERS[format](lines, reading), typed=lines.typed)
