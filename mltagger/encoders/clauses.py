"""Words that running text does not part with spaces, joined again so that they split as it would.

A clause is a word, or a run of characters of a script such as Chinese, with the marks that close
it. Its pieces go to the words in which they start, so a word inside a piece has none.
`pieces_graph.clauses` does the same in a TensorFlow graph.
"""

import functools
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import re2

from mltagger.core.memo import Memo
from mltagger.core.tokeniser import UNSPACED

UNSPACED_WORD = rf"[{UNSPACED}ー][{UNSPACED}ー\pM]*"
CLOSER = r"[.,;:!?%)\]}，、。！？；：]+"
# Normalising may split a mark off its letter, so marks take no room. `<unk>` counts as one.
NO_ROOM = r"[\pM▁]|<unk"

_compiled = functools.cache(lambda pattern: re2.compile(pattern.encode()))
_utf8 = functools.partial(str.encode, errors="replace")
# RE2 is slow to call.
_IS_UNSPACED = Memo(lambda word: bool(_compiled(UNSPACED_WORD).fullmatch(_utf8(word))))
_IS_CLOSER = Memo(lambda word: bool(_compiled(CLOSER).fullmatch(_utf8(word))))
_WIDTH = Memo(lambda word: len(_compiled(NO_ROOM).sub(b"", _utf8(word)).decode()))


def clauses(words: Sequence[str]) -> Iterator[slice]:
    starts = [0] if words else []
    for index, (before, word) in enumerate(pairwise(words), 1):
        if not (_IS_CLOSER[word] or (_IS_UNSPACED[word] and _IS_UNSPACED[before])):
            starts.append(index)
    return (slice(*bounds) for bounds in pairwise([*starts, len(words)]))


def shared_out(pieces: Sequence[str], words: Sequence[str]) -> list[int]:
    """How many of a clause's pieces each word has: `▁ 今天 好` over `今 天 好` gives 2, 0 and 1."""
    starts = list(accumulate((max(1, _WIDTH[word]) for word in words[:-1]), initial=0))
    counts = [0] * len(words)
    for start in accumulate((_WIDTH[piece] for piece in pieces[:-1]), initial=0):
        counts[bisect_right(starts, start) - 1] += 1
    return counts
