"""Shuffled batches for training."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

# A training batch closes here whatever its setting says, so that long records cannot exhaust
# memory together. 32 records of 1,500 tokens still fit.
MAX_BATCH_TOKENS = 50_000


def training_batches(
    lengths: Sequence[int], max_batch_size: int, equal_size: bool, rng: np.random.Generator
) -> list[list[int]]:
    """Shuffled batches of sentence indices. See the settings for what the sizes mean."""
    groups = defaultdict(list)
    for index in rng.permutation(len(lengths)).tolist():
        groups[lengths[index] if equal_size else 0].append(index)
    batches: list[list[int]] = []
    for group in groups.values():
        full = True
        for index in group:
            if full:
                batches.append([])
                longest = tokens = 0
            batch = batches[-1]
            batch.append(index)
            longest, tokens = max(longest, lengths[index]), tokens + lengths[index]
            size = len(batch) if max_batch_size > 0 else len(batch) * longest
            full = size >= abs(max_batch_size) or tokens >= MAX_BATCH_TOKENS
    return [batches[index] for index in rng.permutation(len(batches))]
