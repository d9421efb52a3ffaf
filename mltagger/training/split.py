"""Holding examples out. Copies of one text always stay together."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mltagger.core.example import Example


def split_off_dev(
    examples: Sequence[Example], fraction: float, seed: int
) -> tuple[list[Example], list[Example]]:
    """Draws `fraction` of each class for dev. Corrected examples are never drawn.

    Every class keeps a text in train, and has one in dev if it has two.
    """
    rng = np.random.default_rng(seed)
    drawn: set[int] = set()
    for stratum in _strata(examples):
        size = min(max(1, round(fraction * len(stratum))), len(stratum) - 1)
        for place in rng.permutation(len(stratum))[:size]:
            drawn.update(stratum[place])
    sides: tuple[list[Example], list[Example]] = ([], [])
    for index, example in enumerate(examples):
        sides[index in drawn].append(example)
    return sides


def draw_folds(examples: Sequence[Example], count: int, seed: int) -> list[list[int]]:
    """Deals each class's indices evenly into folds. Corrected examples are in none."""
    rng = np.random.default_rng(seed)
    dealt = [s[place] for s in _strata(examples) for place in rng.permutation(len(s))]
    return [sorted(i for copies in dealt[fold::count] for i in copies) for fold in range(count)]


def _strata(examples: Sequence[Example]) -> list[list[list[int]]]:
    """For each class, the indices of the copies of each text. A text's class is its rarest."""
    copies = defaultdict(list)
    for index, example in enumerate(examples):
        if not example.corrected:
            copies[example.text.identity()].append(index)
    has = np.array([example.targets for example in examples]) >= 0.5
    rarity = has / (has.sum(0) + 1)
    strata = defaultdict(list)
    for indices in copies.values():
        own = rarity[indices].max(0)
        strata[int(own.argmax()) if own.any() else -1].append(indices)
    return list(strata.values())
