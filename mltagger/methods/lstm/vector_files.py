"""Reading a GloVe or word2vec file: its words, and a matrix with a row for each."""

import gzip
import importlib.util
import logging
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from mltagger.core.errors import UserError

# A word may hold any other white space, such as a no-break space.
_WORD_END = re.compile(rb"[ \t]")


def is_binary(path: Path) -> bool:
    return ".bin" in path.suffixes


def check_readable(path: Path) -> None:
    if is_binary(path) and not importlib.util.find_spec("gensim"):
        raise UserError(
            f"{path}: binary vectors need gensim, whose release 4.4 does not build on Python 3.14. "
            "Use the vectors' text form, or Python 3.13."
        )


def check_size(name: object, size: int, wanted: int) -> None:
    if size != wanted:
        raise UserError(
            f"{name} holds vectors of size {size}, but word_embedding_size is {wanted}. "
            f"Add --word_embedding_size={size}."
        )


def read_vectors(path: Path, size: int) -> tuple[list[str], np.ndarray]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            lines = ((number, line) for number, line in enumerate(file, 1) if not line.isspace())
            number, first = next(lines, (0, b""))
            first = first.removeprefix(b"\xef\xbb\xbf")
            cells = first.split()
            if len(cells) < 2:
                raise ValueError("it starts with neither a header nor a word and its numbers")
            has_header = len(cells) == 2 and all(map(bytes.isdigit, cells))
            check_size(path, int(cells[1]) if has_header else len(cells) - 1, size)
            rows = chain([] if has_header else [(number, first)], lines)
            words, matrix = _read_binary(path) if is_binary(path) else _read_text(rows, size, path)
    except UserError:
        raise
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise UserError(f"{path} is not a whole GloVe or word2vec file: {error}") from None
    for row in np.flatnonzero(~np.isfinite(matrix).all(axis=1))[:1]:
        raise UserError(f"{path}: the vector of {words[row]!r} holds NaN or infinity. Remove it.")
    return words, matrix


def _read_binary(path: Path) -> tuple[list[str], np.ndarray]:
    from gensim.models import KeyedVectors

    logging.getLogger("gensim").setLevel(logging.ERROR)
    vectors = KeyedVectors.load_word2vec_format(str(path), binary=True, unicode_errors="replace")
    return vectors.index_to_key[: len(vectors)], vectors.vectors


def _read_text(
    rows: Iterable[tuple[int, bytes]], size: int, path: Path
) -> tuple[list[str], np.ndarray]:
    """NumPy is several times faster at this than gensim, and installs on every Python."""
    words: list[str] = []
    line_number = 0

    def numbers() -> Iterator[bytes]:
        nonlocal line_number
        yield b"0 " * size  # NumPy holds every row to the width of the first.
        for number, line in rows:
            line_number = number
            word, *rest = _WORD_END.split(line.rstrip(), maxsplit=1)
            words.append(word.decode(errors="replace"))
            yield rest[0] if rest else b"none"

    try:
        return words, np.loadtxt(numbers(), np.float32, comments=None, ndmin=2)[1:]
    except ValueError:
        raise UserError(
            f"{path}, line {line_number} ({words[-1]!r:.40}) is not a word and {size} numbers. "
            "Mend it; or, if the file is binary, end its name in .bin."
        ) from None
