"""`--output_format=html`: one self-contained page."""

from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import Any

from mltagger.core.errors import UserError
from mltagger.core.showing import Row, Showing
from mltagger.report.judged import Judged
from mltagger.report.rendering import template
from mltagger.report.viewer import Entry, viewer

_PIECES = 5000  # A template yields tiny pieces, and each that is written is flushed.


def write(showing: Showing) -> Iterator[str]:
    entries, fault = read_entries(showing)
    yield from render("page.html", showing, fault, viewer(showing.models, entries))


def read_entries(showing: Showing) -> tuple[list[Entry], UserError | None]:
    """Where the input breaks off, the records before the fault still get their page."""
    rows: list[Row] = []
    fault = None
    try:
        for batch in showing.batches:
            rows += batch
    except UserError as error:
        if not rows:
            raise
        fault = error
    by_model = [
        Judged.each([row.results[index] for row in rows], [row.golds[index] for row in rows])
        for index in range(len(showing.models))
    ]
    return [Entry(*pair) for pair in enumerate(zip(*by_model, strict=True), 1)], fault


def render(
    name: str, showing: Showing, fault: UserError | None, context: dict[str, Any]
) -> Iterator[str]:
    pieces = template(name).generate(context, title=Path(showing.name).name, fault=fault)
    yield from map("".join, batched(pieces, _PIECES, strict=False))
    if fault:
        raise fault
