"""Finding an encoder's files, on the Hugging Face hub or in a folder, and telling them apart."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from mltagger.core.errors import UserError, listing
from mltagger.encoders.architecture import Architecture
from mltagger.encoders.hub import CONFIG, FILES, TOKENIZER, WEIGHTS, snapshot
from mltagger.encoders.weights import Weights
from mltagger.system.files import cache_dir, read_json, write_text

_QUICK_TO_HASH = 20_000_000


@dataclass(frozen=True)
class Checkpoint:
    """
    Attributes:
        name: The hub's name for the encoder, or its folder's absolute path.
        commit: The hub's revision. None for a folder.
        sha256: Of the files, so that a copy of an encoder is known for the same one.
    """

    name: str
    commit: str | None
    sha256: str
    folder: Path
    architecture: Architecture

    @classmethod
    def find(cls, name: str, commit: str | None = None) -> Self:
        folder = Path(name).expanduser()
        if folder.is_dir():
            folder = folder.resolve()
            name, commit = str(folder), None
            if absent := [file for file in FILES if not (folder / file).is_file()]:
                raise UserError(
                    f"The encoder folder {folder} lacks {listing(absent)}. It needs "
                    f"{listing(FILES)}, as Hugging Face's save_pretrained writes them."
                )
        elif folder.is_absolute() or name.startswith(".") or name.count("/") > 1:
            raise UserError(f"There is no encoder folder {name}. Say where it is with --encoder.")
        else:
            folder = snapshot(name, commit, partial(_architecture, name))
            commit = folder.name
        architecture = _architecture(name, folder)
        digests = b"".join(bytes.fromhex(_sha256(folder / file)) for file in FILES)
        return cls(name, commit, hashlib.sha256(digests).hexdigest(), folder, architecture)

    @property
    def depth(self) -> int:
        return self.architecture.depth

    @property
    def width(self) -> int:
        return self.architecture.width

    @property
    def tokenizer(self) -> Path:
        return self.folder / TOKENIZER

    def weights(self, legacy: bool = False) -> Weights:
        architecture = self.architecture.legacy() if legacy else self.architecture
        return Weights(self.folder / WEIGHTS, architecture)

    def piece_embeddings(self) -> np.ndarray:
        """[pieces, width], read-only and in the file's own type of float."""
        return self.weights().pieces()


def _architecture(name: str, folder: Path) -> Architecture:
    config = None
    with suppress(ValueError):
        config = read_json(folder / CONFIG)
    if isinstance(config, dict):
        return Architecture.of(config, name)
    raise UserError(f"{folder / CONFIG} is not a Hugging Face model's config.")


def _sha256(path: Path) -> str:
    """A large file is read for this once at most."""
    # The hub's cache links to a large file under the name of its SHA-256.
    link = path.readlink().as_posix() if path.is_symlink() else ""
    if blob := re.fullmatch(r"\.\./\.\./blobs/([0-9a-f]{64})", link):
        return blob[1]
    status = path.stat()
    identity = path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    note = cache_dir() / "digests" / hashlib.sha256(repr(identity).encode()).hexdigest()
    with suppress(OSError):
        return note.read_text()
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if status.st_size > _QUICK_TO_HASH:
        with suppress(OSError):  # A read-only cache costs only time.
            write_text(note, digest)
    return digest
