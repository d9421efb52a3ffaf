"""Opening a data file of any format."""

import os
import pkgutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.formats import FORMATS
from mltagger.formats.detect import detect_format
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings

_PLAIN_TEXT = "It is read as plain text; if it is not, name --input_format."


@dataclass
class DataFile:
    """An open file. `records` streams once, empty ones too, and fills `left_out` as it goes."""

    name: str
    format: str
    layout: str
    records: Iterator[Record]
    typed: bool
    left_out: Counter[str]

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
    lines.keep()
    with suppress(UserError):  # Labels may settle what is ambiguous without them.
        if _format(lines, unlabelled) == "text":
            return _source(lines, "text", unlabelled), _PLAIN_TEXT
    try:
        return _source(lines, _format(lines, labelled), labelled), None
    except UserError as error:
        lines.left_out.clear()
        return _source(lines, _format(lines, unlabelled), unlabelled), str(error)


def _format(lines: Lines, reading: Reading) -> str:
    format = reading.settings.input_format
    return detect_format(lines, reading) if format == "auto" else format


def _source(lines: Lines, format: str, reading: Reading) -> DataFile:
    read = pkgutil.resolve_name(f"mltagger.formats.{FORMATS[format].reader}")
    layout, records = read(lines, reading)
    return DataFile(lines.name, format, layout, records, lines.typed, lines.left_out)
