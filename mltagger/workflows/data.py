"""From settings to a checked `Dataset`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mltagger.console import listing, say, warn
from mltagger.corpora import read_corpus
from mltagger.data.dataset import Dataset
from mltagger.core.labels import USUAL, LabelMap, canonical, count_labels
from mltagger.formats.memory import sentences_from
from mltagger.data.per_label import infer_per_label
from mltagger.formats.reading import Reading
from mltagger.core.text import Sentence
from mltagger.formats.source import open_source
from mltagger.core.spans import are_span_tags
from mltagger.training.split import split_off_dev
from mltagger.data.tagset import TagSet
from mltagger.core.errors import UserError
from mltagger.methods import METHODS
from mltagger.settings import Settings

if TYPE_CHECKING:
    from mltagger.methods.model import Tagger


def split_paths(value: str, separator: str) -> list[str]:
    """Splits at `separator`, except inside a path that exists."""
    pieces, paths = value.split(separator), []
    while pieces:
        joins = (separator.join(pieces[:end]) for end in range(len(pieces), 0, -1))
        path = next((p for p in joins if os.path.exists(p.strip())), pieces[0])  # noqa: PTH110
        pieces = pieces[path.count(separator) + 1 :]
        paths += [path.strip()] if path.strip() else []
    return paths


def file_sets(settings: Settings, split: str) -> list[list[str]]:
    """The files of each set that `path_SPLIT` names; only `test` may name several sets."""
    value = getattr(settings, f"path_{split}")
    groups = [] if value is None else split_paths(value, ":") if split == "test" else [value]
    sets = [[os.path.expanduser(p) for p in split_paths(g, ",")] for g in groups]  # noqa: PTH111
    for path in chain.from_iterable(sets):
        if path != "-" and not Path(path).exists():
            raise UserError(f"path_{split}: there is no file {path} (from {Path.cwd()}).")
    return sets


def read_splits(
    settings: Settings, in_memory: Mapping[str, Iterable[Any]], reading: Reading
) -> tuple[Dataset, str]:
    """The sentences of each split, their labels not yet mapped, and the training data's format."""
    files = {split: file_sets(settings, split) for split in ("train", "dev", "test")}
    blank = [split for split in files if not files[split] and split not in in_memory]
    corpus = (
        read_corpus(settings.corpus, settings.corpus_source) if settings.corpus and blank else {}
    )
    sets: dict[str, list[list[Sentence]]] = {}
    formats = {"train": "columns"}
    for split, groups in files.items():
        if split in in_memory:
            sets[split] = [_usable(sentences_from(in_memory[split], reading), f"The {split} data")]
            formats[split] = "jsonl"
            continue
        sets[split] = [corpus[split]] if split in blank and corpus else []
        for paths in groups:
            sets[split].append([])
            for path in paths:
                sentences, formats[split] = _read_file(path, reading)
                sets[split][-1] += sentences
    train, dev = (list(chain.from_iterable(sets[split])) for split in ("train", "dev"))
    return Dataset(train, dev, sets["test"]), formats["train"]


def infer_labels(train: Sequence[Sentence], settings: Settings) -> tuple[TagSet, LabelMap | None]:
    """What the labels of the training data mean to the method in `settings`."""
    if METHODS[settings.method].supervised:
        _require_token_labels(train, "The training data", settings.method)
        tags = sorted(set(chain.from_iterable(s.labels or () for s in train)))
        if len(tags) < 2:
            raise UserError(f"Every training token has the same label, {listing(tags)}.")
        keys = set(map(canonical, tags))
        two_classes = len(keys) == 2 and (
            canonical(settings.default_label) in keys or keys <= USUAL.keys()
        )
        if settings.positive_label is None and (are_span_tags(tags) or not two_classes):
            return TagSet("spans" if are_span_tags(tags) else "tags", tuple(tags)), None
    elif settings.per_label:
        if not METHODS[settings.method].per_label:
            raise UserError(
                f"Method {settings.method} joins all positive labels into one. "
                "Use --method=pretrained, or leave out --per_label."
            )
        return infer_per_label(train, settings)
    label_map = LabelMap.infer(train, settings)
    return TagSet("flags", label_map.names), label_map


