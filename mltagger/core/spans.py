"""Spans of tokens, read from BIO, IOB1 or IOBES tags as conlleval reads them."""

import functools
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

OUTSIDE = "O"
# BILOU and BMES are IOBES under other names.
_PREFIXES = {"B": "B", "I": "I", "E": "E", "S": "S", "L": "E", "U": "S", "M": "I"}


class Span(NamedTuple):
    """Tokens `start` up to, but not including, `end`."""

    start: int
    end: int
    label: str


@functools.lru_cache(maxsize=4096)
def split_tag(tag: str) -> tuple[str, str]:
    """`B-NP` gives `("B", "NP")`. A tag that marks no span gives `("O", "")`."""
    prefix, _, kind = tag.partition("-")
    prefix = _PREFIXES.get(prefix.upper(), OUTSIDE)
    return prefix, "" if prefix == OUTSIDE else kind


def are_span_tags(tags: Iterable[str]) -> bool:
    inside = {tag.upper() for tag in tags} - {OUTSIDE}
    if any(split_tag(tag)[0] == OUTSIDE for tag in inside):
        return False
    # A bare `I` or `S` may be any kind of label; without a type it takes B and I to be sure.
    return any("-" in tag for tag in inside) or inside >= {"B", "I"}


def spans_of(tags: Sequence[str]) -> list[Span]:
    spans: list[Span] = []
    open_kind = None
    for position, tag in enumerate(tags):
        prefix, kind = split_tag(tag)
        if prefix in "IE" and kind == open_kind:
            spans[-1] = Span(spans[-1].start, position + 1, kind)
        elif prefix != OUTSIDE:
            spans.append(Span(position, position + 1, kind))
        open_kind = kind if prefix in "BI" else None
    return spans


def runs_of(labels: Sequence[str], background: str) -> list[Span]:
    """Each stretch of one label other than `background`."""
    spans, start = [], 0
    for label, run in groupby(labels):
        end = start + len(list(run))
        if label != background:
            spans.append(Span(start, end, label))
        start = end
    return spans
