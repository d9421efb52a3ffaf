"""Reading the labelled records that settings name, and counting every one that is left out."""

import copy
import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from mltagger.core.errors import UserError
from mltagger.core.labels import canonical
from mltagger.core.record import Record
from mltagger.corpora import read_corpus
from mltagger.formats.memory import records_from
from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings
from mltagger.formats.source import open_file
from mltagger.system.files import split_paths
from mltagger.system.log import log
from mltagger.system.runtime import uncollected
from mltagger.workflows.settings import DataSettings

type Data = str | os.PathLike | Iterable[Any]  # A file, or records in memory.

_KEYS = {split: f"path_{split}" for split in ("train", "dev", "test")}
_KEYS["corrections"] = "corrections"


@dataclass
class Splits:
    """`format` is the training data's."""

    train: list[Record] = field(default_factory=list)
    dev: list[Record] = field(default_factory=list)
    tests: list[list[Record]] = field(default_factory=list)
    corrections: list[Record] = field(default_factory=list)
    format: str = "columns"


def file_sets(settings: DataSettings, split: str) -> list[list[str]]:
    """The files of each set of a split; only `test` may have several sets."""
    value = getattr(settings, _KEYS[split])
    groups = [] if value is None else split_paths(value, ":") if split == "test" else [value]
    sets = [[os.path.expanduser(p) for p in split_paths(g, ",")] for g in groups]  # noqa: PTH111
    for path in chain.from_iterable(sets):
        if path != "-" and not Path(path).exists():
            raise UserError(f"{_KEYS[split]}: there is no file {path} (from {Path.cwd()}).")
    return sets


def read_splits(
    settings: DataSettings,
    in_memory: Mapping[str, Iterable[Any]],
    reading: Reading,
    ignored: Collection[str],
) -> Splits:
    files = {split: file_sets(settings, split) for split in _KEYS}
    blank = [s for s in ("train", "dev", "test") if not files[s] and s not in in_memory]
    corpus = (
        read_corpus(settings.corpus, settings.corpus_source) if settings.corpus and blank else {}
    )
    splits = Splits()
    for split, groups in files.items():
        sources: list[list[Any]] = list(groups)
        if split in in_memory or (corpus and split in blank):
            sources = [[in_memory[split] if split in in_memory else corpus[split]]]
        # Corrections come from a page or another tool, whose columns are not the data's.
        own = (
            reading
            if split != "corrections"
            else Reading(ReadSettings(), True, reading.tokeniser, reading.settings)
        )
        for group in sources:
            read = [read_labelled(source, own, ignored, f"The {split} data") for source in group]
            records = [record for part, _ in read for record in part]
            if split == "test":
                splits.tests.append(records)
            else:
                setattr(splits, split, records)
            if split == "train" and split not in blank:
                splits.format = read[-1][1]
    return splits


@uncollected()
def read_labelled(
    data: Data, reading: Reading, ignored: Collection[str], name: str = "The data"
) -> tuple[list[Record], str]:
    """The records that have a text and a label, and their format."""
    left_out: Counter[str] = Counter()
    if isinstance(data, str | os.PathLike):
        file = open_file(data, reading)
        log.info(f"Reading {file}")
        name, format, records = file.name, file.format, list(file.records)
        left_out += file.left_out
    else:
        format, records = "jsonl", list(records_from(data, reading, left_out))
    kept = usable(records, ignored, left_out)
    if left_out:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in left_out.items())
        log.warning(f"{name}: left out {counts}.")
    if not kept:
        raise UserError(f"{name} has no record with both a text and a label.")
    return kept, format


def usable(
    records: Iterable[Record], ignored: Collection[str], left_out: Counter[str]
) -> list[Record]:
    kept, ignored = [], set(map(canonical, ignored))
    for record in records:
        labels = record.labels
        if ignored and labels:
            labels = tuple(label for label in labels if canonical(label) not in ignored)
        if not record.text.tokens:
            left_out["records with no text"] += 1
        elif not record.is_labelled:
            left_out["records with no label"] += 1
        elif record.labels and not labels:
            left_out["records with only ignore_labels"] += 1
        else:
            kept.append(record if labels == record.labels else copy.replace(record, labels=labels))
    return kept
