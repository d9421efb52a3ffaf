"""Pretrained word vectors: parsed once, then read from a cache."""

import hashlib
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from mltagger.core.errors import UserError
from mltagger.methods.lstm.settings import LSTMSettings
from mltagger.methods.lstm.vector_files import check_size, read_vectors
from mltagger.methods.lstm.vocabulary import UNKNOWN_WORD, word_key
from mltagger.system.download import download
from mltagger.system.files import atomic, cache_dir, read_json, write_json
from mltagger.system.log import log, progress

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

    def of(self, words: Iterable[str]) -> np.ndarray:
        return self.matrix[[self.rows[word] for word in words]]


def check_vectors_exist(settings: LSTMSettings) -> None:
    name = settings.preload_vectors
    if name is None and settings.vocab_only_embedded:
        raise UserError("vocab_only_embedded needs word vectors. Name them with --preload_vectors.")
    if name and name not in NAMED and not Path(name).expanduser().is_file():
        raise UserError(
            f"preload_vectors: there is no file {name}. Name a file or {', '.join(NAMED)}, "
            "or train without vectors with --preload_vectors=''."
        )


def load_vectors(settings: LSTMSettings) -> Vectors | None:
    check_vectors_exist(settings)
    if not (name := settings.preload_vectors):
        return None
    path = Path(name).expanduser()
    if name in NAMED and not path.is_file():
        checksum, size = NAMED[name]
        check_size(name, size, settings.word_embedding_size)
        cure = (
            f"Get that file or GloVe's glove.6B.{size}d.txt, and name it with --preload_vectors; "
            "or train without vectors with --preload_vectors=''."
        )
        path = download(f"{BASE_URL}/{name}/{name}.gz", checksum, cure)
    words, matrix = _cached(path, settings)
    check_size(name, matrix.shape[1], settings.word_embedding_size)
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        rows.setdefault(word_key(word, settings), row)
    return Vectors(rows, matrix)


def _cached(path: Path, settings: LSTMSettings) -> tuple[list[str], np.ndarray]:
    status = path.stat()
    stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    folder = cache_dir() / "vectors" / hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
    try:
        index = read_json(folder / "words.json")
        if index["stamp"] == stamp:
            return index["words"], np.load(folder / "matrix.npy", mmap_mode="r")
    except OSError, ValueError, EOFError:
        pass
    log.info(f"Parsing {path}; later runs will read it from {folder}.")
    with progress(path.name, total=None):
        words, matrix = read_vectors(path, settings.word_embedding_size)
    with atomic(folder) as new:
        write_json(new / "words.json", {"stamp": stamp, "words": words}, indent=None)
        np.save(new / "matrix.npy", matrix)
    return words, matrix
