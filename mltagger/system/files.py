"""Writing files and folders whole or not at all."""

import json
import os
import shutil
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from mltagger.core.errors import UserError


def cache_dir() -> Path:
    return Path(os.environ.get("MLTAGGER_CACHE") or platformdirs.user_cache_dir("mltagger"))


@contextmanager
def staging(beside: Path) -> Iterator[Path]:
    """Yields a hidden, unused path next to `beside`, and removes whatever is left there."""
    beside.parent.mkdir(parents=True, exist_ok=True)
    path = beside.with_name(f".{beside.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield path
    finally:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Puts a file, or all of a folder's, on the disk, so that a crash cannot leave it empty."""
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("rb+") as handle:
            os.fsync(handle.fileno())


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yields a path for a new file or folder, which replaces `target` if all goes well."""
    target = target.resolve()
    with staging(target) as new, staging(target) as old:
        yield new
        sync(new)
        if new.is_dir() and target.exists():
            target.rename(old)  # A folder cannot be renamed over something else.
        try:
            new.replace(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)


def numbered_folders(parent: Path) -> list[Path]:
    """The folders `parent/1`, `parent/2`, ..., in rising order."""
    found = (path for path in parent.glob("*") if path.name.isdecimal() and path.is_dir())
    return sorted(found, key=lambda path: int(path.name))


def next_number(parent: Path) -> int:
    return (
        max((int(path.name) for path in parent.glob("*") if path.name.isdecimal()), default=0) + 1
    )


def write_text(path: Path, text: str) -> None:
    with atomic(path) as new:
        new.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: Any, indent: int | None = 2) -> None:
    write_text(path, json.dumps(content, indent=indent) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


@contextmanager
def reading_stored(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong in reading something that we wrote into one message."""
    try:
        yield
    except UserError:
        raise
    except (OSError, EOFError, LookupError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise UserError(
            f"{path} is damaged or incomplete ({type(error).__name__}: {str(error)[:200]}). "
            "Copy it again, or train it again."
        ) from error
