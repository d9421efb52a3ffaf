"""`--output_format=jsonl`: one JSON object for each record."""

import json
import re
from collections.abc import Iterator
from typing import Any

from mltagger.report.tagging import Row, Tagging

_PREDICTIONS = ("label", "score", "labels", "scores", "spans")
# JSON allows these as they are, but some programs end a line at them and terminals obey others.
_UNRULY = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def write(tagging: Tagging) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    for batch in tagging:
        lines = "".join([encode(_record(row, tagging.names)) + "\n" for row in batch])
        yield _UNRULY.sub(lambda match: f"\\u{ord(match[0]):04x}", lines)


def _record(row: Row, names: list[str]) -> dict[str, Any]:
    record = row[0].as_dict()
    for name, result in zip(names[1:], row[1:], strict=True):
        predictions = {key: v for key, v in result.as_dict().items() if key in _PREDICTIONS}
        record.setdefault("also", []).append({"model": name} | predictions)
    return record
