"""One experiment, from settings to a trained, saved and tested model."""

import os
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mltagger.console import print_results, say, warn
from mltagger.training.batching import chunks
from mltagger.data.dataset import Dataset
from mltagger.data.loading import file_sets, infer_labels, prepare, read_splits
from mltagger.formats.reading import Reading
from mltagger.core.tagged import Tagged
from mltagger.methods.lstm.vectors import check_vectors_exist
from mltagger.methods.lstm.vocabulary import count_tokens
from mltagger.core.errors import UserError
from mltagger.evaluation.counts import Results, prefixed
from mltagger.system.files import write_json
from mltagger.methods import METHODS, tagger_class
from mltagger.methods.model import Tagger
from mltagger.report.run_report import headlines, write_run_report
from mltagger.settings import Settings, parse_values
from mltagger.workflows.config_file import read_config
from mltagger.settings.data import ReadSettings
from mltagger.settings.network import NetworkSettings
from mltagger.settings.pretrained import PretrainedSettings
from mltagger.storage.model import check_destination, load
from mltagger.training.cluster import workers
from mltagger.training.run import MODEL, RESULTS, Run, check_output_dir, open_run
from mltagger.training.selection import Selector

_REPORT_TOKENS = 200_000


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
        train, dev, test: Data in memory: `(text or tokens, label or labels)` pairs, dicts or a
            data frame. Each stands in for the setting `path_train`, `path_dev` or `path_test`.
        resume: Go on with the run in `output_dir`, or the newest unfinished one of this name.
        overrides: Any settings. They beat the file.
    """
    if config is not None and not isinstance(config, str | os.PathLike):
        config, train = None, config
    splits = {"train": train, "dev": dev, "test": test}
    in_memory = {split: data for split, data in splits.items() if data is not None}
    given = (read_config(config) if config else {}) | parse_values(overrides)
    settings = Settings.of(**given)
    _check_before_reading(settings, in_memory, resume)

    tagger = _load_start(settings, given) if settings.load else None
    settings = tagger.settings if tagger else settings
    if not METHODS[settings.method].reads_features:
        settings = settings.replace(feature_columns=None)
    reading = Reading(settings, labelled=True)
    data, input_format = read_splits(settings, in_memory, reading)
    settings = settings.replace(input_format=input_format)
    tagset, label_map = (
        (tagger.tagset, tagger.label_map) if tagger else infer_labels(data.train, settings)
    )
    data = prepare(data, settings, label_map)
    if tagger and data.train and not tagger.can_continue:
        raise UserError(f"A {settings.method} model cannot be trained further. Leave out --load.")
    tagger = tagger or tagger_class(settings.method)(settings, tagset, label_map)
    tagger.settings = settings
    with open_run(run_name(config, settings), settings, data, resume) as run:
        print_results(settings.as_dict())
        _conduct(tagger, data, run)
    return tagger


def run_name(config: str | os.PathLike | None, settings: Settings) -> str:
    files = [path for paths in file_sets(settings, "train") for path in paths if path != "-"]
    return Path(config or next(iter(files), None) or settings.corpus or "data").stem


def _check_before_reading(settings: Settings, in_memory: Mapping[str, Any], resume: bool) -> None:
    Selector.of(settings)
    has_data = {
        split: file_sets(settings, split) or split in in_memory or settings.corpus
        for split in ("train", "dev", "test")
    }
    if not has_data["train"] and not (settings.load and any(has_data.values())):
        raise UserError(
            "There is no data. Name a config, --path_train=FILE or --corpus=sample; "
            "or, to test a model, --load=MODEL with --path_test=FILE."
        )
    if has_data["train"] and not settings.load:
        check_vectors_exist(settings)
    if settings.save:
        check_destination(Path(settings.save))
        folder = Path(settings.output_dir or "runs").resolve()
        if folder.is_relative_to(Path(settings.save).resolve()):
            raise UserError(f"save={settings.save} would replace the run's folder. Name another.")
    if workers()[1] > 1 and not settings.output_dir:
        raise UserError("Workers must share a folder. Give each the same --output_dir.")
    check_output_dir(settings, resume)


def _load_start(settings: Settings, given: Mapping[str, Any]) -> Tagger:
    """The model that `load` names: its own network and columns, and this run's other settings."""
    inherited = settings.as_dict(ReadSettings) | settings.as_dict(PretrainedSettings)
    own = settings.as_dict(NetworkSettings).keys() | (
        {"method", "threshold", *inherited} - given.keys()
    )
    changes = {key: value for key, value in settings.as_dict().items() if key not in own}
    reading = {"input_format": settings.input_format, "encoding": settings.encoding}
    return load(str(settings.load), **changes | reading)


def _conduct(tagger: Tagger, data: Dataset, run: Run) -> None:
    settings = tagger.settings
    results: Results = {}
    if data.train:
        if tagger.supervised:
            tagger.known_words = frozenset(count_tokens(data.train)) | (tagger.known_words or set())
        results = tagger.fit(data, run)
        tagger.zero_shot &= not _uses_token_labels(settings, data)
    if not run.writes:
        return
    tagger.save(run.folder / MODEL)
    if settings.save:
        tagger.save(settings.save)
    unscored = {"dev": data.dev} if data.dev and "dev_time" not in results else {}
    for name, sentences in (unscored | {f"test{i}": s for i, s in enumerate(data.tests)}).items():
        scores = prefixed(name, tagger.score(sentences))
        print_results(scores)
        results |= scores
    tagger.run_results = results | {"zero_shot": tagger.zero_shot}
    shown_name, shown = _tag_for_report(tagger, data)
    write_run_report(run.folder / "report.html", tagger, run.history, shown_name, shown)
    write_json(run.folder / RESULTS, tagger.run_results)
    for line in headlines(results):
        say(line)
    _warn_if_degenerate(shown_name, shown)
    say(f"Done; see {run.folder / 'report.html'}. To tag with this model:")
    say(f"  mltagger tag {shlex.quote(str(run.folder))} FILE")


def _uses_token_labels(settings: Settings, data: Dataset) -> bool:
    chooses = bool(data.dev) and Selector.of(settings).reads_token_labels
    return METHODS[settings.method].supervised or settings.word_objective_weight > 0 or chooses


def _tag_for_report(tagger: Tagger, data: Dataset) -> tuple[str, list[Tagged]]:
    # Dev comes first, so that studying the mistakes does not wear out the test set.
    sets = [("dev", data.dev), *((f"test{i}", s) for i, s in enumerate(data.tests))]
    name, sentences = next(((n, s) for n, s in sets if s), ("train", data.train))
    return name, list(tagger.stream(next(chunks(sentences, _REPORT_TOKENS))))


def _warn_if_degenerate(name: str, tagged: list[Tagged]) -> None:
    tagset = tagged[0].tagset
    flagged = {label != tagset.tags[0] for result in tagged for label in result.labels}
    if tagset.kind == "flags" and len(flagged) == 1:
        warn(
            f"The model flags {'every' if True in flagged else 'no'} word of the {name} data. "
            "Its scores may still rank words well, so try another --threshold; "
            "or train on more data, or with --method=pretrained."
        )
