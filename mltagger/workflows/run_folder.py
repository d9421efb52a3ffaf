"""A run's folder: choosing it, holding it, and finding it again."""

import hashlib
import json
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mltagger.core.errors import UserError
from mltagger.core.example import Dataset
from mltagger.core.labels import Labels
from mltagger.system.files import (
    next_number,
    numbered_folders,
    read_json,
    sweep,
    write_json,
    write_text,
)
from mltagger.training.cluster import is_chief
from mltagger.training.run import Run, is_finished
from mltagger.workflows.config_file import format_config

RUNS = Path("runs")
_IDENTITY, _DATA = "run.json", "the data"
_LOCK = ".lock"
# These may differ when a run is resumed: they change nothing that was already learned.
_FREE_SETTINGS = ("epochs", "output_dir", "worker_timeout", "feature_cache")


def check_output_dir(output_dir: str | Path | None, resume: bool) -> None:
    if output_dir is None or not is_chief():
        return
    folder = Path(output_dir).expanduser()
    if folder.exists() and not folder.is_dir():
        raise UserError(f"output_dir {folder} is a file. Name a folder.")
    sweep(folder)
    if any(path.name != _LOCK for path in folder.glob("*")):
        if not _is_ours(folder):
            raise UserError(
                f"output_dir {folder} is not empty, and is no run. Name another folder."
            )
        if not resume:
            raise UserError(
                f"output_dir {folder} is not empty. Add --resume to go on with that run, or name "
                "another folder."
            )


@contextmanager
def open_run(
    name: str, settings: Mapping[str, Any], data: Dataset, labels: Labels, resume: bool
) -> Iterator[Run]:
    """Claims the run's folder, which `settings` may name as `output_dir`, while the block lasts."""
    named = settings.get("output_dir")
    folder = Path(named or (_unfinished(name) if resume else _new_folder(name))).expanduser()
    if not is_chief():
        yield Run(folder, writes=False)
        return
    check_output_dir(folder, resume)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise UserError(f"Another process is training in {folder}. Name another folder.") from None
    with lock:
        check_output_dir(folder, resume)
        held = {**settings, "the labels": list(labels.names)}
        hold_to(folder, held, data, cure="start a new run without --resume")
        write_text(folder / "settings.conf", format_config(settings))
        yield Run(folder)


def hold_to(
    folder: Path,
    settings: Mapping[str, Any],
    data: Dataset,
    cure: str,
    free: Container[str] = _FREE_SETTINGS,
) -> None:
    """Records what the work in `folder` rests on, and refuses to go on if that has changed."""
    now = {key: v for key, v in settings.items() if key not in free}
    now[_DATA] = _fingerprint(data)
    before = read_json(folder / _IDENTITY) if (folder / _IDENTITY).exists() else {}
    changed = [
        key if key == _DATA else f"{key} (from {before[key]} to {now[key]})"
        for key in now
        if key in before and before[key] != now[key]
    ]
    if changed:
        raise UserError(
            f"Cannot resume {folder}, as these have changed: {', '.join(changed)}. "
            f"Put them back, or {cure}."
        )
    write_json(folder / _IDENTITY, now)


def _is_ours(folder: Path) -> bool:
    try:
        return _DATA in read_json(folder / _IDENTITY)
    except OSError, ValueError, TypeError:
        return False


def _new_folder(name: str) -> Path:
    (RUNS / name).mkdir(parents=True, exist_ok=True)
    for earlier in numbered_folders(RUNS / name):
        sweep(earlier)
    while True:
        folder = RUNS / name / str(next_number(RUNS / name))
        with suppress(FileExistsError):  # A run that started at the same moment took it.
            folder.mkdir()
            return folder


def _unfinished(name: str) -> Path:
    runs = [run for run in numbered_folders(RUNS / name) if not is_finished(run)]
    if not runs:
        raise UserError(
            f"{RUNS / name} has no unfinished run to resume. "
            "Leave out --resume, or name the run with --output_dir."
        )
    return runs[-1]


def _fingerprint(data: Dataset) -> str:
    digest = hashlib.sha256()
    for examples in (data.train, data.dev, *data.tests):
        for example in examples:
            text = example.text
            digest.update(json.dumps([text.columns or text.tokens, example.gold_tags]).encode())
            for targets in (example.targets, example.word_targets):
                digest.update(b"" if targets is None else targets.tobytes())
        digest.update(b"\n")
    return digest.hexdigest()
