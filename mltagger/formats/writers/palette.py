import functools

from mltagger.core.labels import Labels
from mltagger.core.spans import OUTSIDE, split_tag


@functools.lru_cache(maxsize=32)
def label_numbers(labels: Labels) -> dict[str, int]:
    """Numbers the labels that get a colour, so that each keeps its own from record to record."""
    names = labels.flagging
    if labels.kind == "spans":
        names = tuple(sorted({split_tag(tag)[1] for tag in names if tag != OUTSIDE}))
    return {name: number for number, name in enumerate(names)}
