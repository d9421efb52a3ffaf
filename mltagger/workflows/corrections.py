"""Joining corrected records to the training data."""

import copy
from collections.abc import Sequence

import numpy as np

from mltagger.core.errors import UserError, listing
from mltagger.core.example import Dataset, Example
from mltagger.core.gold import examples_of, teach_words
from mltagger.core.labels import Labels
from mltagger.core.record import Record
from mltagger.core.text import Text
from mltagger.system.log import log
from mltagger.workflows.records import Splits


def corrected(data: Dataset, splits: Splits, labels: Labels) -> Dataset:
    """A correction replaces every record with its text. Of two corrections, the later counts."""
    earlier = {_key(r.text): (r, e) for r, e in zip(splits.train, data.train, strict=True)}
    latest = {_key(record.text): record for record in splits.corrections}
    records = [
        copy.replace(record, labels=earlier[key][0].labels)
        if record.labels is None and key in earlier
        else record
        for key, record in latest.items()
    ]
    examples = examples_of(records, labels, "The corrections")
    _refuse_strangers(examples, labels)
    for (key, record), example in zip(latest.items(), examples, strict=True):
        _teach(example, labels, record, earlier[key][1] if key in earlier else None)

    def others(held: Sequence[Example]) -> list[Example]:
        return [example for example in held if _key(example.text) not in latest]

    train, dev, *tests = map(others, (data.train, data.dev, *data.tests))
    if not all(tests):
        raise UserError("Every text of a test set has been corrected, so none is left to score.")
    scored = sum(map(len, (data.dev, *data.tests))) - sum(map(len, (dev, *tests)))
    log.info(
        f"Learning from {len(examples):,} corrected records. They replace "
        f"{len(data.train) - len(train):,} training records, and are left out of the scores"
        + (f", as are {scored:,} dev and test records with the same texts." if scored else ".")
    )
    return Dataset(train + examples, dev, tests)


def _teach(example: Example, labels: Labels, record: Record, replaced: Example | None) -> None:
    teach_words(example, labels)
    if example.word_targets is None:
        shape = len(example.tokens), len(labels.names)
        example.word_targets = np.full(shape, np.nan, np.float32)
    if record.labels is None and replaced and labels.kind == "any":
        marked = (example.word_targets == 1).any(0)
        example.targets = np.maximum(replaced.targets, marked)
    example.corrected = True


def _refuse_strangers(examples: Sequence[Example], labels: Labels) -> None:
    marks = {tag for example in examples for tag in example.gold_tags or () if tag}
    strangers = {label for example in examples for label in example.strangers}
    if strangers := strangers | marks - set(labels.tags):
        raise UserError(
            f"The corrections have the labels {listing(sorted(strangers))}, which the training "
            f"data lacks. Give each marked word one of {listing(labels.flagging)}."
        )


def _key(text: Text) -> str:
    """The same however the text was split into tokens."""
    return "".join(text.identity().split())
