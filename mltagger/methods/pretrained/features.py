"""Each sentence's features: from the cache on disk, or else from the encoder."""

import functools
import hashlib
import json
import os
import re
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import tensorflow as tf

from mltagger.console import progress, say
from mltagger.training.batching import chunks
from mltagger.core.text import Sentence
from mltagger.core.errors import UserError
from mltagger.system.files import cache_dir
from mltagger.encoders.checkpoint import Source

if TYPE_CHECKING:
    from mltagger.encoders.encoder import Encoder

_VERSION = 1  # Raise it when the same encoder and words would give other features.
_SAVE_EVERY_TOKENS = 10_000
_WAIT_SECONDS = 600  # For another process that is writing.


class Features:
    """Only `store` writes to the cache, so tagging neither fills a disk nor leaves a trace."""

    def __init__(self, source: Source, groups: Sequence[Sequence[int]], bfloat16: bool) -> None:
        self.source, self.groups, self.size = source, groups, source.width * len(groups)
        self.dtype = "bfloat16" if bfloat16 and _has_fast_bfloat16() else "float32"
        recipe = json.dumps([_VERSION, source.sha256, groups, self.dtype])
        self.path = cache_dir() / "features" / f"{_digest(recipe).hex()[:16]}.sqlite"

    @functools.cached_property
    def _encoder(self) -> "Encoder":
        from mltagger.encoders.encoder import Encoder  # Slow, and a full cache needs none.

        return Encoder(self.source.folder, self.groups, self.dtype)

    def of(self, sentences: Sequence[Sentence]) -> np.ndarray:
        """Returns float16 [tokens, features], the sentences end to end."""
        keys = [_key(sentence) for sentence in sentences]
        found: dict[bytes, bytes] = {}
        if self.path.exists():
            with self._open() as cache:
                for key in set(keys):
                    found.update(cache.execute("SELECT * FROM features WHERE key = ?", [key]))
        new = {key: s for key, s in zip(keys, sentences, strict=True) if key not in found}
        found.update(self._encode(list(new.values())))
        rows = np.frombuffer(b"".join(found[key] for key in keys), np.float16)
        return rows.reshape(-1, self.size)

    def store(self, sentences: Sequence[Sentence]) -> None:
        """Encodes what the cache lacks, and saves as it goes."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._open() as cache:
            new = [
                sentence
                for key, sentence in {_key(s): s for s in sentences}.items()
                if not cache.execute("SELECT 1 FROM features WHERE key = ?", [key]).fetchone()
            ]
            if not new:
                return
            new.sort(key=lambda sentence: len(sentence.tokens))
            tokens = sum(len(sentence.tokens) for sentence in new)
            size = tokens * self.size * 2
            if size > shutil.disk_usage(self.path.parent).free:
                raise UserError(
                    f"The features need {size / 1e9:.1f} GB, which {self.path.parent} does not "
                    "have free. Make room, or set MLTAGGER_CACHE to a folder on another disk."
                )
            say(f"Encoding {tokens:,} words, once, into {self.path} ({size / 1e6:,.0f} MB).")
            with progress("Encoding", tokens) as advance:
                for chunk in chunks(new, _SAVE_EVERY_TOKENS):
                    rows = list(self._encode(chunk))
                    with cache:
                        cache.executemany("INSERT OR IGNORE INTO features VALUES (?, ?)", rows)
                    advance(sum(len(sentence.tokens) for sentence in chunk))

    def _encode(self, sentences: Sequence[Sentence]) -> Iterator[tuple[bytes, bytes]]:
        if sentences:
            for index, rows in self._encoder([sentence.tokens for sentence in sentences]):
                yield _key(sentences[index]), rows.tobytes()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS)) as cache:
                cache.execute("CREATE TABLE IF NOT EXISTS features (key BLOB PRIMARY KEY, rows)")
                yield cache
        except sqlite3.Error as error:
            raise UserError(
                f"The feature cache {self.path} cannot be used ({error}). It is safe to delete; "
                "or set MLTAGGER_CACHE to another folder."
            ) from error


def _key(sentence: Sentence) -> bytes:
    return _digest(json.dumps(sentence.tokens))


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _has_fast_bfloat16() -> bool:
    """Whether TensorFlow will use a CPU's bfloat16 instructions. Emulating them is slow."""
    cpu = Path("/proc/cpuinfo")
    if os.environ.get("TF_ENABLE_ONEDNN_OPTS", "1").lower() in ("0", "false") or not cpu.exists():
        return False
    has_instructions = re.search(r"\b(avx512|amx)_bf16\b", cpu.read_text())
    return bool(has_instructions) and not tf.config.list_physical_devices("GPU")
