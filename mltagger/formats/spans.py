"""Stretches of characters, as annotation tools write them, and the words that they touch."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby
from numbers import Integral
from operator import itemgetter
from typing import Any

from mltagger.core.errors import UserError
from mltagger.core.record import CharSpan
from mltagger.core.spans import OUTSIDE
from mltagger.core.text import Text
from mltagger.formats.values import is_list, label_of

_BOUNDS = ("start_char", "end_char"), ("start", "end"), ("start_offset", "end_offset")
_STARTS = frozenset(start for start, _ in _BOUNDS)
_WHOLE, _MAPPING = (int, Integral), (dict, Mapping)  # The abstract classes are slow to ask.


def is_span(item: Any) -> bool:
    if is_list(item):
        return len(item) in (2, 3) and isinstance(item[0], _WHOLE)
    return isinstance(item, _MAPPING) and not _STARTS.isdisjoint(item)


def char_spans(items: Any, raw: str, in_utf16: bool, place: str) -> list[CharSpan]:
    """`items` may also list each marked character, as in SemEval-2021's toxic spans."""
    if not is_list(items):
        raise UserError(f"{place}: the spans must be a list, but are {items!r:.60}.")
    if not len(items):
        return []
    if all(isinstance(item, _WHOLE) for item in items):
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
    if (is_one := is_span(item)) and is_list(item):
        start, end, *labels = item
    elif is_one:
        start, end = next((item[a], item.get(b)) for a, b in _BOUNDS if a in item)
        labels = item.get("label", item.get("labels"))
    if not (isinstance(start, _WHOLE) and isinstance(end, _WHOLE)):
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
    tags: list[str | None] = [None if is_partial else OUTSIDE] * len(text.tokens)
    if not spans:
        return tags
    offsets, taken = text.offsets_until(max(map(itemgetter(1), spans))), set[int]()
    for start, end, label in sorted(dict.fromkeys(spans), key=lambda s: s.start - s.end):
        first = bisect_right(offsets, start, key=itemgetter(1))
        touched = range(first, bisect_left(offsets, end, key=itemgetter(0)) if start < end else 0)
        taken.update(free := [index for index in touched if index not in taken])
        if len(free) < len(touched):
            left_out["overlaps between spans, where the longer span keeps the words"] += 1
        for before, index in zip([-2, *free], free, strict=False):
            tag = "BI"[index == before + 1] + (f"-{label}" if label else "")
            tags[index] = OUTSIDE if label == OUTSIDE else tag
    return tags
