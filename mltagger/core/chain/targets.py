"""The tags that a supervised method learns."""

from collections.abc import Iterable

import numpy as np

from mltagger.core.example import Example


def target_ids(examples: Iterable[Example]) -> np.ndarray:
    """`[tokens]`: indices into `Labels.tags`, end to end, and -1 where the target is unknown."""
    return np.concatenate(list(map(_ids, examples)), dtype=np.int32)


def _ids(example: Example) -> np.ndarray:
    targets = example.word_targets
    if targets is None:
        return np.full(len(example.tokens), -1)
    if targets.ndim == 1:
        return targets
    return np.where(np.isnan(targets[:, 0]), -1, targets[:, 0] >= 0.5)
