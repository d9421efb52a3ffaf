"""An encoder's files from the Hugging Face hub, or from its client's cache."""

import errno
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mltagger.core.errors import UserError
from mltagger.system.log import notify

CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")
_LONGEST_WAIT_SECONDS = 86_400


def snapshot(name: str, commit: str | None, check_config: Callable[[Path], object]) -> Path:
    """The folder of a hub model's files, which is named after their commit.

    A copy on disk is used as it is, with no request. `check_config` can refuse an encoder
    before its weights are fetched.
    """
    return _on_disk(name, commit) or _download(name, commit, check_config)


def tokenizer_of(name: str) -> Path:
    """Only that file, which is small."""
    if folder := _on_disk(name, None, [TOKENIZER]):
        return folder / TOKENIZER
    notify(f"Downloading the tokenizer of {name} (about 1 MB), to see which encoder suits.")
    try:
        return Path(_fetch(name, TOKENIZER))
    except _failures() as error:
        raise UserError(_explain(error, name, None, TOKENIZER, False)) from error


def _fetch(name: str, file: str, **options: Any) -> Any:
    from huggingface_hub import constants, hf_hub_download

    # A huge value is how a mirror's users say "never", and httpcore2 2.19 overflows on it.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)
    return hf_hub_download(name, file, **options)


def _failures() -> tuple[type[Exception], ...]:
    import httpx2
    from huggingface_hub import errors

    # The Xet client, which fetches large files, raises RuntimeError.
    return OSError, ValueError, RuntimeError, httpx2.HTTPError, errors.XetDownloadError


def _on_disk(name: str, commit: str | None, files: Sequence[str] = FILES) -> Path | None:
    # The cache's layout is documented, and the client's own look-up is slow to import.
    from huggingface_hub.constants import HF_HUB_CACHE

    model = Path(HF_HUB_CACHE, "--".join(["models", *name.split("/")]))
    if not commit and (main := model / "refs" / "main").is_file():
        commit = main.read_text().strip()
    folder = model / "snapshots" / str(commit)
    return folder if all((folder / file).is_file() for file in files) else None


def _download(name: str, commit: str | None, check_config: Callable[[Path], object]) -> Path:
    from huggingface_hub import constants

    file, reached = CONFIG, False
    try:
        folder = Path(_fetch(name, file, revision=commit)).parent
        check_config(folder)
        size = 0
        for file in (TOKENIZER, WEIGHTS):
            plan = _fetch(name, file, revision=folder.name, dry_run=True)
            size += (plan.file_size or 0) * plan.will_download
        notify(
            f"Downloading the encoder {name} ({size / 1e6:,.0f} MB), once, from Hugging Face "
            f"into {constants.HF_HUB_CACHE}."
        )
        reached = True
        for file in (TOKENIZER, WEIGHTS):
            _fetch(name, file, revision=folder.name)
    except _failures() as error:
        raise UserError(_explain(error, name, commit, file, reached)) from error
    return folder


def _explain(error: Exception, name: str, commit: str | None, file: str, started: bool) -> str:
    from huggingface_hub import constants, errors

    revision = f" --revision {commit}" if commit else ""
    by_hand = (
        f"run `hf download {name} {' '.join(FILES)}{revision} --local-dir FOLDER` on a machine "
        "that is online, and give --encoder=FOLDER"
    )
    match error:
        case errors.GatedRepoError():
            return (
                f"The encoder {name} is gated. Accept its terms at {constants.ENDPOINT}/{name}, "
                "then run `hf auth login` or set HF_TOKEN."
            )
        case errors.RepositoryNotFoundError() | errors.HFValidationError():
            return (
                f"The encoder {name} is no folder here, and no public model on Hugging Face. "
                "Check the name. For a private model, run `hf auth login` or set HF_TOKEN."
            )
        case errors.RevisionNotFoundError():
            return (
                f"Hugging Face has no revision {commit or 'main'} of {name}. "
                "Give a copy of it with --encoder=FOLDER, or train again."
            )
        case errors.RemoteEntryNotFoundError() if file == CONFIG:
            return f"{name} has no {file}, so it is no encoder. Choose another with --encoder."
        case errors.RemoteEntryNotFoundError():
            loader = "AutoModel" if file == WEIGHTS else "AutoTokenizer"
            return (
                f"The encoder {name} has no {file}, which is the only form that mltagger reads. "
                f"Choose another; or write that file with transformers' `{loader}.from_pretrained"
                f'("{name}").save_pretrained("FOLDER")`, put {", ".join(FILES)} together there, '
                "and give --encoder=FOLDER."
            )
        case OSError(errno=errno.ENOSPC | errno.EDQUOT | errno.EACCES | errno.EROFS):
            return (
                f"The encoder {name} cannot be saved in {constants.HF_HUB_CACHE} "
                f"({error.strerror}). Set HF_HOME to a folder that you can write, with room."
            )
    if started:
        return (
            f"The download of {file} for the encoder {name} broke off ({type(error).__name__}). "
            f"Run the command again; or {by_hand}."
        )
    cause = "HF_HUB_OFFLINE is set" if constants.HF_HUB_OFFLINE else "Hugging Face did not send it"
    # A stored model names a commit, and no other method can stand in for it.
    instead = "" if commit else " To train with no download, give --method=attention."
    return (
        f"There is no copy of the encoder {name} here, and {cause} "
        f"({type(error.__cause__ or error).__name__}). Go online; or {by_hand}.{instead}"
    )
