"""Handling each distinct token, or *form*, once however often it occurs."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain, count

import numpy as np

from mltagger.core.text import Text


def compose(token: str) -> str:
    return unicodedata.normalize("NFC", token)


def distinct(values: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The different values, and the index among them of each value given."""
    values = list(values)
    ids = dict(zip(dict.fromkeys(values), count()))
    return list(ids), np.fromiter(map(ids.__getitem__, values), np.intp, len(values))


def distinct_forms(texts: Sequence[Text]) -> tuple[list[str], np.ndarray]:
    """The different tokens, composed, and the index among them of each token in turn."""
    forms, ids = distinct(chain.from_iterable(text.tokens for text in texts))
    return list(map(compose, forms)), ids
