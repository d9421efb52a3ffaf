"""Opening a data file of any format."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.formats.columns import read_columns, read_conllu
from mltagger.formats.detect import detect_format
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading
from mltagger.formats.records import read_jsonl, read_text
from mltagger.formats.settings import ReadSettings
from mltagger.formats.table import read_table

# Each reader returns what it understood of the layout, and the sentences.
_READERS: dict[str, Callable[[Lines, Reading], tuple[str, Iterator[Record]]]] = {
    "columns": read_columns,
    "conllu": read_conllu,
    "table": read_table,
    "jsonl": read_jsonl,
    "text": read_text,
}
_PLAIN_TEXT = "It is read as plain text; if it is not, name --input_format."


@dataclass
class DataFile:
    """An open file. `sentences` streams, once, and includes empty records."""

    name: str
    format: str
    layout: str
    records: Iterator[Record]
    typed: bool = False
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def has_columns(self) -> bool:
        return self.format in ("columns", "conllu")

    def __str__(self) -> str:
        return f"{self.name}: format {self.format} ({self.layout})"


def open_file(path: str | os.PathLike, reading: Reading) -> DataFile:
    """Opens `path`, or standard input for `-`."""
    lines = Lines(os.fspath(path), reading)
    return _source(lines, _format(lines, reading), reading)


def open_any_source(path: str | os.PathLike, settings: ReadSettings) -> tuple[DataFile, str | None]:
    """Opens a file as training would. Failing that, opens it as tagging would, and says why."""
    labelled, unlabelled = Reading(settings, labelled=True), Reading(settings)
    lines = Lines(os.fspath(path), labelled)
    with suppress(UserError):  # Labels may settle what is ambiguous without them.
        if _format(lines, unlabelled) == "text":
            return _source(lines, "text", unlabelled), _PLAIN_TEXT
    try:
        return _source(lines, _format(lines, labelled), labelled), None
    except UserError as error:
        return _source(lines, _format(lines, unlabelled), unlabelled), str(error)


def _format(lines: Lines, reading: Reading) -> str:
    format = reading.settings.input_format
    return detect_format(lines, reading) if format == "auto" else format


def _source(lines: Lines, format: str, reading: Reading) -> DataFile:
    return DataFile(lines.name, format, *_READERS[format](lines, reading), typed=lines.typed)
