"""A model on disk: a folder with `model.json`, beside whatever its method writes."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mltagger.core.errors import UserError
from mltagger.core.labels import Labels
from mltagger.core.privacy import KnownWords
from mltagger.core.settings import rule_of
from mltagger.core.tokeniser import Tokeniser
from mltagger.formats.settings import ReadSettings
from mltagger.methods import changed_settings, method_named
from mltagger.methods.model import Model
from mltagger.storage.migrations import migrated
from mltagger.storage.original import load_original
from mltagger.system.files import numbered_folders, read_json, reading_stored, write_json
from mltagger.training.run import MODEL, is_finished

FORMAT_VERSION = 8
MANIFEST = "model.json"
_KNOWN_WORDS = "known_words.json"


def write_model(model: Model, folder: Path) -> None:
    """Fills an empty folder."""
    model.write(folder)
    if model.known_words is not None:
        write_json(folder / _KNOWN_WORDS, sorted(model.known_words), indent=None)
    # Where the files lay on the training machine is no business of whoever gets the model.
    local = {key: None for key, field in model.settings.fields().items() if rule_of(field).local}
    manifest = {
        "format_version": FORMAT_VERSION,
        "files": sorted(file.name for file in folder.iterdir()),
        "settings": model.settings.as_dict() | local,
        "reading": model.reading.as_dict(),
        "labels": dataclasses.asdict(model.labels),
        "zero_shot": model.zero_shot,
        "tokeniser": model.tokeniser.pattern,
    }
    write_json(folder / MANIFEST, manifest)


def find_model(path: str | os.PathLike) -> Path:
    """Takes a model, a run, or `runs/NAME` for its newest finished run."""
    path = Path(path).expanduser()
    finished = [run / MODEL for run in numbered_folders(path) if is_finished(run)]
    for candidate in (path, path / MODEL, *finished[-1:]):
        if candidate.is_file() or (candidate / MANIFEST).exists():
            return candidate
    if not path.exists():
        raise UserError(f"There is no model at {path}. Name a model, a run or runs/NAME.")
    raise UserError(
        f"{path} holds no finished run and no whole model (there is no {MANIFEST}). "
        "If training was cut short, go on with --resume."
    )


def stored_settings(path: str | os.PathLike) -> dict[str, Any]:
    """Those of a model's method, read without its weights."""
    path = find_model(path)
    if path.is_file():
        return load_original(path, {}).settings.as_dict()
    with reading_stored(path):
        return changed_settings(_manifest(path)["settings"], {}).as_dict()


def load_model(path: str | os.PathLike, **changes: Any) -> Model:
    """`changes` are settings that differ from the stored ones, such as `method` or `threshold`."""
    path = find_model(path)
    if path.is_file():
        changed_settings(stored_settings(path), changes)
        return load_original(path, changes)
    with reading_stored(path):
        manifest = _manifest(path)
        settings = changed_settings(manifest["settings"], changes)
        labels = Labels(**_with_tuples(manifest["labels"]))
        model: Model = method_named(settings.method).new_model(settings, labels)
        model.tokeniser = Tokeniser(manifest["tokeniser"])
        model.reading = ReadSettings.of(**manifest["reading"])
        model.zero_shot = manifest["zero_shot"]
        if model.method.supervised:
            model.known_words = KnownWords(read_json(path / _KNOWN_WORDS))
        model.read(path, manifest["format_version"])
    return model


def _manifest(folder: Path) -> dict[str, Any]:
    manifest = read_json(folder / MANIFEST)
    if manifest["format_version"] > FORMAT_VERSION:
        raise UserError(
            f"{folder} has the newer format version {manifest['format_version']}, and this "
            f"mltagger reads up to {FORMAT_VERSION}. Upgrade mltagger."
        )
    return migrated(manifest)


def _with_tuples(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(v) if isinstance(v, list) else v for key, v in fields.items()}
