"""Dealing the training texts into folds, and adding texts that every fold learns from."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mltagger.core.example import Example
from mltagger.core.labels import Labels
from mltagger.core.scores import flagging_mask
from mltagger.core.text import Text
from mltagger.core.tokeniser import Tokeniser
from mltagger.methods.pretrained import background
from mltagger.methods.pretrained.decision import Evidence
from mltagger.training.split import draw_folds

FOLDS = 4
_NAME_COPIES = 4
_TEXTS_FOR_EACH_NEUTRAL = 8


class Folds(NamedTuple):
    """
    Attributes:
        examples: The training examples, then the names of categories, then neutral sentences.
        plain, corrected: For each fold, the indices of the training examples that it holds out.
        fold_of: For each example, the fold that must not learn from it, or -1.
        evidence: What the training examples' labels rest on.
    """

    examples: list[Example]
    plain: list[list[int]]
    corrected: list[list[int]]
    fold_of: np.ndarray
    evidence: Evidence

    @classmethod
    def of(cls, train: Sequence[Example], labels: Labels, seed: int) -> Self:
        plain = draw_folds(train, FOLDS, seed)
        marked = [index for index, example in enumerate(train) if example.corrected]
        corrected = [marked[fold::FOLDS] for fold in range(FOLDS)]
        examples, evidence = [*train, *_names(labels)], Evidence.of(train, labels)
        # A lone label may well be one that plain sentences have, and a long text drowns them.
        if not labels.is_binary and evidence != Evidence.PASSAGES:
            examples += _neutral(labels, len(train) // _TEXTS_FOR_EACH_NEUTRAL)
        fold_of = np.full(len(examples), -1)
        for fold in range(FOLDS):
            fold_of[plain[fold] + corrected[fold]] = fold
        return cls(examples, plain, corrected, fold_of, evidence)


def _neutral(labels: Labels, most: int) -> list[Example]:
    targets, tokenise = 1 - flagging_mask(labels), Tokeniser()
    return [Example(tokenise(sentence), targets) for sentence in background.SENTENCES[:most]]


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
