"""Which tag may follow which."""

from collections.abc import Iterable

import numpy as np

from mltagger.core.chain.chain import IMPOSSIBLE, gold_transitions
from mltagger.core.chain.targets import target_ids
from mltagger.core.errors import UserError, listing
from mltagger.core.example import Example
from mltagger.core.labels import Labels
from mltagger.core.spans import OUTSIDE, split_tag

_MOST_TAGS = 2000  # A token may cost the square of this.


def transition_penalties(labels: Labels, train: Iterable[Example]) -> np.ndarray:
    """`[tags + 1, tags + 1]`, to add to a `Chain`'s transitions: 0 if allowed, else `IMPOSSIBLE`.

    BIO marks every start, IOBES every start and end, and IOB1 only where two spans meet. BIO and
    IOB1 have the same tags, so the training data says which it is, and a model stores the result.
    Add it when decoding only: gold tags may break their own scheme.
    """
    if len(labels.tags) > _MOST_TAGS:
        raise UserError(
            f"The training data has {len(labels.tags):,} different tags, such as "
            f"{listing(labels.tags, most=5)}, and the limit is {_MOST_TAGS:,}. "
            "Does --label_column name the right column?"
        )
    if labels.kind != "spans":
        return np.zeros((len(labels.tags) + 1,) * 2, np.float32)
    # The edge of a sentence is the last row and column, and counts as outside.
    prefixes, types = np.array([*map(split_tag, labels.tags), (OUTSIDE, "")]).T
    inside = prefixes != OUTSIDE
    leaves_open, goes_on = np.isin(prefixes, ["B", "I"]), np.isin(prefixes, ["I", "E"])
    same_type = (types[:, None] == types) & inside[:, None] & inside
    continues = same_type & leaves_open[:, None] & goes_on

    train = list(train)
    before, after = gold_transitions(target_ids(train), np.array([len(e.tokens) for e in train]))
    breaks = ~continues[before, after]
    started, ended = after[breaks & inside[after]], before[breaks & inside[before]]
    marks_starts = 2 * goes_on[started].sum() < len(started)
    marks_ends = 2 * leaves_open[ended].sum() < len(ended)

    may_start = ~goes_on if marks_starts else (prefixes != "B") | same_type
    may_end = ~(leaves_open & marks_ends)[:, None]
    return np.where(continues | (may_start & may_end), 0, IMPOSSIBLE).astype(np.float32)
