"""Putting the labels that a file has into a model's terms."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from mltagger.core.errors import UserError, listing
from mltagger.core.example import Example
from mltagger.core.labels import USUAL, Labels, are_usual, canonical
from mltagger.core.record import CharSpan, Record
from mltagger.core.spans import OUTSIDE, split_tag

_NO_TARGETS = np.zeros(0, np.float32)
_UNTYPED = ("B", "I")  # The tags of a span that has no label.

type Names = dict[str, str]  # From a label as written to the model's name; "" is none.


def examples_of(records: Sequence[Record], labels: Labels, source: str) -> list[Example]:
    """No word has a target yet. Labels that do not fit the model are refused."""
    if not labels.flags_words:
        return [Example(r.text, _NO_TARGETS, None, r.tags, r.spans) for r in records]
    of_texts = set(chain.from_iterable(record.labels or () for record in records))
    of_tokens = set(filter(None, chain.from_iterable(record.tags or () for record in records)))
    if labels.is_binary:
        text_names = _binary_names(_sides(of_texts, labels, source), labels)
        needed = any(record.labels is None for record in records)
        tag_names = _binary_names(_token_sides(of_tokens, labels, source, needed), labels)
    else:
        text_names, tag_names = _names(of_texts, labels), _names(of_tokens, labels)
    examples = [_example(record, labels, text_names, tag_names) for record in records]
    if 2 * sum(bool(example.strangers) for example in examples) > len(examples):
        raise _unknown({label for e in examples for label in e.strangers}, labels, source)
    return examples


def teach_words(example: Example, labels: Labels) -> None:
    """Makes the gold tags its word targets. Whatever learns from them is not zero-shot."""
    if example.gold_tags is None:
        return
    columns = labels.columns
    ids = np.array([columns.get(tag or "", -1) for tag in example.gold_tags], np.int32)
    if not labels.flags_words:
        example.word_targets = ids
        return
    cleared = np.array([tag == labels.outside for tag in example.gold_tags], bool)
    targets = (ids[:, None] == np.arange(len(columns))).astype(np.float32)
    targets[ids < 0], targets[cleared] = np.nan, 0
    example.word_targets = targets


def _example(record: Record, labels: Labels, text_names: Names, tag_names: Names) -> Example:
    written = filter(None, record.tags or ()) if record.labels is None else record.labels
    names = tag_names if record.labels is None else text_names
    own = sorted({names[label] for label in set(written)} - {""})
    targets = np.zeros(len(labels.names), np.float32)
    known = [labels.columns[name] for name in own if name in labels.columns]
    if labels.kind == "one" and labels.none and not own:
        known = [labels.columns[labels.none]]
    targets[known] = 1 / len(known) if known and labels.kind == "one" else 1
    strangers = tuple(name for name in own if name not in labels.columns)
    if record.tags is None:
        return Example(record.text, targets, strangers=strangers)

    if len(own) == 1 and not labels.is_binary:  # A span with no label has its text's.
        tag_names = tag_names | {t: own[0] for t in _UNTYPED if tag_names.get(t) == t}
    outside = labels.outside
    tags = [tag and (tag_names[tag] or outside) for tag in record.tags]
    spans = record.spans and [s for span in record.spans if (s := _span(span, labels, tag_names))]
    return Example(record.text, targets, None, tags, spans, strangers)


def _span(span: CharSpan, labels: Labels, tag_names: Names) -> CharSpan | None:
    """None for a span whose label means none."""
    if not span.label:
        return span
    name = tag_names.get(f"B-{span.label}", labels.name_of(span.label) or span.label)
    return span._replace(label=name) if name and canonical(name) != canonical(OUTSIDE) else None


def _names(written: Collection[str], labels: Labels) -> Names:
    silent = set(map(canonical, (*labels.negatives, labels.outside, OUTSIDE)))
    silent -= set(map(canonical, labels.flagging))
    return {
        label: ""
        if canonical(label) in silent or canonical(split_tag(label)[1]) in silent
        else labels.name_of(label) or (split_tag(label)[1] if labels.of_tokens else "") or label
        for label in written
    }


def _binary_names(sides: dict[str, bool], labels: Labels) -> Names:
    return {label: labels.names[0] if positive else "" for label, positive in sides.items()}


def _known_sides(labels: Labels) -> dict[str, bool]:
    known = dict.fromkeys(map(canonical, (*labels.negatives, labels.none or "")), False)
    known |= dict.fromkeys(map(canonical, (*labels.positives, *labels.names)), True)
    return {key: side for key, side in known.items() if key}


def _sides(written: Collection[str], labels: Labels, source: str) -> dict[str, bool]:
    """Whether each label is positive. One usual pair, such as 0/1, stands for another."""
    known = _known_sides(labels)
    understands_usual = all(USUAL.get(key) is side for key, side in known.items())
    if (labels.of_tokens or understands_usual) and are_usual(set(map(canonical, written))):
        known = USUAL | known
    if strangers := {label for label in written if canonical(label) not in known}:
        raise _unknown(strangers, labels, source)
    return {label: known[canonical(label)] for label in written}


def _token_sides(
    written: Collection[str], labels: Labels, source: str, needed: bool
) -> dict[str, bool]:
    """Unless `needed` for their texts' classes, tags of another task count for nothing."""
    known = {canonical(OUTSIDE): False} | _known_sides(labels)
    found = set(map(canonical, written))
    sides = {}
    for tag in written:
        if canonical(tag) in known:
            sides[tag] = known[canonical(tag)]
        elif (kind := canonical(split_tag(tag)[1])) or tag in _UNTYPED:
            sides[tag] = known.get(kind, labels.others or not labels.of_tokens or not kind)
    rest = set(written) - sides.keys()
    if not labels.of_tokens and canonical(OUTSIDE) in found:
        return sides | dict.fromkeys(rest, True)
    # A new token label is safe to place only beside the one that the user named.
    if any(known.get(key) is (not labels.others) for key in found):
        return sides | dict.fromkeys(rest, labels.others)
    if rest and not needed and not are_usual(set(map(canonical, rest))):
        return dict.fromkeys(written, False)
    return sides | _sides(rest, labels, source)


def _unknown(strangers: Collection[str], labels: Labels, source: str) -> UserError:
    known = f"Its labels are {listing(labels.names)}."
    if labels.is_binary:
        known = (
            f"Its negative labels are {listing(labels.negatives)} and its positive labels "
            f"{listing(labels.positives)}."
        )
    return UserError(
        f"{source} has the labels {listing(sorted(strangers))}, which the model does not know. "
        f"{known} Relabel the file, name --label_column, or leave them out with --ignore_labels."
    )
