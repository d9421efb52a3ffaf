"""What a word's spelling shows. Stored models depend on these, so add to them but change none."""

import functools
import re
from collections.abc import Callable
from itertools import groupby

_DIGIT = re.compile(r"\d")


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


def _sliced(part: slice) -> Callable[[list[str], list[str]], list[str]]:
    return lambda forms, words: [word[part] for word in words]


# Each takes forms and their plain words, and gives a value for each.
VIEWS: dict[str, Callable[[list[str], list[str]], list[str]]] = {
    "form": lambda forms, words: forms,
    "word": lambda forms, words: words,
    "shape": lambda forms, words: list(map(shape, forms)),
    "head": lambda forms, words: [word.partition("-")[0] for word in words],
    "tail": lambda forms, words: [word.rpartition("-")[2] for word in words],
    **{f"prefix{n}": _sliced(slice(n)) for n in range(1, 5)},
    **{f"suffix{n}": _sliced(slice(-n, None)) for n in range(1, 6)},
}
