"""Running commands in turn, and printing what they took."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

Command = Sequence[object]
Figures = dict[str, float]

MLTAGGER = (sys.executable, "-m", "mltagger")
PEERS = Path(__file__).parent / "peers"
_PROBES = Path(__file__).parent / "probes"
_RESULT = re.compile(r"^(\w+_(?:time|accuracy)): (\S+)$", re.MULTILINE)


def probe(name: str, *arguments: object) -> Command:
    return sys.executable, _PROBES / f"{name}.py", *arguments


def run(command: Command, status: int = 0) -> Figures:
    """The process's `seconds` and `peak_mb`, and whatever figures it printed.

    Those are a last line of JSON, and the times and accuracies that mltagger and the original
    print: the last of each key, and the first as `first_KEY`.
    """
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err)
        _, result, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(result)
        if process.returncode != status:
            err.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{err.read()[-2000:]}")
        out.seek(0)
        printed = "" if "tag" in command else out.read()
    figures = {"seconds": seconds, "peak_mb": usage.ru_maxrss / 1024}
    for key, value in _RESULT.findall(printed):
        figures[key] = float(value)
        figures.setdefault(f"first_{key}", float(value))
    return figures | (json.loads(printed.splitlines()[-1]) if printed.endswith("}\n") else {})


def in_turn(commands: Mapping[str, Command], repeats: int, status: int = 0) -> dict[str, Figures]:
    """Medians. The commands alternate, so that a machine's slow spell falls on all of them."""
    runs: dict[str, list[Figures]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            runs[name].append(run(command, status))
    return {
        name: {key: statistics.median(figures[key] for figures in each) for key in each[0]}
        for name, each in runs.items()
    }


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(shown, row))} |", flush=True)


def shown(cell: object) -> str:
    if not isinstance(cell, float):
        return "-" if cell is None else str(cell)
    return f"{float(f'{cell:.3g}'):,.0f}" if cell >= 100 else f"{cell:.3g}"
