"""Grouping sentences: chunks for tagging, and shuffled batches for training."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mltagger.core.text import Sentence

# A training batch closes here whatever its setting says, so that long records cannot exhaust
# memory together. 32 records of 1,500 tokens still fit.
MAX_BATCH_TOKENS = 50_000


def chunks(sentences: Iterable[Sentence], tokens: int) -> Iterator[list[Sentence]]:
    """Consecutive sentences, about `tokens` tokens at a time."""
    chunk: list[Sentence] = []
    size = 0
    try:
        for sentence in sentences:
            chunk.append(sentence)
            size += len(sentence.tokens) + 1
            if size >= tokens:
                yield chunk
                chunk, size = [], 0
    except ValueError:
        # The records before a bad one still get their results.
        if chunk:
            yield chunk
        raise
    if chunk:
        yield chunk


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
