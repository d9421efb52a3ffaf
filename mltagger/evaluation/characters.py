"""Character F1, as in SemEval-2021 task 5."""

from collections.abc import Sequence

from mltagger.core.record import CharSpan
from mltagger.core.tagged import Tagged


def character_f(gold: Sequence[CharSpan], result: Tagged) -> float:
    """1 where neither side marks anything. A gold span that has a label must match it."""
    offsets = result.offsets or []
    given = {
        character: span.label
        for span in result.spans
        for character in range(offsets[span.start][0], offsets[span.end - 1][1])
    }
    wanted = {(c, span.label) for span in gold for c in range(span.start, span.end)}
    correct = {c for c, label in wanted if c in given and label in ("", given[c])}
    total = len(given) + len({character for character, _ in wanted})
    return 2 * len(correct) / total if total else 1.0
