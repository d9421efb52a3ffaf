"""The lines of a file or of standard input, with a look at the first few hundred."""

import functools
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TextIO

from mltagger.core.errors import UserError
from mltagger.core.text import MAX_CHARACTERS
from mltagger.formats.reading import Reading, check_size
from mltagger.system.log import log

_HEAD_LINES = 400
_HEAD_CHARACTERS = 2 * MAX_CHARACTERS
_LONGEST_LINE = 8 * MAX_CHARACTERS  # Room for JSON's escapes and for other fields.
_NOT_TEXT = {
    (".xlsx", ".xlsm", ".xls", ".ods", ".numbers"): "a spreadsheet. Save it as CSV (UTF-8)",
    (".gz", ".bz2", ".xz", ".zst", ".zip"): "compressed. Unpack it",
    (".parquet", ".arrow", ".feather"): "a binary table. Save it as CSV or JSON Lines",
    (".doc", ".docx", ".odt", ".pdf", ".rtf"): "a formatted document. Save it as plain text",
}
_UNDECODED = re.compile("[\udc80-\udcff]")


class Lines:
    """Iterates once over lines, their ends kept. `head` holds the first of them.

    Attributes:
        typed: Whether someone types the lines at a terminal, and waits for an answer to each.
    """

    def __init__(self, path: str, reading: Reading) -> None:
        self.name = "Standard input" if path == "-" else path
        self.suffix = Path(path).suffix.lower()
        for suffixes, trouble in _NOT_TEXT.items():
            if self.suffix in suffixes:
                raise UserError(f"{path} is {trouble}, and give that file.")
        self.typed = path == "-" and sys.stdin.isatty()
        if self.typed:
            log.info("Type a text and press Enter. Ctrl-D ends.")
        self._rest = self._read(path, reading)
        self.head: list[str] = []
        size = 0
        for line in self._rest:
            self.head.append(line)
            size += len(line)
            if self.typed or len(self.head) >= _HEAD_LINES or size >= _HEAD_CHARACTERS:
                break

    def __iter__(self) -> Iterator[str]:
        return chain(self.head, self._rest)

    def place(self, number: int) -> str:
        return f"{self.name}, line {number}"

    def _read(self, path: str, reading: Reading) -> Iterator[str]:
        number = 0
        cure = (
            f"is not {reading.settings.encoding} text. Save it as UTF-8 text, "
            "or name its encoding, as in --encoding=cp1252 or --encoding=utf-16."
        )
        try:
            with _open(path, reading.codec) as handle:
                for line in iter(functools.partial(handle.readline, _LONGEST_LINE), ""):
                    number += 1
                    if len(line) == _LONGEST_LINE:
                        check_size(self.place(number), characters=len(line))
                    if not line.isascii() and _UNDECODED.search(line):
                        raise UserError(f"{self.place(number)} {cure}")
                    if "\0" in line:
                        raise UserError(f"{self.place(number)} holds a null byte, so it {cure}")
                    yield line
        except UnicodeError:
            raise UserError(f"{self.name} {cure}") from None
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None


@contextmanager
def _open(path: str, codec: str) -> Iterator[TextIO]:
    errors = "surrogateescape"  # Marks bad bytes, so that the message can name their line.
    if path != "-":
        with Path(path).open(encoding=codec, errors=errors, newline="") as handle:
            yield handle
        return
    handle = io.TextIOWrapper(sys.stdin.buffer, codec, errors, newline="")
    try:
        yield handle
    finally:
        if not handle.closed:
            handle.detach()  # Standard input is not ours to close.
