"""`--output_format=conll`: a line for each token, and a blank line after each record."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from mltagger.core.errors import UserError
from mltagger.core.gold import examples_of
from mltagger.core.labels import Labels
from mltagger.core.record import Record
from mltagger.core.showing import Row, Showing, ShownModel
from mltagger.core.spans import OUTSIDE
from mltagger.core.tagged import Tagged

_BREAKS = re.compile(r"[\t\r\n]")


def write(showing: Showing) -> Iterator[str]:
    for batch in showing.batches:
        yield "".join([_block(row, showing.models) for row in batch])


def _block(row: Row, models: Sequence[ShownModel]) -> str:
    if not row.record.tokens:
        return "\n"
    cells = _input_cells(row.record)
    if not models[0].supervised:
        columns = [list(map(" ".join, cells))]  # As the original prints them.
    else:
        columns = [list(map("\t".join, cells)), *_gold_column(row.record, models[0].labels)]
    for result, model in zip(row.results, models, strict=True):
        columns += [result.labels] if model.supervised else _score_columns(result)
    return "\n".join(map("\t".join, zip(*columns, strict=True))) + "\n\n"


def _score_columns(result: Tagged) -> list[list[str]]:
    columns, length = [[f"{score:.8g}" for score in result.scores]], len(result.tokens)
    if result.score is not None:
        columns.append([f"{result.score:.8g}"] * length)
    if not result.label_set.is_binary:
        of_text = "|".join(result.text_labels) or result.label_set.outside
        columns += [_on_one_line(result.labels), _on_one_line([of_text]) * length]
    return columns


def _input_cells(record: Record) -> list[list[str]]:
    text = record.text
    if text.columns is not None:
        return text.columns
    # A token from a JSON list may hold anything.
    tokens = _on_one_line(text.tokens) if text.raw is None else text.tokens
    if record.tags is None:
        return [[token] for token in tokens]
    return [list(pair) for pair in zip(tokens, _on_one_line(record.tags), strict=True)]


def _gold_column(record: Record, labels: Labels) -> list[list[str]]:
    """Scorers want the gold tag last but one, so it is repeated where the input has it not last."""
    text, tags = record.text, record.tags
    if tags is None:
        return []
    if len(labels.negatives + labels.positives) > len(labels.tags):  # Several became one.
        with suppress(UserError):  # The input may hold any labels.
            tags = examples_of([record], labels, "")[0].gold_tags or tags
    elif text.columns is None or text.label_column == len(text.columns[0]) - 1:
        return []
    return [_on_one_line(tags)]


def _on_one_line(cells: Sequence[str | None]) -> list[str]:
    return [OUTSIDE if cell is None else _BREAKS.sub(" ", cell) for cell in cells]
