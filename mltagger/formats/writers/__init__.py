"""The table of output formats. It imports no writer, so that reading it costs nothing."""

from typing import NamedTuple


class Writer(NamedTuple):
    """
    Attributes:
        module: Its `write` turns a `Showing` into pieces of text.
        is_page: Whether it shows gold labels, and has a limit on its size.
        is_table: Whether it needs every field of the input in the first record.
    """

    module: str
    is_page: bool = False
    is_table: bool = False


WRITERS = {
    "conll": Writer("formats.writers.conll"),
    "jsonl": Writer("formats.writers.jsonl"),
    "csv": Writer("formats.writers.spreadsheet", is_table=True),
    "color": Writer("formats.writers.terminal"),
    "html": Writer("report.page", is_page=True),
    "review": Writer("report.review", is_page=True),
    "doccano": Writer("formats.writers.doccano"),
    "labelstudio": Writer("formats.writers.label_studio"),
}
