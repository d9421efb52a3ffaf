import statistics
from typing import Any

from mltagger.evaluation.counts import Results

_COLUMNS = {
    "sent_f": "Sentence F1",
    "tok_0_map": "MAP",
    "tok_0_p": "P",
    "tok_0_r": "R",
    "tok_0_f": "F1",
    "span_f": "Span F1",
    "tok_accuracy": "Accuracy",
}


class Comparison:
    """`runs` holds, for each system, the results of each seed."""

    def __init__(self, test_sets: int) -> None:
        self.test_sets = [f"test{index}" for index in range(test_sets)]
        self.runs: dict[str, list[Results]] = {}

    def add(self, system: str, results: Results) -> None:
        self.runs.setdefault(system, []).append(results)

    def as_dict(self) -> dict[str, dict[str, Any]]:
        """For each system and test key: the mean, the sample deviation and each seed's value."""
        keys = [f"{test}_{key}" for test in self.test_sets for key in _COLUMNS]
        return {
            system: {key: _summary([run[key] for run in runs]) for key in keys if key in runs[0]}
            for system, runs in self.runs.items()
        }

    def markdown(self) -> str:
        """The paper's table, in percent."""
        summaries, tables = self.as_dict(), []
        for test in self.test_sets:
            columns = {f"{test}_{key}": title for key, title in _COLUMNS.items()}
            keys = [key for key in columns if any(key in row for row in summaries.values())]
            if f"{test}_tok_0_f" in keys:
                keys = [key for key in keys if not key.endswith("accuracy")]
            rows = [[test, *(columns[key] for key in keys)]]
            rows += [
                [name, *(_cell(row.get(key)) for key in keys)] for name, row in summaries.items()
            ]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            rows.insert(1, ["-" * width for width in widths])
            tables.append(
                "".join(
                    f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |\n" for row in rows
                )
            )
        return "\n".join(tables)

    def __str__(self) -> str:
        return self.markdown()


def _summary(values: list[float]) -> dict[str, Any]:
    deviation = statistics.stdev(values) if len(values) > 1 else None
    return {"mean": statistics.mean(values), "std": deviation, "values": values}


def _cell(summary: dict[str, Any] | None) -> str:
    if summary is None:
        return "-"
    spread = "" if summary["std"] is None else f" ± {100 * summary['std']:.2f}"
    return f"{100 * summary['mean']:.2f}{spread}"