def fit_labels(
    sentences: Sequence[Sentence], source: str, label_map: LabelMap | None, method: str
) -> None:
    if METHODS[method].supervised:
        _require_token_labels(sentences, source, method)
    if label_map:
        label_map.apply(sentences, source)


def prepare(data: Dataset, settings: Settings, label_map: LabelMap | None) -> Dataset:
    """Maps the labels, checks that there is something to learn, and splits off a dev set."""
    fit_labels(data.train, "The training data", label_map, settings.method)
    fit_labels(data.dev, "The dev data", label_map, settings.method)
    for index, test in enumerate(data.tests):
        fit_labels(test, f"Test set {index}", label_map, settings.method)
    train, dev = data.train, data.dev
    if not train:
        return data
    if settings.max_train_sent_length > 0:
        train = [s for s in train if len(s.tokens) <= settings.max_train_sent_length]
        if not train:
            raise UserError("max_train_sent_length leaves no training sentence.")
        say(f"Left out {len(data.train) - len(train):,} sentences over max_train_sent_length.")
    supervised = METHODS[settings.method].supervised
    if label_map:
        contrasted = settings.per_label and len(label_map.positives) > 1
        _describe_classes(train, label_map, need_both=not (supervised or contrasted))
    # The original trains on all of a column file, and its configs must keep their meaning.
    splittable = supervised or settings.input_format not in ("columns", "conllu")
    if not dev and splittable and settings.dev_fraction:
        train, dev = split_off_dev(train, settings.dev_fraction, settings.random_seed)
        say(f"No dev file: drew {len(dev):,} records for dev, leaving {len(train):,} to train on.")
    return Dataset(train, dev, data.tests)


def load_test_set(
    data: str | os.PathLike | Iterable[Any], tagger: "Tagger", read_settings: Mapping[str, Any]
) -> list[Sentence]:
    reading = Reading.for_model(tagger, labelled=True, **read_settings)
    if isinstance(data, str | os.PathLike):
        source, sentences = os.fspath(data), _read_file(os.fspath(data), reading)[0]
    else:
        source, sentences = "The data", _usable(sentences_from(data, reading), "The data")
    fit_labels(sentences, source, tagger.label_map, tagger.settings.method)
    return sentences


def _read_file(path: str, reading: Reading) -> tuple[list[Sentence], str]:
    source = open_source(path, reading)
    say(f"Reading {source}")
    return _usable(source.sentences, source.name), source.format


def _usable(sentences: Iterable[Sentence], source: str) -> list[Sentence]:
    kept, no_text, no_label = [], 0, 0
    for sentence in sentences:
        if not sentence.tokens:
            no_text += 1
        elif sentence.label is None and sentence.labels is None and sentence.positive is None:
            no_label += 1
        else:
            kept.append(sentence)
    if no_text or no_label:
        warn(f"{source}: skipped {no_text:,} records with no text and {no_label:,} with no label.")
    if not kept:
        raise UserError(f"{source} has no record with both a text and a label.")
    return kept


def _require_token_labels(sentences: Sequence[Sentence], source: str, method: str) -> None:
    if any(sentence.labels is None for sentence in sentences):
        raise UserError(
            f"{source} lacks token labels, which method {method} needs. "
            "To learn from the labels of whole texts, use --method=attention."
        )


def _describe_classes(train: Sequence[Sentence], label_map: LabelMap, need_both: bool) -> None:
    counts: dict[str, int] = {}
    for label, count in count_labels(train).items():
        counts[canonical(label)] = counts.get(canonical(label), 0) + count
    positives = sum(bool(sentence.positive) for sentence in train)
    for side, labels, total in (
        ("Positive", label_map.positives, positives),
        ("Negative", label_map.negatives, len(train) - positives),
    ):
        shown = ", ".join(f"{x!r:.40} ({counts.get(canonical(x), 0):,})" for x in labels[:12])
        unit = "token labels" if label_map.of_tokens else "labels"
        say(f"{side}: {total:,} records" + (f"; {unit} {shown}" if shown else ""))
    if need_both and positives in (0, len(train)):
        cause = (
            "It is a single sentence: a column file needs a blank line after each."
            if len(train) == 1 and train[0].columns
            else "Check the data, --label_column, --default_label and --positive_label."
        )
        side = "positive" if positives else "negative"
        raise UserError(
            f"Every training sentence has the same label ({side}), so there is nothing to learn. "
            f"{cause}"
        )
