"""Records from Python values."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.formats.class_labels import with_names
from mltagger.formats.reading import Reading
from mltagger.formats.records import RecordReader, Row, text_of, token_tags
from mltagger.formats.values import LabelCells, is_list

_SAMPLE = 100


def records_from(
    data: Iterable[Any], reading: Reading, left_out: Counter[str] | None = None
) -> Iterator[Record]:
    """Reads texts, token lists, pairs with a label, dicts, a data frame or a dataset."""
    rest = _items(data)
    head = list(islice(rest, None if reading.labelled else _SAMPLE))
    items = ((f"Record {number}", item) for number, item in enumerate(chain(head, rest), 1))
    reader = None
    if dicts := [Row("", dict(item)) for item in head if isinstance(item, Mapping)]:
        counter = Counter[str]() if left_out is None else left_out
        reader = RecordReader(dicts, "The data", reading, "jsonl", counter)
        if reader.fields.sentence is not None:
            yield from reader.read(Row(place, dict(item)) for place, item in items)
            return
    are_pairs = reading.labelled or _are_pairs(head)
    if are_pairs:
        cells = (item[1] for item in head if _is_pair(item))
        source = "The data" if reading.labelled else None
        labels = LabelCells(cells, reading.settings.label_separator, source)
    for place, item in items:
        if isinstance(item, Record):
            yield item
        elif reader and isinstance(item, Mapping):
            bulk = sum(len(value) for value in item.values() if isinstance(value, str | bytes))
            yield reader.record(Row(place, dict(item), bulk))
        elif are_pairs and _is_pair(item):
            text, label = text_of(item[0], reading, place), item[1]
            if text.raw is None and is_list(label):
                yield Record(text, None, token_tags(label, text, reading, place))
            else:
                yield Record(text, labels(label))
        elif not reading.labelled:
            yield Record(text_of(item, reading, place))
        else:
            raise UserError(
                f"{place} must be a pair such as (text, label) or (tokens, labels), "
                f"but is {item!r:.60}."
            )


def _items(data: Any) -> Iterator[Any]:
    if isinstance(data, list):
        return iter(data)
    if hasattr(data, "columns") and hasattr(data, "to_dict"):
        return iter(data.to_dict("records"))  # Iterating over a data frame gives its header.
    if hasattr(features := getattr(data, "features", None), "to_dict"):
        return with_names(data.with_format(None), features.to_dict())  # type: ignore[union-attr]
    if isinstance(data, Mapping | bytes | os.PathLike):
        raise UserError(f"Give a list of records, not a {type(data).__name__}.")
    return iter(data)


def _is_pair(item: Any) -> bool:
    return is_list(item) and len(item) == 2


def _are_pairs(head: list[Any]) -> bool:
    """Whether items for tagging are texts with labels, and not lists of two tokens."""
    if not head or not all(map(_is_pair, head)):
        return False
    if not all(isinstance(part, str) for item in head for part in item):
        return True
    if all(isinstance(item, list) for item in head):
        return len(head) > 1 and all(" " in text for text, _ in head)
    if any(" " in text for text, _ in head):
        return True
    raise UserError(
        f"{head[0]!r:.60} could be a text with its label, or two tokens. "
        "Give the texts alone, or give the tokens as a list."
    )
