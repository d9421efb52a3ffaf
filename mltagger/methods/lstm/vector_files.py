"""Reading a GloVe, word2vec or fastText file: its words, and a matrix with a row for each."""

import gzip
import re
import struct
import zlib
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from itertools import chain, takewhile
from pathlib import Path

import numpy as np

from mltagger.core.errors import UserError

type Table = tuple[list[str], np.ndarray]

# A word may hold any other white space, such as a no-break space.
_WORD_END = re.compile(rb"[ \t]")
_NUMBER = re.compile(rb"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_FASTTEXT = struct.pack("<i", 793712314)  # How its models start.
_BLOCK = 1 << 20


def check_size(name: object, size: int, wanted: int) -> None:
    if size != wanted:
        raise UserError(
            f"{name} holds vectors of size {size}, but word_embedding_size is {wanted}. "
            f"Add --word_embedding_size={size}."
        )


def read_vectors(path: Path, size: int) -> Table:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            is_fasttext = file.peek(4).startswith(_FASTTEXT)
            words, matrix = _read_fasttext(path) if is_fasttext else _read_rows(file, size, path)
    except UserError:
        raise
    except (OSError, EOFError, ValueError, AssertionError, struct.error, zlib.error) as error:
        raise UserError(f"{path} is not a whole file of word vectors: {error}") from None
    check_size(path, matrix.shape[1], size)
    for row in np.flatnonzero(~np.isfinite(matrix).all(axis=1))[:1]:
        raise UserError(f"{path}: the vector of {words[row]!r} holds NaN or infinity. Remove it.")
    return words, matrix


def _read_fasttext(path: Path) -> Table:
    try:
        from gensim.models.fasttext import load_facebook_vectors
    except ImportError:
        raise UserError(
            f"{path} is a fastText model, which needs the extra `gensim`, and gensim 4.4 has no "
            "build for Python 3.14. Name the .vec file that fastText writes beside it."
        ) from None
    vectors = load_facebook_vectors(str(path))
    return vectors.index_to_key, vectors.vectors


def _read_rows(file: BufferedIOBase, size: int, path: Path) -> Table:
    lines = ((number, line) for number, line in enumerate(file, 1) if not line.isspace())
    number, first = next(lines, (0, b""))
    first = first.removeprefix(b"\xef\xbb\xbf")
    cells = first.split()
    if len(cells) < 2:
        raise ValueError("it starts with neither a header nor a word and its numbers")
    if len(cells) > 2 or not all(map(bytes.isdigit, cells)):
        check_size(path, len(_split(first, size)[1].split()), size)
        return _read_text(chain([(number, first)], lines), size, path)
    promised = int(cells[0])
    check_size(path, int(cells[1]), size)
    is_binary = ".bin" in path.suffixes
    words, matrix = _read_binary(file, size) if is_binary else _read_text(lines, size, path)
    if len(words) < promised:
        raise ValueError(f"its header promises {promised:,} words, and it holds {len(words):,}")
    return words, matrix


def _read_binary(file: BufferedIOBase, size: int) -> Table:
    """Each row is a word, a space and `size` float32s. Some writers add a line break."""
    row = re.compile(rb"\n*([^ ]*) (.{%d})" % (4 * size), re.DOTALL)
    words, numbers, rest = [], bytearray(), b""
    while len(rest) < _BLOCK and (block := file.read(_BLOCK)):
        rest, end = rest + block, 0
        while match := row.match(rest, end):
            words.append(match[1].decode(errors="replace"))
            numbers += match[2]
            end = match.end()
        rest = rest[end:]
    return words, np.frombuffer(numbers, "<f4").reshape(-1, size)


def _read_text(rows: Iterable[tuple[int, bytes]], size: int, path: Path) -> Table:
    words: list[str] = []
    line_number = 0

    def numbers() -> Iterator[bytes]:
        nonlocal line_number
        yield b"0 " * size  # NumPy holds every row to the width of the first.
        for number, line in rows:
            line_number = number
            word, rest = _split(line, size)
            words.append(word.decode(errors="replace"))
            yield rest or b"none"

    try:
        return words, np.loadtxt(numbers(), np.float32, comments=None, ndmin=2)[1:]
    except ValueError:
        raise UserError(
            f"{path}, line {line_number} ({words[-1]!r:.40}) is not a word and {size} numbers. "
            "Mend it; or, if the file is binary, end its name in .bin."
        ) from None


def _split(line: bytes, size: int) -> tuple[bytes, bytes]:
    """A line's word and its numbers. The word may hold spaces, as `new york` and `route 66` do."""
    line = line.rstrip()
    if line.count(b" ") + line.count(b"\t") <= size:
        word, *rest = _WORD_END.split(line, maxsplit=1)
        return word, b"".join(rest)
    cells = line.split()
    numbers = list(takewhile(_NUMBER.fullmatch, cells[:0:-1]))[::-1]
    if all(map(bytes.isdigit, numbers[:-size])) and any(b"." in x for x in numbers[-size:]):
        numbers = numbers[-size:]  # Whole numbers before fractions belong to the word.
    return b" ".join(cells[: len(cells) - len(numbers)]), b" ".join(numbers)
