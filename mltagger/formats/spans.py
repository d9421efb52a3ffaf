from bisect import bisect_left, bisect_right

from mltagger.core.record import CharSpan
from mltagger.core.text import Text


def tags_of(text: Text, spans: list[CharSpan]) -> list[str | None]:
    offsets = text.offsets or []
    starts, ends = [s for s, _ in offsets], [e for _, e in offsets]
    tags: list[str | None] = ["O"] * len(offsets)
    for start, end, label in spans:
        first = bisect_right(ends, start)
        for index in range(first, bisect_left(starts, end)):
            tags[index] = "BI"[index > first] + (f"-{label}" if label else "")
    return tags
