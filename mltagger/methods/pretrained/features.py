"""The features of training texts, encoded once and kept on disk."""

import hashlib
import json
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from mltagger.core.chunks import chunks
from mltagger.core.errors import UserError
from mltagger.core.text import Text
from mltagger.encoders.encoder import Encoder
from mltagger.system.log import log, progress
from mltagger.system.runtime import release_freed_memory

_SAVE_EVERY_TOKENS = 10_000
_WAIT_SECONDS = 600  # For another process that is writing.
_PAGE_BYTES = 1 << 16


class FeatureStore:
    """One file for each encoder and arithmetic, which several runs may share."""

    def __init__(self, folder: Path, encoder: Encoder) -> None:
        self.size, self.groups = encoder.size, len(encoder.groups)
        self.path = folder / f"{_digest(encoder.identity).hex()[:16]}.sqlite"

    def of(self, texts: Sequence[Text]) -> np.ndarray:
        """float16 [tokens, size] for texts that have been added, end to end."""
        query = "SELECT rows FROM features WHERE key = ?"
        with self._open() as store:
            rows = [store.execute(query, [_digest(t.tokens)]).fetchone()[0] for t in texts]
        return np.frombuffer(b"".join(rows), np.float16).reshape(-1, self.size)

    def holds(self, texts: Sequence[Text]) -> bool:
        return self.path.exists() and not self._lacking(texts)

    def add(self, texts: Sequence[Text], encoder: Encoder) -> None:
        """Encodes what the store lacks, and saves as it goes."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._open() as store:
            store.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
            store.execute("CREATE TABLE IF NOT EXISTS features (key BLOB PRIMARY KEY, rows)")
            new = self._lacking(texts)
            if not (tokens := sum(len(text.tokens) for text in new)):
                return
            self._check_room(tokens)
            log.info(f"Encoding {tokens:,} words.")
            with progress("Encoding", tokens) as advance:
                for chunk in chunks(sorted(new, key=lambda t: len(t.tokens)), _SAVE_EVERY_TOKENS):
                    words = [text.tokens for text in chunk]
                    ends = np.cumsum(list(map(len, words)))
                    rows = map(np.ndarray.tobytes, np.split(encoder(words), ends[:-1]))
                    with store:
                        pairs = zip(map(_digest, words), rows, strict=True)
                        store.executemany("INSERT OR IGNORE INTO features VALUES (?, ?)", pairs)
                    advance(int(ends[-1]))
                    release_freed_memory()

    def _lacking(self, texts: Sequence[Text]) -> list[Text]:
        distinct = {_digest(text.tokens): text for text in texts}
        query = "SELECT 1 FROM features WHERE key = ?"
        with self._open() as store:
            return [t for key, t in distinct.items() if not store.execute(query, [key]).fetchone()]

    def _check_room(self, tokens: int) -> None:
        if (size := tokens * self.size * 2) > shutil.disk_usage(self.path.parent).free:
            raise UserError(
                f"The encoded texts need {size / 1e9:.1f} GB, which {self.path.parent} does not "
                "have free. Make room, or name a folder on another disk with --feature_cache."
            )

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS)) as store:
                yield store
        except sqlite3.Error as error:
            raise UserError(
                f"The encoded texts in {self.path} cannot be used ({error}). It is safe to delete."
            ) from error


def _digest(content: object) -> bytes:
    return hashlib.sha256(json.dumps(content).encode()).digest()
