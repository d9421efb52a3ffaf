"""Which tag may follow which."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from mltagger.console import listing
from mltagger.core.chain.chain import IMPOSSIBLE
from mltagger.core.errors import UserError
from mltagger.core.spans import OUTSIDE, spans_of, split_tag
from mltagger.core.text import Sentence
from mltagger.data.tagset import TagSet

_MOST_TAGS = 2000  # Each token costs the square of this.


def transition_penalties(tagset: TagSet, train: Iterable[Sentence]) -> np.ndarray:
    """`[tags + 1, tags + 1]`, to add to a `Chain`'s transitions: 0 if allowed, else `IMPOSSIBLE`.

    BIO and IOB1 have the same tags, so the training data says which it is, and a model stores the
    result. Add it when decoding only: gold tags may break their own scheme.
    """
    if len(tagset.tags) > _MOST_TAGS:
        raise UserError(
            f"The training data has {len(tagset.tags):,} different tags, such as "
            f"{listing(tagset.tags, most=5)}, and the limit is {_MOST_TAGS:,}. "
            "Does --label_column name the right column?"
        )
    if tagset.kind != "spans":
        return np.zeros((len(tagset.tags) + 1,) * 2, np.float32)
    marked: Counter[str] = Counter()
    for tags in map(tagset.gold, train):
        for start, end, _ in spans_of(tags):
            marked["starts"] += 1 if split_tag(tags[start])[0] in "BS" else -1
            marked["ends"] += 1 if split_tag(tags[end - 1])[0] in "ES" else -1
    parts = [*map(split_tag, tagset.tags), (OUTSIDE, "")]
    scheme = marked["starts"] > 0, marked["ends"] > 0
    allowed = [[_may_follow(before, after, *scheme) for after in parts] for before in parts]
    return np.where(allowed, 0, IMPOSSIBLE).astype(np.float32)


def _may_follow(
    before: tuple[str, str], after: tuple[str, str], marks_starts: bool, marks_ends: bool
) -> bool:
    """BIO marks every start, IOBES every start and end, and IOB1 only where two spans meet."""
    same_type = before[1] == after[1] and OUTSIDE not in (before[0], after[0])
    if same_type and before[0] in "BI" and after[0] in "IE":
        return True
    may_start = after[0] not in "IE" if marks_starts else after[0] != "B" or same_type
    return may_start and not (marks_ends and before[0] in "BI")
