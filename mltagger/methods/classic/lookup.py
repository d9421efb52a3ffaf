"""Looking words up in a model that holds only their digests."""

from collections.abc import Callable, Iterable
from itertools import count

from mltagger.core.memo import Memo
from mltagger.core.privacy import digest


def key_function(hashed: bool) -> Callable[[str], str]:
    """From a string to what a model lists for it. Formats 1 and 2 list the string itself."""
    return Memo(digest).__getitem__ if hashed else str


def listed(strings: Iterable[str]) -> list[str]:
    """Their digests, in an order that tells nothing of the texts."""
    return sorted(map(digest, set(strings)))


def numbered(keys: Iterable[str], first: int = 0) -> dict[str, int]:
    return dict(zip(keys, count(first)))
