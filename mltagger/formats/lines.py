"""The lines of a file or of standard input, with a look at the first few hundred."""

import functools
import io
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, tee
from pathlib import Path
from typing import BinaryIO, TextIO

from mltagger.core.errors import UserError
from mltagger.core.text import MAX_CHARACTERS
from mltagger.formats.reading import Reading, check_size
from mltagger.system.log import log

_HEAD_LINES = 400
_HEAD_CHARACTERS = 2 * MAX_CHARACTERS
_LONGEST_LINE = 8 * MAX_CHARACTERS  # Room for JSON's escapes and for other fields.
_NOT_TEXT = {
    (".numbers",): "a Numbers document. Export it for Excel",
    (".gz", ".bz2", ".xz", ".zst", ".zip"): "compressed. Unpack it",
    (".arrow", ".feather"): "an Arrow table. Save it as Parquet",
    (".doc", ".docx", ".odt", ".pdf", ".rtf"): "a formatted document. Save it as plain text",
}
_ARRAY = re.compile(r"\s*\[\s*\{")
_UNDECODED = re.compile("[\udc80-\udcff]")


class Lines:
    """Iterates once over lines, their ends kept. `head` holds the first of them.

    Attributes:
        typed: Whether someone types the lines at a terminal, and waits for an answer to each.
        left_out: Counts, by its cause, whatever the reader passes over.
    """

    def __init__(self, path: str, reading: Reading) -> None:
        self.name = "Standard input" if path == "-" else path
        self.path, self.left_out = path, Counter[str]()
        self.suffix = Path(path).suffix.lower()
        for suffixes, trouble in _NOT_TEXT.items():
            if self.suffix in suffixes:
                raise UserError(f"{path} is {trouble}, and give that file.")
        self.typed = path == "-" and sys.stdin.isatty()
        if self.typed:
            log.info("Type a text and press Enter. Ctrl-D ends.")
        self._rest, self._kept = self._read(path, reading), False

    @functools.cached_property
    def head(self) -> list[str]:
        head, size = [], 0
        for line in self._rest:
            head.append(line)
            size += len(line)
            if self.typed or len(head) >= _HEAD_LINES or size >= _HEAD_CHARACTERS:
                break
        return head

    def binary(self) -> BinaryIO:
        """The whole file instead, for a format that is not text."""
        if self.path == "-":
            return io.BytesIO(sys.stdin.buffer.read())
        try:
            return Path(self.path).open("rb")
        except OSError as error:
            raise _unreadable(self.path, error) from None

    def keep(self) -> None:
        """Holds the lines in memory once they are read, so that they can be read again."""
        self._kept = True

    def __iter__(self) -> Iterator[str]:
        head = self.head
        if self._kept:
            self._rest, rest = tee(self._rest)
            return chain(head, rest)
        return chain(head, self._rest)

    def place(self, number: int) -> str:
        return f"{self.name}, line {number}"

    def _read(self, path: str, reading: Reading) -> Iterator[str]:
        number, is_array = 0, False
        cure = (
            f"is not {reading.settings.encoding} text. Save it as UTF-8 text, "
            "or name its encoding, as in --encoding=cp1252 or --encoding=utf-16."
        )
        try:
            with _open(path, reading.codec) as handle:
                for line in iter(functools.partial(handle.readline, _LONGEST_LINE), ""):
                    number += 1
                    # A JSON array may have all its records on one line.
                    if len(line) == _LONGEST_LINE and not (
                        is_array := is_array or bool(_ARRAY.match(line))
                    ):
                        check_size(self.place(number), characters=len(line))
                    if not line.isascii() and _UNDECODED.search(line):
                        raise UserError(f"{self.place(number)} {cure}")
                    if "\0" in line:
                        raise UserError(f"{self.place(number)} holds a null byte, so it {cure}")
                    yield line
        except UnicodeError:
            raise UserError(f"{self.name} {cure}") from None
        except OSError as error:
            raise _unreadable(path, error) from None


def _unreadable(path: str, error: OSError) -> UserError:
    return UserError(f"Cannot read {path}: {error.strerror}.")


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
