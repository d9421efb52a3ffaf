"""Writing files and folders whole or not at all."""

import json
import os
import re
import shutil
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from mltagger.core.errors import UserError

_OWNER, _CLAIMED = ".mltagger-lock", ".mltagger-staging"
_DRIVE = re.compile(r"(?:^|,)\s*[A-Za-z]$")


def cache_dir() -> Path:
    return Path(os.environ.get("MLTAGGER_CACHE") or platformdirs.user_cache_dir("mltagger"))


@contextmanager
def staging(beside: Path) -> Iterator[Path]:
    """Yields an unused path in a hidden folder next to `beside`, and then removes that folder."""
    from filelock import FileLock

    beside.parent.mkdir(parents=True, exist_ok=True)
    sweep(beside.parent)
    folder = beside.with_name(f".{beside.name[:100]}.{uuid.uuid4().hex[:8]}.partial")
    folder.mkdir()
    try:
        with FileLock(folder / _OWNER):
            (folder / _CLAIMED).touch()
            yield folder / beside.name
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def sweep(folder: Path) -> None:
    """Removes what killed processes had staged there. The system has let go of their locks."""
    from filelock import FileLock

    for claim in folder.glob(f".*.partial/{_CLAIMED}"):
        with suppress(OSError), FileLock(claim.with_name(_OWNER), timeout=0):
            shutil.rmtree(claim.parent)


def sync(path: Path) -> None:
    """Puts a file, or all of a folder's, on the disk, so that a crash cannot leave it empty."""
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("rb+") as handle:
            os.fsync(handle.fileno())


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yields a path for a new file or folder, which replaces `target` if all goes well."""
    target = target.resolve()
    with staging(target) as new:
        old = new.with_name(f"{new.name[:100]}.old")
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
    write_text(path, strict_json(content, indent=indent) + "\n")


def strict_json(content: Any, **options: Any) -> str:
    """JSON has no infinity and no NaN, so they become null."""
    try:
        return json.dumps(content, allow_nan=False, **options)
    except ValueError:
        loose = json.dumps(content, **options)
        return json.dumps(json.loads(loose, parse_constant=lambda _: None), **options)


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


def split_paths(value: str, separator: str) -> list[str]:
    """Splits at `separator`, except inside a path that exists, and after a drive's letter."""
    pieces, paths = value.split(separator), []
    while pieces:
        joins = (separator.join(pieces[:end]) for end in range(len(pieces), 0, -1))
        least = 1
        while separator == ":" and _ends_in_drive(pieces, least):
            least += 1
        shortest = separator.join(pieces[:least])
        path = next((p for p in joins if os.path.exists(p.strip())), shortest)  # noqa: PTH110
        pieces = pieces[path.count(separator) + 1 :]
        paths += [path.strip()] if path.strip() else []
    return paths


def _ends_in_drive(pieces: list[str], end: int) -> bool:
    rest = "".join(pieces[end : end + 1])
    return bool(_DRIVE.search(pieces[end - 1])) and rest.startswith(("\\", "/"))
