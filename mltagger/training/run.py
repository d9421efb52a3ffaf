"""A run's folder: choosing it, holding it, and finding it again."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mltagger.data.dataset import Dataset
from mltagger.core.errors import UserError
from mltagger.evaluation.counts import Results
from mltagger.system.files import next_number, numbered_folders, read_json, write_json, write_text
from mltagger.settings import Settings
from mltagger.workflows.config_file import format_config
from mltagger.training.cluster import is_chief

RUNS = Path("runs")
RESULTS = "results.json"
MODEL = "model"
_IDENTITY = "run.json"
_LOCK = ".lock"
# These may differ when a run is resumed: they change nothing that was already learned.
_FREE_SETTINGS = ("epochs", "output_dir", "worker_timeout")


@dataclass
class Run:
    """
    Attributes:
        writes: False on every worker but the chief.
        history: Each epoch's results, filled by the training loop.
    """

    folder: Path
    writes: bool = True
    history: list[Results] = field(default_factory=list)

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.npz"


def is_finished(folder: Path) -> bool:
    return (folder / RESULTS).exists()


def check_output_dir(settings: Settings, resume: bool) -> None:
    if settings.output_dir is None or not is_chief():
        return
    folder = Path(settings.output_dir)
    if folder.exists() and not folder.is_dir():
        raise UserError(f"output_dir {folder} is a file. Name a folder.")
    if _has_content(folder) and not (resume and (folder / _IDENTITY).exists()):
        cure = (
            "Add --resume to go on with that run, or name" if not resume else "It is no run; name"
        )
        raise UserError(f"output_dir {folder} is not empty. {cure} another folder.")


@contextmanager
def open_run(name: str, settings: Settings, data: Dataset, resume: bool) -> Iterator[Run]:
    """Claims the run's folder for as long as the block lasts."""
    folder = Path(settings.output_dir or (_unfinished(name) if resume else _new_folder(name)))
    if not is_chief():
        yield Run(folder, writes=False)
        return
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise UserError(f"Another process is training in {folder}. Name another folder.") from None
    with lock:
        check_output_dir(settings, resume)
        fixed = {key: v for key, v in settings.as_dict().items() if key not in _FREE_SETTINGS}
        hold_to(folder, fixed, data, cure="start a new run without --resume")
        write_text(folder / "settings.conf", format_config(settings))
        for leftover in folder.glob(".checkpoint*.partial"):
            leftover.unlink()
        yield Run(folder)


def _has_content(folder: Path) -> bool:
    return any(p.name != _LOCK and p.suffix != ".partial" for p in folder.glob("*"))


def _new_folder(name: str) -> Path:
    (RUNS / name).mkdir(parents=True, exist_ok=True)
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
    for sentences in (data.train, data.dev, *data.tests):
        for s in sentences:
            digest.update(json.dumps([s.columns or s.tokens, s.labels, s.positive]).encode())
        digest.update(b"\n")
    return digest.hexdigest()


def hold_to(folder: Path, settings: Mapping[str, Any], data: Dataset, cure: str) -> None:
    """Records what the work in `folder` rests on, and refuses to go on if that has changed."""
    now = {**settings, "the data": _fingerprint(data)}
    before = read_json(folder / _IDENTITY) if (folder / _IDENTITY).exists() else {}
    changed = [
        key if key == "the data" else f"{key} (from {before[key]} to {now[key]})"
        for key in now
        if key in before and before[key] != now[key]
    ]
    if changed:
        raise UserError(
            f"Cannot resume {folder}, as these have changed: {', '.join(changed)}. "
            f"Put them back, or {cure}."
        )
    write_json(folder / _IDENTITY, now)
