from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mltagger.core.text import Sentence


def split_off_dev(
    sentences: Sequence[Sentence], fraction: float, seed: int
) -> tuple[list[Sentence], list[Sentence]]:
    """Draws `fraction` of each class for dev. Copies of one text stay on one side.

    Every class keeps a text in train, and has one in dev if it has two.
    """
    texts = [sentence.identity() for sentence in sentences]
    class_of_text: dict[str, bool] = {}
    for text, sentence in zip(texts, sentences, strict=True):
        class_of_text[text] = class_of_text.get(text, False) or bool(sentence.positive)
    strata = defaultdict(list)
    for text, positive in class_of_text.items():
        strata[positive].append(text)
    rng = np.random.default_rng(seed)
    drawn: set[str] = set()
    for stratum in strata.values():
        size = min(max(1, round(fraction * len(stratum))), len(stratum) - 1)
        drawn.update(stratum[index] for index in rng.permutation(len(stratum))[:size])
    sides: tuple[list[Sentence], list[Sentence]] = ([], [])
    for text, sentence in zip(texts, sentences, strict=True):
        sides[text in drawn].append(sentence)
    return sides
