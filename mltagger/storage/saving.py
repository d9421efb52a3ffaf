"""Putting a model in its place, without losing what was there."""

import os
import shutil
from pathlib import Path

from mltagger.core.errors import UserError
from mltagger.methods.model import Model
from mltagger.storage.model import MANIFEST, write_model
from mltagger.storage.original import is_original_model
from mltagger.system.files import atomic, next_number, read_json, sweep
from mltagger.system.log import notify

_OUR_KEYS = {"format_version", "files", "settings", "zero_shot", "tokeniser"}


def save_model(model: Model, path: Path, shelf: Path | None = None) -> None:
    """A model that is at `path` already moves to the next number in `shelf`, or `PATH.replaced`."""
    check_destination(path)
    with atomic(path) as folder:
        folder.mkdir()
        write_model(model, folder)
        if path.is_file() or (path / MANIFEST).exists():
            old = path.resolve()
            shelf = shelf or old.with_name(f"{old.name}.replaced")
            shelf.mkdir(parents=True, exist_ok=True)
            kept = shutil.move(old, shelf / str(next_number(shelf)))
            notify(f"Moved the model that was at {path} to {kept}.")


def check_destination(path: Path) -> None:
    """Saving takes the place of a model or an empty folder, and of nothing else."""
    if path.exists() and not _holds_only_a_model(path):
        raise UserError(
            f"Cannot save to {path}: it holds something besides an mltagger model. Name another."
        )
    if Path.cwd().is_relative_to(path.resolve()):
        raise UserError(f"Cannot save to {path}: it is the working directory. Name a new folder.")
    parent = next(folder for folder in path.resolve().parents if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise UserError(f"Cannot save to {path}: {parent} is not a folder that can be written to.")


def _holds_only_a_model(path: Path) -> bool:
    if not path.is_dir():
        return is_original_model(path)
    sweep(path)
    try:
        manifest = read_json(path / MANIFEST)
        ours = {MANIFEST, *manifest["files"]} if manifest.keys() >= _OUR_KEYS else set()
    except OSError, ValueError, AttributeError, TypeError:
        ours = set()
    return {file.name for file in path.iterdir()} - {".DS_Store"} <= ours
