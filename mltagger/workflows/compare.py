"""Training and scoring each system, keeping the runs that are finished."""

import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mltagger.core.errors import UserError, listing
from mltagger.core.example import Dataset
from mltagger.core.label_kinds import LabelSettings
from mltagger.core.labels import Labels
from mltagger.core.settings import parse_values
from mltagger.evaluation.counts import Results, precision_recall, prefixed
from mltagger.evaluation.words import has_marked_words
from mltagger.formats.reading import Reading
from mltagger.methods import METHODS, unread
from mltagger.report.comparison import Comparison
from mltagger.storage.model import load_model
from mltagger.system.files import read_json, write_json, write_text
from mltagger.system.log import log, results_log
from mltagger.training.run import RESULTS, is_finished
from mltagger.workflows.config_file import read_config
from mltagger.workflows.dataset import examples_for, infer_labels
from mltagger.workflows.records import Splits, read_splits
from mltagger.workflows.run_folder import RUNS, check_output_dir, hold_to
from mltagger.workflows.settings import Experiment, Values, all_fields, is_read
from mltagger.workflows.train import conduct, run_name


@dataclass(frozen=True)
class System:
    """It labels words by `method`, with the model in the folder `run`, which systems may share."""

    name: str
    method: str
    run: str


PAPER = (
    System("Relative freq", "relative_frequency", "relative_frequency"),
    System("LSTM-LAST-BP", "backprop", "last"),
    System("LSTM-ATTN-BP", "backprop", "attention"),
    System("LSTM-ATTN-SW", "attention", "attention"),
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
        overrides: Any settings that some system reads. `output_dir` holds all the runs; blank is
            `runs/NAME-compare`.
    """
    flags, systems = parse_values(overrides, all_fields()), _systems(methods)
    for key in flags:
        if not any(is_read(key, system.method) for system in systems):
            raise unread(key, " or ".join(dict.fromkeys(system.method for system in systems)))
    given = read_config(config) | flags | {"save": None}
    first = _experiment(systems[0], given)
    folder = Path(first.run.output_dir or RUNS / f"{run_name(config, first)}-compare").expanduser()
    check_output_dir(folder, resume=True)
    data, labels = _read(first, given, systems)
    defaults = {key: field.default for key, field in all_fields().items()}
    hold_to(folder, defaults | given, data, "name another --output_dir", free=("output_dir",))
    shared = folder / "features"  # Encoded texts serve every seed, and then go.
    given["feature_cache"] = given.get("feature_cache") or str(shared)
    comparison = Comparison(len(data.tests))
    for seed in range(first.model.random_seed, first.model.random_seed + seeds):
        for system in systems:
            run = folder / system.run / f"seed-{seed}"
            own = given | {"random_seed": seed, "output_dir": str(run)}
            comparison.add(system.name, _scores(system, run, own, data))
    shutil.rmtree(shared, ignore_errors=True)
    if everything := _tag_everything(data, labels):
        comparison.add("Tag every token", everything)
    write_text(folder / "comparison.md", comparison.markdown())
    write_json(folder / "comparison.json", comparison.as_dict())
    log.info(f"Wrote comparison.md and comparison.json in {folder}.")
    return comparison


def _systems(methods: str | Iterable[str] | None) -> list[System]:
    trained = [name for name, method in METHODS.items() if not method.distilled]
    others = [System(m, m, m) for m in trained if all(m != system.method for system in PAPER)]
    names = methods.split(",") if isinstance(methods, str) else methods
    wanted = {name.strip().lower() for name in names or (system.method for system in PAPER)}
    if unknown := wanted - {*trained, *(system.name.lower() for system in PAPER)}:
        known = [*trained, *(system.name for system in PAPER)]
        raise UserError(f"There is no method {listing(unknown)}. Choose from {listing(known, 20)}.")
    return [system for system in (*PAPER, *others) if {system.method, system.name.lower()} & wanted]


def _experiment(system: System, given: Values) -> Experiment:
    """The one that trains the system's model."""
    values = {**given, "method": "backprop" if system.run == "last" else system.run}
    if system.run == "last":
        values["sentence_composition"] = "last"
    elif values.get("sentence_composition") != "words":
        values["sentence_composition"] = "attention"
    return Experiment.of({k: v for k, v in values.items() if is_read(k, values["method"])}, {})


def _read(first: Experiment, given: Values, systems: list[System]) -> tuple[Dataset, Labels]:
    """Finds what any system would object to in the data, before hours go into the first."""
    reading = Reading(first.reading, labelled=True)
    splits: Splits = read_splits(first.data, {}, reading, LabelSettings.among(given).ignored)
    if not (splits.train and splits.tests):
        raise UserError("compare needs training and test data. Name --path_train and --path_test.")
    # The systems that share a model come last, since they score these examples.
    for system in sorted(systems, key=lambda system: system.run == "attention"):
        labels = infer_labels(splits.train, _experiment(system, given))
        sets = {"The training data": splits.train, "The dev data": splits.dev}
        sets |= {f"Test set {index}": test for index, test in enumerate(splits.tests)}
        train, dev, *tests = (examples_for(v, labels, system.method, k) for k, v in sets.items())
    return Dataset(train, dev, tests), labels


def _scores(system: System, run: Path, given: Mapping[str, Any], data: Dataset) -> Results:
    experiment = _experiment(system, given)
    if not is_finished(run):
        log.info(f"Training {run}; its results go to {run.with_suffix('.log')}.")
        with _results_to(run.with_suffix(".log")):
            conduct(experiment, run.name, {}, resume=True)
    if experiment.model.method == system.method:
        return read_json(run / RESULTS)
    path = run / f"{system.method}-{RESULTS}"
    if not path.exists():
        model = load_model(run, method=system.method)
        results: Results = {}
        for index, test in enumerate(data.tests):
            results |= prefixed(f"test{index}", model.judge(test)[1])
        write_json(path, results)
    return read_json(path)


@contextmanager
def _results_to(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    handler, level = logging.FileHandler(path, encoding="utf-8"), results_log.level
    results_log.addHandler(handler)
    results_log.setLevel(logging.INFO)
    results_log.propagate = False
    try:
        yield
    finally:
        results_log.propagate = True
        results_log.setLevel(level)
        results_log.removeHandler(handler)
        handler.close()


def _tag_everything(data: Dataset, labels: Labels) -> Results:
    """The floor for token F1, which is high where many tokens are positive."""
    results: Results = {}
    for index, test in enumerate(data.tests):
        if labels.flags_words and has_marked_words(test, labels):
            tags = [tag for example in test for tag in example.gold_tags or () if tag]
            marked = len(tags) - tags.count(labels.outside)
            results |= prefixed(f"test{index}_tok_0", precision_recall(marked, len(tags), marked))
    return results
