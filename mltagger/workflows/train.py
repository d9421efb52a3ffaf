"""One experiment, from settings to a trained, saved and tested model."""

import copy
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mltagger.core.errors import UserError
from mltagger.core.example import Dataset, texts_of
from mltagger.core.privacy import KnownWords
from mltagger.core.settings import parse_values, rule_of
from mltagger.core.tokeniser import Tokeniser
from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings
from mltagger.methods import METHODS
from mltagger.methods.model import Fitted, Model
from mltagger.storage.model import load_model, stored_settings
from mltagger.storage.saving import check_destination
from mltagger.system.log import log, log_results
from mltagger.training.cluster import workers
from mltagger.training.selection import Selector
from mltagger.workflows.config_file import read_config
from mltagger.workflows.dataset import has_word_objective, infer_labels, make_dataset
from mltagger.workflows.finish import finish_run
from mltagger.workflows.records import file_sets, read_splits
from mltagger.workflows.run_folder import RUNS, check_output_dir, open_run
from mltagger.workflows.settings import Experiment, all_fields
from mltagger.workflows.tagger import Tagger

type InMemory = Mapping[str, Iterable[Any]]


def train(
    config: str | os.PathLike | Iterable[Any] | None = None,
    *,
    train: Iterable[Any] | None = None,
    dev: Iterable[Any] | None = None,
    test: Iterable[Any] | None = None,
    resume: bool = False,
    **overrides: Any,
) -> Tagger:
    """Trains a model, saves it in a run folder, and returns it with its `run_results`.

    Args:
        config: An INI file, or the same as `train`.
        train, dev, test: Data in memory: `(text or tokens, label or labels)` pairs, dicts, a data
            frame or a Hugging Face dataset. Each stands in for `path_train`, `path_dev` or
            `path_test`. `corrections` may be given so too.
        resume: Go on with the run in `output_dir`, or the newest unfinished one of this name.
        overrides: Any settings. They beat the file.
    """
    if config is not None and not isinstance(config, str | os.PathLike):
        config, train = None, config
    splits = {"train": train, "dev": dev, "test": test}
    if not _names_files(overrides.get("corrections")):
        splits["corrections"], overrides["corrections"] = overrides["corrections"], os.devnull
    in_memory = {split: data for split, data in splits.items() if data is not None}
    from_file = read_config(config) if config else None
    flags = parse_values(overrides, all_fields())
    start = {**(from_file or {}), **flags}.get("load")
    experiment = Experiment.of(from_file, flags, stored_settings(start) if start else None)
    return conduct(experiment, run_name(config, experiment), in_memory, resume)


def conduct(experiment: Experiment, name: str, in_memory: InMemory, resume: bool) -> Tagger:
    _check_before_reading(experiment, in_memory, resume)
    model = _load_start(experiment) if experiment.run.load else None
    if model:
        experiment = copy.replace(experiment, model=model.settings, reading=model.reading)
    reading = Reading(experiment.reading, True, model.tokeniser if model else Tokeniser())
    ignored = experiment.labels.ignored or (model.labels.ignored if model else ())
    splits = read_splits(experiment.data, in_memory, reading, ignored)
    labels = model.labels if model else infer_labels(splits.train, experiment)
    data = make_dataset(splits, labels, experiment)
    if model and data.train and not model.can_continue:
        raise UserError(
            f"A {experiment.model.method} model cannot be trained further. Leave out --load."
        )
    model = model or METHODS[experiment.model.method].new_model(experiment.model, labels)
    model.reading = experiment.reading.replace(input_format=splits.format)
    settings = experiment.as_dict()
    with open_run(name, settings, data, labels, resume) as run:
        log_results(settings)
        fitted = Fitted({})
        if data.train:
            if model.method.supervised:
                known = model.known_words or KnownWords()
                model.known_words = known.including(texts_of(data.train))
            fitted = model.fit(data, run)
            model.zero_shot &= not _uses_token_labels(experiment, data)
        return finish_run(model, data, run, fitted, experiment.run.save)


def run_name(config: str | os.PathLike | None, experiment: Experiment) -> str:
    files = [path for paths in file_sets(experiment.data, "train") for path in paths if path != "-"]
    return Path(config or next(iter(files), None) or experiment.data.corpus or "data").stem


def _names_files(value: object) -> bool:
    values = value if isinstance(value, list | tuple) else [value]
    return all(isinstance(item, str | os.PathLike | None) for item in values)


def _selector(experiment: Experiment) -> Selector:
    return Selector.of(getattr(experiment.model, "model_selector", "auto"))


def _check_before_reading(experiment: Experiment, in_memory: InMemory, resume: bool) -> None:
    _selector(experiment)
    run = experiment.run
    has_data = {
        split: file_sets(experiment.data, split) or split in in_memory or experiment.data.corpus
        for split in ("train", "dev", "test")
    }
    if not has_data["train"] and not (run.load and any(has_data.values())):
        raise UserError(
            "There is no data. Name a config, --path_train=FILE or --corpus=sample; "
            "or, to test a model, --load=MODEL with --path_test=FILE."
        )
    if run.save:
        save, folder = Path(run.save).expanduser(), Path(run.output_dir or RUNS).expanduser()
        check_destination(save)
        if folder.resolve().is_relative_to(save.resolve()):
            raise UserError(f"save={run.save} would replace the run's folder. Name another.")
    if workers()[1] > 1 and not run.output_dir:
        raise UserError("Workers must share a folder. Give each the same --output_dir.")
    check_output_dir(run.output_dir, resume)


def _load_start(experiment: Experiment) -> Model:
    """The model that `load` names, with the given settings but for those that shape it."""
    path, fields = str(experiment.run.load), experiment.model.fields()
    given = {key: value for key, value in experiment.given.items() if key in fields}
    changes = experiment.model.implied(given) | given | {"method": experiment.model.method}
    stored = stored_settings(path)
    if kept := [k for k in given if rule_of(fields[k]).fixed and given[k] != stored.get(k)]:
        log.warning(f"The loaded model keeps its own {', '.join(kept)}.")
    model = load_model(path, **{k: v for k, v in changes.items() if not rule_of(fields[k]).fixed})
    columns = {k: v for k, v in model.reading.as_dict().items() if "_column" in k}
    model.reading = ReadSettings.among({**columns, **experiment.given})
    return model


def _uses_token_labels(experiment: Experiment, data: Dataset) -> bool:
    chooses = bool(data.dev) and _selector(experiment).reads_token_labels
    taught = METHODS[experiment.model.method].supervised or has_word_objective(experiment)
    return chooses or taught or any(example.corrected for example in data.train)
