"""A model on disk: a folder with `model.json`, beside whatever its method writes."""

import dataclasses
import os
from pathlib import Path
from typing import Any

from mltagger.core.labels import LabelMap
from mltagger.data.tagset import TagSet
from mltagger.core.tokeniser import Tokeniser
from mltagger.core.errors import UserError
from mltagger.system.files import atomic, numbered_folders, read_json, reading_stored, write_json
from mltagger.methods import METHODS, tagger_class
from mltagger.methods.model import Tagger
from mltagger.settings import Settings, parse_values
from mltagger.storage.original import is_original_model, load_original
from mltagger.training.run import MODEL, is_finished

FORMAT_VERSION = 2
_MANIFEST = "model.json"
_KNOWN_WORDS = "known_words.json"
# Where the files lay on the training machine is no business of whoever gets the model.
_LOCAL_SETTINGS = (
    "path_train",
    "path_dev",
    "path_test",
    "corpus_source",
    "output_dir",
    "save",
    "load",
    "preload_vectors",
    "lexicons",
)


def save_model(tagger: Tagger, path: Path) -> None:
    check_destination(path)
    label_map = tagger.label_map and dataclasses.asdict(tagger.label_map)
    with atomic(path) as folder:
        folder.mkdir()
        tagger.write(folder)
        if tagger.known_words is not None:
            write_json(folder / _KNOWN_WORDS, sorted(tagger.known_words), indent=None)
        manifest = {
            "format_version": FORMAT_VERSION,
            "files": sorted(file.name for file in folder.iterdir()),
            "settings": tagger.settings.as_dict() | dict.fromkeys(_LOCAL_SETTINGS),
            "tagset": dataclasses.asdict(tagger.tagset),
            "label_map": label_map,
            "zero_shot": tagger.zero_shot,
            "tokeniser": tagger.tokeniser.pattern,
        }
        write_json(folder / _MANIFEST, manifest)


def check_destination(path: Path) -> None:
    """Saving replaces a model or an empty folder, and nothing else."""
    if path.exists() and not _is_replaceable(path):
        raise UserError(f"Cannot save to {path}: it holds something besides a model. Name another.")
    parent = next(folder for folder in path.resolve().parents if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise UserError(f"Cannot save to {path}: {parent} is not a folder that can be written to.")


def _is_replaceable(path: Path) -> bool:
    if not path.is_dir():
        return is_original_model(path)
    try:
        ours = {_MANIFEST, *read_json(path / _MANIFEST)["files"]}
    except (OSError, ValueError, LookupError, TypeError):
        ours = set()
    return {file.name for file in path.iterdir()} - {".DS_Store"} <= ours


def find_model(path: Path) -> Path:
    """Takes a model, a run, or `runs/NAME` for its newest finished run."""
    finished = [run / MODEL for run in numbered_folders(path) if is_finished(run)]
    for candidate in (path, path / MODEL, *finished[-1:]):
        if candidate.is_file() or (candidate / _MANIFEST).exists():
            return candidate
    if not path.exists():
        raise UserError(f"There is no model at {path}. Name a model, a run or runs/NAME.")
    raise UserError(
        f"{path} holds no finished run and no whole model (there is no {_MANIFEST}). "
        "If training was cut short, go on with --resume."
    )


def load(path: str | os.PathLike, **changes: Any) -> Tagger:
    """`changes` are settings that differ from the stored ones, such as `method` or `threshold`."""
    path = find_model(Path(path).expanduser())
    changes = parse_values(changes)
    if path.is_file():
        return load_original(path, lambda settings: _changed(settings, changes))
    with reading_stored(path):
        manifest = read_json(path / _MANIFEST)
        if manifest["format_version"] > FORMAT_VERSION:
            raise UserError(
                f"{path} has the newer format version {manifest['format_version']}, and this "
                f"mltagger reads up to {FORMAT_VERSION}. Upgrade mltagger."
            )
        settings = _changed(Settings.of(**manifest["settings"]), changes)
        tagset = TagSet(**_with_tuples(manifest["tagset"]))
        label_map = manifest["label_map"] and LabelMap(**_with_tuples(manifest["label_map"]))
        tagger = tagger_class(settings.method)(settings, tagset, label_map)
        tagger.tokeniser = Tokeniser(manifest["tokeniser"])
        tagger.zero_shot = manifest["zero_shot"]
        if tagger.supervised:
            tagger.known_words = frozenset(read_json(path / _KNOWN_WORDS))
        tagger.read(path)
    return tagger


def _changed(stored: Settings, changes: dict[str, Any]) -> Settings:
    method, family = changes.get("method", stored.method), METHODS[stored.method].family
    if method != stored.method and (family is None or METHODS[method].family != family):
        raise UserError(
            f"This model was trained with method {stored.method}, and cannot tag as {method}."
        )
    return stored.replace(**changes)


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(v) if isinstance(v, list) else v for key, v in fields.items()}
