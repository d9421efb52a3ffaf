"""A run's `report.html`."""

import html
from collections.abc import Sequence
from pathlib import Path

from mltagger.core.example import Example
from mltagger.core.tagged import Tagged
from mltagger.evaluation.counts import Results
from mltagger.methods.model import Model
from mltagger.system.files import write_text


def write_run_report(
    path: Path,
    model: Model,
    results: Results,
    history: Sequence[Results],
    verdict: Sequence[str],
    name: str,
    examples: Sequence[Example],
    tagged: Sequence[Tagged],
) -> None:
    lines = [*verdict, *(f"{key}: {value}" for key, value in results.items())]
    body = "".join(f"<p>{html.escape(line)}</p>" for line in lines)
    write_text(path, f'<!DOCTYPE html><meta charset="utf-8">{body}')
