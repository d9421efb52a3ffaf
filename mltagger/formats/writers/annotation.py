"""A result as annotation tools want it: one string, and labelled stretches of its characters."""

from itertools import accumulate
from typing import Any, NamedTuple

from mltagger.core.labels import Labels
from mltagger.core.spans import OUTSIDE, Span, split_tag
from mltagger.core.tagged import Tagged
from mltagger.core.text import Text

_UNTYPED = "flagged"  # The tools refuse a span that has no label.


class Mark(NamedTuple):
    """`start` and `end` count code points."""

    start: int
    end: int
    label: str
    score: float


def string_of(text: Text) -> str:
    return " ".join(text.tokens) if text.raw is None else text.raw


def other_fields(text: Text) -> dict[str, Any]:
    return {key: value for key, value in (text.fields or {}).items() if key != text.text_field}


def marks_of(result: Tagged) -> list[Mark]:
    offsets = result.offsets
    if offsets is None:
        starts = accumulate((len(token) + 1 for token in result.tokens), initial=0)
        offsets = [(at, at + len(token)) for at, token in zip(starts, result.tokens, strict=False)]
    spans = result.spans
    if result.label_set.kind == "tags":
        spans = [Span(i, i + 1, tag) for i, tag in enumerate(result.labels)]
    return [
        Mark(offsets[s.start][0], offsets[s.end - 1][1], s.label or _UNTYPED, result.score_of(s))
        for s in spans
    ]


def mark_labels(labels: Labels) -> list[str]:
    """Every label that a mark can have."""
    if labels.kind == "spans":
        return sorted({split_tag(tag)[1] or _UNTYPED for tag in labels.names if tag != OUTSIDE})
    return list(labels.flagging)
