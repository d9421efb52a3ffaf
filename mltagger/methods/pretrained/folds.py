"""Dealing the training texts into folds, and adding the examples that can be made from them."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice
from typing import NamedTuple, Self

import numpy as np

from mltagger.core.example import Example
from mltagger.core.labels import Labels
from mltagger.core.scores import flagging_mask
from mltagger.core.text import Text
from mltagger.training.split import draw_folds

FOLDS = 4
_NAME_COPIES = 4
_LONG_TOKENS = 400  # About what fills an encoder's window.
_LONG_SHARE, _MOST_LONG = 0.25, 12  # Of the training tokens; and for each fold.


class Folds(NamedTuple):
    """
    Attributes:
        examples: The training examples, and then those that were made.
        plain, corrected: For each fold, the indices of the training examples that it holds out.
        fold_of: For each example, the fold that must not learn from it, or -1.
    """

    examples: list[Example]
    plain: list[list[int]]
    corrected: list[list[int]]
    fold_of: np.ndarray

    @classmethod
    def of(cls, train: Sequence[Example], labels: Labels, seed: int) -> Self:
        plain = draw_folds(train, FOLDS, seed)
        marked = [index for index, example in enumerate(train) if example.corrected]
        corrected = [marked[fold::FOLDS] for fold in range(FOLDS)]
        fold_of, made = np.empty(len(train), int), [(name, -1) for name in _names(labels)]
        rng = np.random.default_rng(seed)
        for fold in range(FOLDS):
            fold_of[plain[fold] + corrected[fold]] = fold
            own = [train[index] for index in rng.permutation(plain[fold]).tolist()]
            made += [(example, fold) for example in _lengthened(own, labels, rng)]
        fold_of = np.array([*fold_of, *(fold for _, fold in made)])
        return cls([*train, *(example for example, _ in made)], plain, corrected, fold_of)


def _names(labels: Labels) -> list[Example]:
    """A category's name is a text that has it, and a rare one has few others."""
    if not labels.are_categories or labels.of_tokens:
        return []
    rows = np.eye(len(labels.names), dtype=np.float32)
    names = {name: re.findall(r"[^\W\d_]{2,}", name) for name in labels.flagging}
    # Names such as `class_1` and `class_2` say nothing.
    spellings = [words for words in names.values() if words]
    return _NAME_COPIES * [
        Example(Text(words), rows[labels.columns[name]])
        for name, words in names.items()
        if spellings.count(words) == 1
    ]


def _lengthened(
    examples: Sequence[Example], labels: Labels, rng: np.random.Generator
) -> Iterator[Example]:
    """Texts, with a label and with none, repeated or hidden among texts that have none.

    An encoder's features tell how far into a text a word stands, and whether it repeats an earlier
    one. With no long texts of both kinds, a head would be free to take either for evidence.
    """
    flags = flagging_mask(labels)
    short = [example for example in examples if len(example.tokens) < _LONG_TOKENS / 2]
    empty = [example for example in short if not example.targets @ flags]
    labelled = [example for example in short if example.targets @ flags]
    tokens = sum(len(example.tokens) for example in examples)
    pairs = min(round(_LONG_SHARE * tokens / _LONG_TOKENS / 2), _MOST_LONG // 2)
    filler = cycle(chain.from_iterable(example.tokens for example in reversed(empty)))
    for number, pair in enumerate(islice(zip(empty, labelled, strict=False), max(pairs, 2))):
        for example in pair:
            if number == 1:
                words = list(islice(cycle(example.tokens), _LONG_TOKENS))
            else:
                words, place = list(islice(filler, _LONG_TOKENS)), rng.integers(_LONG_TOKENS)
                words[place : place + len(example.tokens)] = example.tokens
            yield Example(Text(words), example.targets)
