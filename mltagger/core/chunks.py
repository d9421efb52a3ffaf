from collections.abc import Iterable, Iterator
from typing import Protocol

_CHARACTERS_PER_TOKEN = 100  # About what a token and its results take in memory.


class Sized(Protocol):
    @property
    def tokens(self) -> list[str]: ...

    @property
    def bulk(self) -> int: ...


def chunks[T: Sized](items: Iterable[T], tokens: int) -> Iterator[list[T]]:
    """Consecutive texts, records or examples, about `tokens` tokens at a time."""
    chunk: list[T] = []
    size = 0
    try:
        for item in items:
            chunk.append(item)
            size += len(item.tokens) + 1 + item.bulk // _CHARACTERS_PER_TOKEN
            if size >= tokens:
                yield chunk
                chunk, size = [], 0
    except ValueError:
        # The records before a bad one still get their results.
        if chunk:
            yield chunk
        raise
    if chunk:
        yield chunk
