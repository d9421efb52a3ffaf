import json
from collections.abc import Iterator

import pyarrow
from pyarrow.parquet import ParquetFile

from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.formats.class_labels import with_names
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading
from mltagger.formats.records import Row, read_rows

_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20


def read_parquet(lines: Lines, reading: Reading) -> tuple[str, Iterator[Record]]:
    return read_rows(_rows(lines), lines.name, reading, "parquet", lines.left_out)


def _rows(lines: Lines) -> Iterator[Row]:
    number = 0
    try:
        with lines.binary() as file:
            table = ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            about = json.loads((table.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
            for batch in table.iter_batches(_BATCH_ROWS):
                bulk = batch.nbytes // max(1, len(batch))
                for row in with_names(batch.to_pylist(), about.get("info", {}).get("features", {})):
                    number += 1
                    yield Row(f"{lines.name}, row {number}", row, bulk)
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"{lines.name} is no whole Parquet file ({error}).") from None
