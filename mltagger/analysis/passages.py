"""Flagged words with a little of what stands around them, cut loose from their text."""

import functools
import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from mltagger.core.spans import Span
from mltagger.core.tagged import Tagged
from mltagger.core.text import Text

_REACH = 5  # Tokens on either side that a phrase may grow into.
_JOINED = 3  # Flagged words with no more tokens than this between them are in one passage.
_SHORT_TEXT, _CONTEXT = 60, 12  # A text of more tokens gives only this many on either side.
_CLITICS = frozenset({"n't", "'s", "'m", "'d", "'re", "'ve", "'ll"})
_ADDRESS = re.compile(r"https?://|www\.|.*@\w")
_EMOTICON = re.compile(r"[:;=]-?[()dp]+|<3")


class Passage(NamedTuple):
    """
    Attributes:
        record: The number of its text.
        words: Folded, and "" for what no phrase may cross, such as a comma.
        scores: For each word, its score if it is flagged for the label, and otherwise 0.
        places: Each word's `(start, end)` in `source`.
        source: A short text whole, or part of a long one.
    """

    record: int
    label: str
    words: tuple[str, ...]
    scores: list[float]
    places: list[tuple[int, int]]
    source: str


@functools.lru_cache(maxsize=1 << 16)
def fold(token: str) -> str:
    """One spelling for all cases, widths and apostrophes."""
    return " ".join(unicodedata.normalize("NFKC", token).casefold().replace("’", "'").split())


def passages_of(result: Tagged, record: int) -> Iterator[Passage]:
    """A tagged span is a passage as it stands."""
    groups: list[Span] = []
    latest: dict[str, int] = {}
    for span in result.spans:
        at = latest.get(span.label)
        if (
            at is not None
            and result.label_set.flags_words
            and span.start - groups[at].end <= _JOINED
        ):
            groups[at] = groups[at]._replace(end=span.end)
        else:
            latest[span.label] = len(groups)
            groups.append(span)
    return (_passage(result, group, record) for group in groups)


def _passage(result: Tagged, group: Span, record: int) -> Passage:
    tokens, flags = result.tokens, result.label_set.flags_words
    context = _CONTEXT if len(tokens) > _SHORT_TEXT else _SHORT_TEXT
    first, last = max(group.start - context, 0), min(group.end + context, len(tokens))
    source, offsets = result.text.stretch(first, last), _offsets(result.text, first, last)
    if not flags:
        place = offsets[group.start - first][0], offsets[group.end - 1 - first][1]
        word = fold(source[slice(*place)])
        return Passage(record, group.label, (word,), [result.score_of(group)], [place], source)
    words: list[str] = []
    scores: list[float] = []
    places: list[tuple[int, int]] = []
    for i in range(max(group.start - _REACH, 0), min(group.end + _REACH, len(tokens))):
        word, (start, end) = fold(tokens[i]), offsets[i - first]
        flagged = group.start <= i < group.end and result.labels[i] == group.label
        score = max(result.scores[i], 1e-9) if flagged else 0.0
        if word in _CLITICS and words and words[-1]:
            word, score, start = words.pop() + word, max(scores.pop(), score), places.pop()[0]
        elif not _can_be_quoted(word, flagged):
            word, score = "", 0.0
        words.append(word)
        scores.append(score)
        places.append((start, end))
    return Passage(record, group.label, tuple(words), scores, places, source)


def _offsets(text: Text, first: int, last: int) -> list[tuple[int, int]]:
    """Of these tokens in their own stretch."""
    if text.raw is None or text.offsets is None:
        tokens = text.tokens[first:last]
        starts = accumulate((len(token) + 1 for token in tokens), initial=0)
        return [(at, at + len(token)) for at, token in zip(starts, tokens, strict=False)]
    origin = text.offsets[first][0]
    return [(start - origin, end - origin) for start, end in text.offsets[first:last]]


@functools.lru_cache(maxsize=1 << 16)
def _can_be_quoted(word: str, flagged: bool) -> bool:
    """An address or an emoji is quoted only where the model points at it, and punctuation never."""
    if _ADDRESS.match(word) or _EMOTICON.fullmatch(word):
        return flagged
    if any(map(str.isalnum, word)):
        return word not in _CLITICS
    return flagged and any(unicodedata.category(character) == "So" for character in word)
