"""The table of input formats. Each reader takes `Lines` and a `Reading`.

It returns what it understood of the layout, in words, and the records.
"""

from typing import NamedTuple


class Format(NamedTuple):
    """`reader` is a `module:function` in this package. `suffixes` settle the format."""

    reader: str
    suffixes: tuple[str, ...] = ()


FORMATS = {
    "columns": Format("columns:read_columns"),
    "conllu": Format("columns:read_conllu", (".conllu",)),
    "table": Format("table:read_table", (".csv",)),
    "jsonl": Format("json_files:read_jsonl", (".jsonl", ".ndjson")),
    "json": Format("json_files:read_json"),
    "xlsx": Format("workbook:read_workbook", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")),
    "parquet": Format("parquet:read_parquet", (".parquet", ".pq")),
    "fasttext": Format("plain:read_fasttext"),
    "text": Format("plain:read_text"),
}
