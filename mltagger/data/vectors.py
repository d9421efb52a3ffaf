"""Pretrained word vectors: parsed once by gensim, then read from a cache."""

import hashlib
import importlib.util
import logging
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from mltagger.console import progress, say
from mltagger.data.vocabulary import UNKNOWN_WORD, word_key
from mltagger.download import download
from mltagger.errors import UserError
from mltagger.files import atomic, cache_dir, read_json, write_json
from mltagger.settings import Settings

# gensim's own downloader imports code that it downloads, so only its address is used.
BASE_URL = "https://github.com/RaRe-Technologies/gensim-data/releases/download"
NAMED = {"glove-wiki-gigaword-300": ("md5:29e9329ac2241937d55b852e8284e89b", 300)}


@dataclass
class Vectors:
    """`rows` maps each word, normalised like a token, to the first row of `matrix` that has it."""

    rows: dict[str, int]
    matrix: np.ndarray

    def frequent(self, most: int, excluded: Container[str]) -> list[str]:
        """Vector files list their words by falling frequency."""
        return list(islice((w for w in self.rows if w not in excluded and w != UNKNOWN_WORD), most))

    def of(self, words: list[str]) -> np.ndarray:
        return self.matrix[[self.rows[word] for word in words]]


def check_vectors_exist(settings: Settings) -> None:
    name = settings.preload_vectors
    if name is None and settings.vocab_only_embedded:
        raise UserError("vocab_only_embedded needs word vectors. Name them with --preload_vectors.")
    if name and name not in NAMED and not Path(name).expanduser().is_file():
        raise UserError(
            f"preload_vectors: there is no file {name}. Name a file or {', '.join(NAMED)}, "
            "or train without vectors with --preload_vectors=''."
        )
    if name and not importlib.util.find_spec("gensim"):
        raise UserError(
            "Word vectors need gensim, whose release 4.4 does not build on Python 3.14. Use Python "
            "3.13, install a later gensim, or train without vectors with --preload_vectors=''."
        )


def load_vectors(name: str, settings: Settings) -> Vectors:
    path = Path(name).expanduser()
    if name in NAMED and not path.is_file():
        checksum, size = NAMED[name]
        _check_size(name, size, settings)
        cure = (
            f"Get that file or GloVe's glove.6B.{size}d.txt, and name it with --preload_vectors; "
            "or train without vectors with --preload_vectors=''."
        )
        path = download(f"{BASE_URL}/{name}/{name}.gz", checksum, cure)
    words, matrix = _cached(path, settings)
    _check_size(name, matrix.shape[1], settings)
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        rows.setdefault(word_key(word, settings), row)
    return Vectors(rows, matrix)


def _check_size(name: object, size: int, settings: Settings) -> None:
    if size != settings.word_embedding_size:
        raise UserError(
            f"{name} holds vectors of size {size}, but word_embedding_size is "
            f"{settings.word_embedding_size}. Add --word_embedding_size={size}."
        )


def _cached(path: Path, settings: Settings) -> tuple[list[str], np.ndarray]:
    status = path.stat()
    stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    folder = cache_dir() / "vectors" / hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    try:
        index = read_json(folder / "words.json")
        if index["stamp"] == stamp:
            return index["words"], np.load(folder / "matrix.npy", mmap_mode="r")
    except (OSError, ValueError, EOFError):
        pass
    say(f"Parsing {path}; later runs will read it from {folder}.")
    with progress(path.name, total=None):
        words, matrix = _parse(path, settings)
    with atomic(folder) as new:
        write_json(new / "words.json", {"stamp": stamp, "words": words}, indent=None)
        np.save(new / "matrix.npy", matrix)
    return words, matrix


def _parse(path: Path, settings: Settings) -> tuple[list[str], np.ndarray]:
    from gensim import utils
    from gensim.models import KeyedVectors

    logging.getLogger("gensim").setLevel(logging.ERROR)
    binary = ".bin" in path.suffixes
    try:
        with utils.open(str(path), "rb") as file:
            first = file.readline().removeprefix(b"\xef\xbb\xbf").split()
            has_header = len(first) == 2 and all(map(bytes.isdigit, first))
            size = int(first[1]) if has_header else len(first) - 1
            _check_size(path, size, settings)
            rows = None if binary else _count_rows(file, size, path) + (not has_header)
        vectors = KeyedVectors.load_word2vec_format(
            str(path), binary=binary, no_header=not has_header, limit=rows, unicode_errors="replace"
        )
    except UserError:
        raise
    except (OSError, EOFError, ValueError) as error:
        raise UserError(f"{path} is not a whole GloVe or word2vec file: {error}") from None
    words = [word.removeprefix("\ufeff") or word for word in vectors.index_to_key[: len(vectors)]]
    for row in np.flatnonzero(~np.isfinite(vectors.vectors).all(axis=1))[:1]:
        raise UserError(f"{path}: the vector of {words[row]!r} holds NaN or infinity. Remove it.")
    return words, vectors.vectors


def _count_rows(rest: Iterable[bytes], size: int, path: Path) -> int:
    """Checks the lines after the first, since gensim names no line and pads out a short one."""
    rows = 0
    for number, line in enumerate(rest, 2):
        if line.isspace():
            continue
        word, _, numbers = line.rstrip().partition(b" ")
        if number > rows + 2:
            raise UserError(f"{path}, line {number - 1} is blank. Remove it.")
        if numbers.count(b" ") != size - 1 or numbers.translate(None, b"0123456789+-.eE "):
            raise UserError(
                f"{path}, line {number} ({word.decode(errors='replace')!r:.40}) is not a word and "
                f"{size} numbers, parted by spaces. Mend it; or, if the file is binary, "
                "end its name in .bin."
            )
        rows += 1
    return rows
