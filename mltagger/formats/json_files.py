"""JSON Lines, and a JSON array of records."""

import json
from collections.abc import Iterator
from typing import Any

from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.formats.annotation_tools import plain_rows
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading
from mltagger.formats.records import Row, read_rows


def read_jsonl(lines: Lines, reading: Reading) -> tuple[str, Iterator[Record]]:
    rows = (
        Row(place := lines.place(number), _parse_line(line, place), len(line))
        for number, line in enumerate(lines, 1)
        if line.strip()
    )
    return read_rows(plain_rows(rows, reading), lines.name, reading, "jsonl", lines.left_out)


def read_json(lines: Lines, reading: Reading) -> tuple[str, Iterator[Record]]:
    content = "".join(lines)
    try:
        items = json.loads(content)
    except json.JSONDecodeError as error:
        raise UserError(f"{lines.place(error.lineno)} is not JSON ({error.msg}).") from None
    except ValueError, RecursionError:
        items = None
    if not isinstance(items, list) or not all(isinstance(item, dict | str) for item in items):
        raise UserError(f'{lines.name} must be an array of records, such as [{{"text": "..."}}].')
    bulk = len(content) // max(1, len(items))
    rows = (
        Row(f"{lines.name}, record {n}", item if isinstance(item, dict) else {"text": item}, bulk)
        for n, item in enumerate(items, 1)
    )
    return read_rows(plain_rows(rows, reading), lines.name, reading, "json", lines.left_out)


def _parse_line(line: str, place: str) -> dict[str, Any]:
    try:
        record, cause = json.loads(line), "it is another kind of value"
    except (ValueError, RecursionError) as error:
        record, cause = None, getattr(error, "msg", "it cannot be parsed")
    if not isinstance(record, dict):
        raise UserError(
            f"{place} is not a JSON object ({cause}). JSON Lines has one whole object on each "
            'line, such as {"text": "...", "label": 1}. For an array, name --input_format=json.'
        )
    return record
