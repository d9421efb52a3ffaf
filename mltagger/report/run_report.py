"""A run's `report.html`."""

from collections.abc import Sequence
from pathlib import Path

from mltagger.data.tagged import Tagged
from mltagger.evaluation.counts import Results
from mltagger.methods.tagger import Tagger


def write_run_report(
    path: Path, tagger: Tagger, history: Sequence[Results], name: str, tagged: Sequence[Tagged]
) -> None:
    """`tagged` is the set called `name`; `history` is empty for a method without epochs."""
