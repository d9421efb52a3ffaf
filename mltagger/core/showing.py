"""What a writer or a page is given: a file's records, and what each model made of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mltagger.core.example import Example
from mltagger.core.labels import Labels
from mltagger.core.record import Record
from mltagger.core.tagged import Tagged


class ShownModel(NamedTuple):
    name: str
    method: str
    labels: Labels
    threshold: float
    supervised: bool


class Row(NamedTuple):
    """`results` has one for each model. On a page so has `golds`, None for unknown labels."""

    record: Record
    results: Sequence[Tagged]
    golds: Sequence[Example | None] = ()


@dataclass
class Showing:
    """`batches` streams, once."""

    name: str
    models: Sequence[ShownModel]
    batches: Iterable[Sequence[Row]]
