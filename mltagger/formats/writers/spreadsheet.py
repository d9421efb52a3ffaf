"""`--output_format=csv`: the user's table, with the results beside it."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from mltagger.core.labels import Labels
from mltagger.core.showing import Showing
from mltagger.core.tagged import Tagged
from mltagger.core.text import Text
from mltagger.formats.reading import numbering_repeats
from mltagger.formats.writers.annotation import string_of
from mltagger.formats.writers.values import as_cell


def write(showing: Showing) -> Iterator[str]:
    """The first record must have every field."""
    added = [
        key + (f" ({model.name})" if number else "")
        for number, model in enumerate(showing.models)
        for key in _headings(model.labels)
    ]
    keys: list[str] = []
    for batch in showing.batches:
        if not keys:
            keys = list(_fields(batch[0].record.text))
            yield _lines([numbering_repeats([*keys, *added])])
        yield _lines(
            chain(map(_fields(row.record.text).get, keys), *map(_results, row.results))
            for row in batch
        )
    if not keys:
        yield _lines([["text", *added]])


def _fields(text: Text) -> dict[str, Any]:
    return text.fields or {"text": string_of(text)}


def _has_several(labels: Labels) -> bool:
    return labels.flags_words and not labels.is_binary


def _headings(labels: Labels) -> list[str]:
    headings = ["predicted_label", "score", "flagged"]
    if _has_several(labels):
        headings += ["text_labels", *(f"score_{name}" for name in labels.names)]
    return headings


def _results(result: Tagged) -> list[str | None]:
    labels = result.label_set
    if labels.kind == "tags":
        flagged = " ".join(map("/".join, zip(result.tokens, result.labels, strict=True)))
    else:
        flagged = " | ".join(
            result.text_of(span)
            + (f" [{span.label}]" if span.label and not labels.is_binary else "")
            for span in result.spans
        )
    cells = [result.label, _score(result.score), flagged]
    if _has_several(labels):
        cells.append(" | ".join(result.text_labels))
        cells += map(_score, map(result.label_scores.get, labels.names))
    return cells


def _score(score: float | None) -> str | None:
    return None if score is None else f"{score:.6f}"


def _lines(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(as_cell, row) for row in rows)
    return text.getvalue()
