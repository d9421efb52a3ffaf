"""Training and scoring each system, keeping the runs that are finished."""

import os
from collections.abc import Iterable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mltagger.comparison.table import Comparison
from mltagger.console import listing, say
from mltagger.data.dataset import Dataset
from mltagger.data.loading import fit_labels, infer_labels, read_splits
from mltagger.formats.reading import Reading
from mltagger.core.errors import UserError
from mltagger.evaluation.counts import Results, precision_recall, prefixed
from mltagger.evaluation.results import has_token_flags
from mltagger.experiment import run_name, train
from mltagger.system.files import read_json, write_json, write_text
from mltagger.methods import METHODS
from mltagger.settings import Settings, parse_values
from mltagger.workflows.config_file import read_config
from mltagger.storage.model import load
from mltagger.training.run import RESULTS, RUNS, hold_to, is_finished


@dataclass(frozen=True)
class System:
    """
    Attributes:
        method: How it labels words.
        run: The folder of the model that it tags with. Systems may share one.
        trained_with: The settings of that model, beyond the config's.
    """

    name: str
    method: str
    run: str
    trained_with: Mapping[str, str] = field(default_factory=dict)


_ATTENTION = {"method": "attention", "sentence_composition": "attention"}
PAPER = (
    System("Relative freq", "relative_frequency", "relative_frequency"),
    System("LSTM-LAST-BP", "backprop", "last", {"sentence_composition": "last"}),
    System("LSTM-ATTN-BP", "backprop", "attention", _ATTENTION),
    System("LSTM-ATTN-SW", "attention", "attention", _ATTENTION),
    System("Supervised", "supervised", "supervised"),
)


def compare(
    config: str | os.PathLike,
    methods: str | Iterable[str] | None = None,
    seeds: int = 5,
    **overrides: Any,
) -> Comparison:
    """Scores systems on the config's test sets, and writes `comparison.md` and `comparison.json`.

    Args:
        methods: Methods, or the paper's names for its systems. By default, the paper's five.
        seeds: How many, counting up from `random_seed`.
        overrides: Any settings. `output_dir` holds all the runs; blank is `runs/NAME-compare`.
    """
    given = read_config(config) | parse_values(overrides) | {"save": None}
    settings, systems = Settings.of(**given), _systems(methods)
    data = _read(settings, systems)
    folder = Path(settings.output_dir or RUNS / f"{run_name(config, settings)}-compare")
    hold_to(folder, settings.as_dict() | {"output_dir": None}, data, "name another --output_dir")
    comparison = Comparison(len(data.tests))
    for seed in range(settings.random_seed, settings.random_seed + seeds):
        for system in systems:
            run = folder / system.run / f"seed-{seed}"
            scores = _scores(system, run, given | {"random_seed": seed}, data)
            comparison.add(system.name, scores)
    if everything := _tag_everything(data):
        comparison.add("Tag every token", everything)
    write_text(folder / "comparison.md", comparison.markdown())
    write_json(folder / "comparison.json", comparison.as_dict())
    say(f"Wrote comparison.md and comparison.json in {folder}.")
    return comparison


def _systems(methods: str | Iterable[str] | None) -> list[System]:
    others = [System(m, m, m) for m in METHODS if all(m != system.method for system in PAPER)]
    names = methods.split(",") if isinstance(methods, str) else methods
    wanted = {name.strip().lower() for name in names or (system.method for system in PAPER)}
    if unknown := wanted - METHODS.keys() - {system.name.lower() for system in PAPER}:
        known = [*METHODS, *(system.name for system in PAPER)]
        raise UserError(f"There is no method {listing(unknown)}. Choose from {listing(known, 20)}.")
    return [system for system in (*PAPER, *others) if {system.method, system.name.lower()} & wanted]


def _read(settings: Settings, systems: list[System]) -> Dataset:
    """Finds what any system would object to in the data, before hours go into the first."""
    data = read_splits(settings, {}, Reading(settings, labelled=True))[0]
    if not (data.train and data.tests):
        raise UserError("compare needs training and test data. Name --path_train and --path_test.")
    for system in systems:
        label_map = infer_labels(data.train, settings.replace(method=system.method))[1]
        for index, test in enumerate(data.tests):
            fit_labels(test, f"Test set {index}", label_map, system.method)
    return data


def _scores(system: System, run: Path, given: Mapping[str, Any], data: Dataset) -> Results:
    trained = {**given, "method": system.method, **system.trained_with, "output_dir": run}
    if not is_finished(run):
        log = run.with_suffix(".log")
        say(f"Training {run}; its results go to {log}.")
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8") as file, redirect_stdout(file):
            train(resume=True, **trained)
    if trained["method"] == system.method:
        return read_json(run / RESULTS)
    path = run / f"{system.method}-{RESULTS}"
    if not path.exists():
        tagger = load(run, method=system.method)
        results: Results = {}
        for index, test in enumerate(data.tests):
            results |= prefixed(f"test{index}", tagger.score(test))
        write_json(path, results)
    return read_json(path)


def _tag_everything(data: Dataset) -> Results:
    """The floor for token F1, which is high where many tokens are positive."""
    results: Results = {}
    for index, test in enumerate(data.tests):
        if has_token_flags(test):
            flags = np.concatenate([sentence.flags for sentence in test if sentence.flags])
            scores = precision_recall(flags.sum(), len(flags), flags.sum())
            results |= prefixed(f"test{index}_tok_0", scores)
    return results
