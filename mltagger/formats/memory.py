"""Sentences from Python values."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.formats.reading import Reading
from mltagger.formats.records import RecordReader, sentence_of


def records_from(records: Iterable[Any], reading: Reading) -> Iterator[Record]:
    """Reads texts, token lists, dicts or a data frame. With labels, pairs stand for texts."""
    if hasattr(records, "columns") and hasattr(records, "to_dict"):
        records = records.to_dict("records")  # Iterating over a data frame gives its header.
    if isinstance(records, Mapping | bytes | os.PathLike):
        raise UserError(f"Give a list of records, not a {type(records).__name__}.")
    rest = iter(records)
    head = list(islice(rest, 100))
    dicts = [record for record in head if isinstance(record, Mapping)]
    reader = RecordReader(dicts, "The data", reading, "jsonl") if dicts else None
    for number, record in enumerate(chain(head, rest), 1):
        place = f"Record {number}"
        if isinstance(record, Record):
            yield record
        elif reader and isinstance(record, Mapping):
            yield reader.sentence(dict(record), place)
        elif not reading.labelled:
            yield sentence_of(record, None, reading, place)
        elif isinstance(record, tuple | list) and len(record) == 2:
            yield sentence_of(record[0], record[1], reading, place)
        else:
            raise UserError(
                f"{place} must be a pair such as (text, label) or (tokens, labels), "
                f"but is {record!r:.60}."
            )
