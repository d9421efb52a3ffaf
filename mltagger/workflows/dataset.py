"""From records to the examples that a method learns from."""

import copy
from collections.abc import Sequence
from itertools import chain

import numpy as np

from mltagger.core.errors import UserError, listing
from mltagger.core.example import Dataset, Example
from mltagger.core.gold import examples_of, teach_words
from mltagger.core.label_kinds import text_labels, token_labels
from mltagger.core.labels import Labels
from mltagger.core.record import Record
from mltagger.methods import METHODS
from mltagger.system.log import log
from mltagger.training.split import split_off_dev
from mltagger.workflows.corrections import corrected
from mltagger.workflows.records import Splits
from mltagger.workflows.settings import Experiment

_DEV_FRACTION = 0.1
_KINDS = {"one": "each text has one of", "any": "a text may have any of"}


def infer_labels(train: Sequence[Record], experiment: Experiment) -> Labels:
    """What the labels of the training data mean to the experiment's method."""
    name, settings = experiment.model.method, experiment.labels
    if METHODS[name].supervised:
        _require_tags(train, "The training data", name)
        labels = token_labels(train, settings)
    else:
        labels = text_labels(train, settings, METHODS[name].several_labels)
    return copy.replace(labels, ignored=settings.ignored)


def examples_for(
    records: Sequence[Record], labels: Labels, method: str, source: str
) -> list[Example]:
    if METHODS[method].supervised:
        _require_tags(records, source, method)
    examples = examples_of(records, labels, source)
    if strangers := [example.strangers for example in examples if example.strangers]:
        log.warning(
            f"{source} has {len(strangers):,} texts with a label that the model lacks "
            f"({listing(sorted(set(chain.from_iterable(strangers))))}). They count as missed."
        )
    for example in examples if METHODS[method].supervised else ():
        teach_words(example, labels)
    return examples


def make_dataset(splits: Splits, labels: Labels, experiment: Experiment) -> Dataset:
    """Maps the labels, checks that there is something to learn, and splits off a dev set."""
    name, settings = experiment.model.method, experiment.data
    method = METHODS[name]
    data = Dataset(
        examples_for(splits.train, labels, name, "The training data"),
        examples_for(splits.dev, labels, name, "The dev data"),
        [examples_for(test, labels, name, f"Test set {i}") for i, test in enumerate(splits.tests)],
    )
    if has_word_objective(experiment):
        for example in chain(data.train, data.dev, *data.tests):
            teach_words(example, labels)
    if not data.train:
        return data
    if splits.corrections:
        data = corrected(data, splits, labels)
    if settings.max_train_sent_length > 0:
        short = [e for e in data.train if len(e.tokens) <= settings.max_train_sent_length]
        if not short:
            raise UserError("max_train_sent_length leaves no training sentence.")
        log.info(f"Left out {len(data.train) - len(short):,} sentences over max_train_sent_length.")
        data.train = short
    if labels.flags_words:
        _describe(data.train, labels)
        if not method.supervised:
            _require_contrast(data.train, labels)
    fraction = settings.dev_fraction
    if fraction is None:
        fraction = 0 if method.cross_fits else _DEV_FRACTION
    # The original trains on all of a column file, and its configs must keep their meaning.
    splittable = method.supervised or splits.format not in ("columns", "conllu")
    if not data.dev and splittable and fraction:
        data.train, data.dev = split_off_dev(data.train, fraction, experiment.model.random_seed)
        log.info(
            f"No dev file: drew {len(data.dev):,} records for dev, "
            f"leaving {len(data.train):,} to train on."
        )
    return data


def has_word_objective(experiment: Experiment) -> bool:
    return getattr(experiment.model, "word_objective_weight", 0) > 0


def label_counts(examples: Sequence[Example], labels: Labels) -> dict[str, int]:
    """How many texts have each label, commonest first, and how many have none."""
    has = np.array([example.targets for example in examples]) >= 0.5
    counts = dict(zip(labels.names, has.sum(0).tolist(), strict=True))
    if labels.kind == "any" and labels.none is not None:
        counts[labels.none] = int((~has.any(1)).sum())
    return dict(sorted(counts.items(), key=lambda item: -item[1]))


def _require_tags(records: Sequence[Record], source: str, method: str) -> None:
    if any(record.tags is None for record in records):
        raise UserError(
            f"{source} lacks token labels, which method {method} needs. "
            "To learn from the labels of whole texts, use --method=pretrained or attention."
        )


def _describe(train: Sequence[Example], labels: Labels) -> None:
    counts = label_counts(train, labels)
    if labels.is_binary:
        positives, unit = counts[labels.names[0]], "token labels" if labels.of_tokens else "labels"
        log.info(f"The model finds one label, {labels.names[0]!r}, or its absence.")
        for side, spellings, total in (
            ("Positive", labels.positives, positives),
            ("Negative", labels.negatives, len(train) - positives),
        ):
            log.info(
                f"{side}: {total:,} records" + f"; {unit} {listing(spellings)}" * bool(spellings)
            )
        return
    shown = [f"{name!r:.40} ({count:,})" for name, count in counts.items()]
    rest = f" and {len(shown) - 12} more" * (len(shown) > 12)
    log.info(
        f"In {len(train):,} records, {_KINDS[labels.kind]} {len(labels.names):,} labels: "
        f"{', '.join(shown[:12])}{rest}."
    )
    if labels.none is not None:
        log.info(f"{labels.none!r} means none, and flags no word. Every other label has its own.")


def _require_contrast(train: Sequence[Example], labels: Labels) -> None:
    if any((example.targets != train[0].targets).any() for example in train):
        return
    cause = (
        "It is a single sentence: a column file needs a blank line after each."
        if len(train) == 1 and train[0].text.columns
        else "Check the data, --label_column, --default_label and --positive_label."
    )
    own = [name for name, target in zip(labels.names, train[0].targets, strict=True) if target]
    raise UserError(
        f"Every training sentence has the same label ({listing(own or [labels.outside])}), so "
        f"there is nothing to learn. {cause}"
    )
