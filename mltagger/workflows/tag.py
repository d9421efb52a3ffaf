"""A file on its way through one or more models, and out in some format."""

import os
import pkgutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mltagger.core.chunks import chunks
from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.core.showing import Row, Showing, ShownModel
from mltagger.core.text import Text
from mltagger.formats.memory import records_from
from mltagger.formats.reading import Reading, numbering_repeats
from mltagger.formats.source import DataFile, open_file
from mltagger.formats.writers import WRITERS
from mltagger.formats.writers.annotation import string_of
from mltagger.methods.model import Model
from mltagger.report.limits import within_limits
from mltagger.system.log import log
from mltagger.system.spool import spooled
from mltagger.workflows.file_gold import Census, gold_of
from mltagger.workflows.records import Data

_MAX_COLUMNS = 16_000  # About what a spreadsheet can open.
_BYTES_PER_FIELD = 40


class NamedModel(NamedTuple):
    """`overridden` says whether it tags by another method than it was trained with."""

    name: str
    model: Model
    overridden: bool = False


def open_for(models: Sequence[Model], path: str, read_settings: Mapping[str, Any]) -> DataFile:
    """All models see the first one's tokens."""
    features = {model.reading.feature_columns for model in models} - {None}
    if len(features) > 1:
        raise UserError("These models read different feature_columns. Tag with each in turn.")
    given = {"feature_columns": next(iter(features), None), **read_settings}
    file = open_file(path, Reading.for_model(models[0], **given))
    if not file.typed:
        log.info(f"Reading {file}")
    return file


def read_texts(model: Model, data: Data, read_settings: Mapping[str, Any]) -> Iterator[Text]:
    if isinstance(data, str | os.PathLike):
        records = open_for([model], os.fspath(data), read_settings).records
    else:
        records = records_from(data, Reading.for_model(model, **read_settings))
    return (record.text for record in records)


def write_tagged(
    named: Sequence[NamedModel], file: DataFile, output_format: str, **options: Any
) -> Iterator[str]:
    """Yields the output piece by piece. `options` are the writer's."""
    writer, models = WRITERS[output_format], [model for _, model, _ in named]
    if writer.is_page:
        batches = _rows_with_gold(models, file)
    elif writer.is_table and file.format in ("json", "jsonl"):
        batches = _rows(models, _with_every_field(file.records), file.typed)
    else:
        batches = _rows(models, file.records, file.typed)
    write = pkgutil.resolve_name(f"mltagger.{writer.module}:write")
    return write(Showing(file.name, _shown(named), batches), **options)


def _shown(named: Sequence[NamedModel]) -> list[ShownModel]:
    paths = [name for name, _, _ in named]
    names = numbering_repeats(
        f"{name} ({model.settings.method})" if overridden or paths.count(name) > 1 else name
        for name, model, overridden in named
    )
    return [
        ShownModel(name, m.settings.method, m.labels, m.settings.threshold, m.method.supervised)
        for name, (_, m, _) in zip(names, named, strict=True)
    ]


def _rows(models: Sequence[Model], records: Iterable[Record], typed: bool) -> Iterator[list[Row]]:
    for chunk in chunks(records, 1 if typed else max(model.chunk_tokens for model in models)):
        texts = [record.text for record in chunk]
        results = zip(*(model.tag(texts) for model in models), strict=True)
        yield list(map(Row, chunk, results, strict=True))


def _rows_with_gold(models: Sequence[Model], file: DataFile) -> Iterator[list[Row]]:
    census = Census()
    with spooled(census.counting(within_limits(file.records, models=len(models)))) as records:
        fits = [(model.labels, census.fit(model.labels)) for model in models]
        if (census.of_texts or census.of_tokens) and not any(any(fit) for _, fit in fits):
            log.info(f"The labels in {file.name} are not the model's, so they are not shown.")
        for rows in _rows(models, records, typed=False):
            chunk = [row.record for row in rows]
            golds = zip(*(gold_of(chunk, labels, fit) for labels, fit in fits), strict=True)
            yield [row._replace(golds=gold) for row, gold in zip(rows, golds, strict=True)]


def _with_every_field(records: Iterable[Record]) -> Iterator[Record]:
    """A JSON field may first appear in the last record, and a header must name it."""
    blank: dict[str, None] = {}

    def noting_fields() -> Iterator[Record]:
        for record in records:
            blank.update(dict.fromkeys(record.text.fields or ["text"]))
            if len(blank) > _MAX_COLUMNS:
                raise UserError(
                    f"The records have over {_MAX_COLUMNS:,} different fields, which is too many "
                    "for a table. Use --output_format=jsonl."
                )
            yield record

    with spooled(noting_fields()) as replayed:
        for record in replayed:
            text = record.text
            text.fields = blank | (text.fields or {"text": string_of(text)})
            text.bulk += _BYTES_PER_FIELD * len(blank)
            yield record
