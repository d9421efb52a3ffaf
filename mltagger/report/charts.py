"""Learning curves, as coordinates for `run.html` to draw."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mltagger.evaluation.counts import Results

_TITLES = {
    "cost_avg": "Loss per text",
    "sent_f": "Text F1",
    "sent_macro_f": "Macro F1",
    "tok_0_f": "Word F1",
    "tok_0_map": "Word MAP",
    "tok_accuracy": "Word accuracy",
    "span_f": "Span F1",
}


class Point(NamedTuple):
    """`x` and `y` run from 0 to 100, and `y` downwards."""

    x: float
    y: float
    epoch: int
    value: float


class Chart(NamedTuple):
    title: str
    low: float
    high: float
    lines: dict[str, list[Point]]


def across(epoch: float, epochs: int) -> float:
    return round(100 * epoch / (epochs - 1), 2) if epochs > 1 else 50


def charts(history: Sequence[Results], several: bool) -> Iterator[Chart]:
    """With `several` labels, macro F1 stands in for the F1 of having any."""
    for key, title in _TITLES.items():
        if key == ("sent_f" if several else "sent_macro_f"):
            continue
        series = {
            split: values
            for split in ("train", "dev")
            if (values := [results[k] for results in history if (k := f"{split}_{key}") in results])
        }
        if not series:
            continue
        low, high = min(map(min, series.values())), max(map(max, series.values()))
        lines = {
            split: [
                Point(across(epoch, len(history)), _down(value, low, high), epoch, value)
                for epoch, value in enumerate(values)
            ]
            for split, values in series.items()
        }
        yield Chart(title, low, high, lines)


def _down(value: float, low: float, high: float) -> float:
    return round(100 * (high - value) / (high - low), 2) if high > low else 50
