"""How every contender is timed. It needs only the standard library, so any Python can run it."""

import json
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

_WARM_SHARE = 4
_SINGLES, _SINGLES_SECONDS = 200, 0.75


def read_texts(path: str) -> list[list[str]]:
    """A text a line, with spaces between its words."""
    return [line.split(" ") for line in Path(path).read_text("utf-8").split("\n") if line]


def seconds(work: Callable[[Sequence], object], texts: Sequence) -> float:
    start = time.perf_counter()
    work(texts)
    return time.perf_counter() - start


def report(texts: Sequence, *ways: Callable[[Sequence], object], **more: float) -> None:
    """Prints as JSON the words a second of the quickest way, and the median time for one text.

    A quarter of the texts warm each way up, and choose between them.
    """
    sample = texts[::_WARM_SHARE]
    seconds(ways[0], texts[:1])
    best = min(ways, key=lambda way: seconds(way, sample))
    figures = {"words_per_s": sum(map(len, texts)) / seconds(best, texts)}
    singles: list[float] = []
    while len(singles) < min(_SINGLES, len(texts)) and sum(singles[3:]) < _SINGLES_SECONDS:
        singles.append(seconds(best, [texts[len(singles)]]))
    print(json.dumps(figures | {"one_text_ms": 1000 * statistics.median(singles)} | more))
