import functools

from mltagger.core.spans import OUTSIDE, split_tag
from mltagger.data.tagset import TagSet


@functools.lru_cache(maxsize=32)
def label_numbers(tagset: TagSet) -> dict[str, int]:
    """Numbers the labels that get a colour, so that each keeps its own from record to record."""
    if tagset.kind == "spans":
        labels = sorted({split_tag(tag)[1] for tag in tagset.tags if tag != OUTSIDE})
    else:
        labels = list(tagset.tags[1:] if tagset.kind == "flags" else tagset.tags)
    return {label: number for number, label in enumerate(labels)}
