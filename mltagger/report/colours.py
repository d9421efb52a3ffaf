import functools

from mltagger.core.labels import Labels
from mltagger.core.spans import OUTSIDE, split_tag

# OKLCH hues, the most different first. `neg` and `pos`, in that order, get red and green.
_HUES = (25, 150, 300, 85, 235, 345, 190, 55, 120, 270)
_GOLDEN_ANGLE = 137


@functools.lru_cache(maxsize=32)
def hues(labels: Labels) -> dict[str, int]:
    """The labels that a page marks words with, in the order that its scripts number them."""
    names = list(labels.flagging)
    if labels.kind == "spans":
        names = sorted({split_tag(tag)[1] for tag in names if tag != OUTSIDE})
    return {
        name: _HUES[number] if number < len(_HUES) else _GOLDEN_ANGLE * number % 360
        for number, name in enumerate(names)
    }


@functools.lru_cache(maxsize=32)
def numbers(labels: Labels) -> dict[str, int]:
    return {name: number for number, name in enumerate(hues(labels))}
