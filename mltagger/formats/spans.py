"""Stretches of characters, as annotation tools write them, and the words that they touch."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby
from numbers import Integral
from typing import Any

from mltagger.core.errors import UserError
from mltagger.core.record import CharSpan
from mltagger.core.spans import OUTSIDE
from mltagger.core.text import Text
from mltagger.formats.values import is_list, label_of

_BOUNDS = ("start_char", "end_char"), ("start", "end"), ("start_offset", "end_offset")


def is_span(item: Any) -> bool:
    if isinstance(item, Mapping):
        return any(start in item for start, _ in _BOUNDS)
    return is_list(item) and len(item) in (2, 3) and isinstance(item[0], Integral)


def char_spans(items: Any, raw: str, in_utf16: bool, place: str) -> list[CharSpan]:
    """`items` may also list each marked character, as in SemEval-2021's toxic spans."""
    if not is_list(items):
        raise UserError(f"{place}: the spans must be a list, but are {items!r:.60}.")
    if all(isinstance(item, Integral) for item in items):
        runs = groupby(enumerate(sorted(set(items))), lambda pair: pair[1] - pair[0])
        items = [(marked[0][1], marked[-1][1] + 1) for marked in (list(run) for _, run in runs)]
    spans = [span for item in items for span in _spans(item, place)]
    ends: Sequence[int] = range(1, len(raw) + 1)
    if in_utf16:
        ends = list(accumulate(1 + (c > "\uffff") for c in raw))
    size = ends[-1] if raw else 0
    for start, end, _ in spans:
        if not 0 <= start <= end <= size:
            raise UserError(
                f"{place}: the span from {start} to {end} is not within its text, which has "
                f"{size:,} characters."
            )
    return [CharSpan(bisect_right(ends, a), bisect_right(ends, b), name) for a, b, name in spans]


def _spans(item: Any, place: str) -> list[CharSpan]:
    start: Any = None
    end: Any = None
    labels: Any = None
    if is_span(item) and isinstance(item, Mapping):
        start, end = next((item[a], item.get(b)) for a, b in _BOUNDS if a in item)
        labels = item.get("label", item.get("labels"))
    elif is_span(item):
        start, end, *labels = item
    if not (isinstance(start, Integral) and isinstance(end, Integral)):
        raise UserError(
            f'{place}: a span must be [start, end, label] or {{"start", "end", "label"}}, with '
            f"whole numbers, but is {item!r:.60}."
        )
    names = (list(labels) if is_list(labels) else [labels]) or [None]
    return [CharSpan(int(start), int(end), label_of(name) or "") for name in names]


def tags_of(
    text: Text, spans: list[CharSpan], is_partial: bool, left_out: Counter[str]
) -> list[str | None]:
    """BIO tags. Where spans share a word, the longer has it, and the other keeps its other words.

    A word that no span touches is unknown if the record `is_partial`.
    """
    offsets = (text.offsets or []) if spans else []
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    tags: list[str | None] = [None] * len(text.tokens)
    for start, end, label in sorted(dict.fromkeys(spans), key=lambda s: s.start - s.end):
        touched = range(bisect_right(ends, start), bisect_left(starts, end) if start < end else 0)
        free = [index for index in touched if tags[index] is None]
        if len(free) < len(touched):
            left_out["overlaps between spans, where the longer span keeps the words"] += 1
        for before, index in zip([-2, *free], free, strict=False):
            tag = "BI"[index == before + 1] + (f"-{label}" if label else "")
            tags[index] = OUTSIDE if label == OUTSIDE else tag
    return tags if is_partial else [tag or OUTSIDE for tag in tags]
