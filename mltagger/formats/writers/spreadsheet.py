"""`--output_format=csv`: the user's table, with the results beside it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from mltagger.console import listing, warn
from mltagger.formats.reading import numbering_repeats
from mltagger.core.text import Sentence
from mltagger.core.tagged import Tagged
from mltagger.report.tagging import Tagging

_RESULTS = ("predicted_label", "score", "flagged")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def write(tagging: Tagging) -> Iterator[str]:
    suffixes = ["", *(f" ({name})" for name in tagging.names[1:])]
    added = [key + suffix for suffix in suffixes for key in _RESULTS]
    keys: list[str] = []
    warned = False
    for batch in tagging:
        records = [_fields(row[0].sentence) for row in batch]
        found = list(dict.fromkeys(chain.from_iterable(records)))
        if not keys:
            keys = found or ["text"]
            yield _lines([numbering_repeats([*keys, *added])])
        elif not warned and (late := [key for key in found if key not in keys]):
            warned = True
            warn(
                f"The fields {listing(late)} first appear after the header was written, and are "
                "left out. --output_format=jsonl keeps every field."
            )
        yield _lines(
            [*map(record.get, keys), *chain.from_iterable(map(_results, row))]
            for record, row in zip(records, batch, strict=True)
        )
    if not keys:
        yield _lines([["text", *added]])


def _fields(sentence: Sentence) -> dict[str, Any]:
    if sentence.fields is not None:
        return sentence.fields
    return {"text": " ".join(sentence.tokens) if sentence.text is None else sentence.text}


def _results(result: Tagged) -> tuple[str | None, str | None, str]:
    if result.tagset.kind == "tags":
        flagged = " ".join(map("/".join, zip(result.tokens, result.labels, strict=True)))
    else:
        typed = result.tagset.kind == "spans" or result.tagset.per_label
        flagged = " | ".join(
            result.text_of(span) + (f" [{span.label}]" if typed and span.label else "")
            for span in result.spans
        )
    return result.label, None if result.score is None else f"{result.score:.6f}", flagged


def _lines(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running text that starts like a formula."""
    if not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False)
    return "'" + value if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
