"""Finding an encoder's files, on the Hugging Face hub or in a folder, and telling them apart."""

import hashlib
import importlib.util
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mltagger.console import listing
from mltagger.core.errors import UserError
from mltagger.system.files import read_json

CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")
_FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta")
_EXTRA = ("keras_hub", "tokenizers", "huggingface_hub", "safetensors")


@dataclass(frozen=True)
class Source:
    """
    Attributes:
        name: The hub's name for the encoder, or its folder's absolute path.
        commit: The hub's revision. None for a folder.
        sha256: Of the files, so that a copy of an encoder is known for the same one.
        depth, width: How many layers it has, and how many features each gives a piece.
    """

    name: str
    commit: str | None
    sha256: str
    folder: Path
    depth: int
    width: int

    @classmethod
    def find(cls, name: str, commit: str | None = None) -> Self:
        if missing := [module for module in _EXTRA if not importlib.util.find_spec(module)]:
            raise UserError(
                f"Method pretrained needs {listing(missing)}. "
                "Install its extra: pip install 'mltagger[pretrained]'"
            )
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
            folder = _download(name, commit)
            commit = folder.name
        return cls(name, commit, _digest(folder), folder, *_shape(name, folder))


def _download(name: str, commit: str | None) -> Path:
    """Files that the hub's client already holds for a commit need no connection."""
    folder = _fetch(name, CONFIG, commit).parent
    _shape(name, folder)  # An encoder that will not do is refused before its weights are fetched.
    for file in (TOKENIZER, WEIGHTS):
        _fetch(name, file, folder.name)
    return folder


def _fetch(name: str, file: str, commit: str | None) -> Path:
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, file, revision=commit))
    except (OSError, ValueError, errors.EntryNotFoundError) as error:
        revision = f" --revision {commit}" if commit else ""
        raise UserError(
            f"The encoder {name} is no folder here, and its {file} could not be fetched from "
            f"Hugging Face ({type(error).__name__}). Check the name and the connection; or run "
            f"`hf download {name} {' '.join(FILES)}{revision} --local-dir FOLDER` on a machine "
            "that is online, and give --encoder=FOLDER."
        ) from error


def _shape(name: str, folder: Path) -> tuple[int, int]:
    try:
        config = read_json(folder / CONFIG)
        if (family := config["model_type"]) == "distilbert":
            return config["n_layers"], config["dim"]
        if family in _FAMILIES:
            return config["num_hidden_layers"], config["hidden_size"]
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(f"{folder / CONFIG} is not a Hugging Face model's config.") from error
    raise UserError(
        f"The encoder {name} is of type {family!r}. Choose one of type {listing(_FAMILIES)}."
    )


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in FILES:
        with (folder / file).open("rb") as handle:
            digest.update(hashlib.file_digest(handle, "sha256").digest())
    return digest.hexdigest()
