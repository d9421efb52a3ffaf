"""What a word's spelling shows. Stored models depend on these, so add to them but change none."""

import functools
import re
from itertools import groupby

from mltagger.core.forms import compose

_DIGIT = re.compile(r"\d")

# The names of what `spell` gives.
VIEWS = ["form", "word", "head", "tail", "shape"]
VIEWS += [f"prefix{n}" for n in range(1, 5)] + [f"suffix{n}" for n in range(1, 6)]


def plain(word: str) -> str:
    """In lower case, with 0 for every digit."""
    return word.lower() if word.isalpha() else _DIGIT.sub("0", word.lower())


def shape(word: str) -> str:
    """`McCain-08` gives `XxXx-0`."""
    if word.isascii() and word.isalpha() and word[1:].islower():
        return "x" if word[0].islower() else "Xx"
    return "".join(kind for kind, _ in groupby(map(_kind, word)))[:6]


@functools.lru_cache(maxsize=4096)
def _kind(char: str) -> str:
    return "X" if char.isupper() else "x" if char.isalpha() else "0" if char.isdigit() else char


def spell(token: str) -> tuple[str, ...]:
    form = compose(token)
    word = plain(form)
    wholes = form, word, word.partition("-")[0], word.rpartition("-")[2], shape(form)
    prefixes = word[:1], word[:2], word[:3], word[:4]
    return *wholes, *prefixes, word[-1:], word[-2:], word[-3:], word[-4:], word[-5:]
