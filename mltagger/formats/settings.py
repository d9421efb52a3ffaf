from dataclasses import dataclass

from mltagger.core.settings import Settings, setting
from mltagger.formats import FORMATS


@dataclass(frozen=True)
class ReadSettings(Settings):
    """Reading files"""

    input_format: str = setting("auto", "How to read data files.", choices=("auto", *FORMATS))
    encoding: str = setting("utf-8", "The encoding of data files.")
    separator: str | None = setting(
        None, "What parts a table's cells, such as `;` or `tab`; blank finds it.", verbatim=True
    )
    header: bool | None = setting(None, "Whether a table's first row names it; blank finds out.")
    sheet: str | None = setting(None, "A workbook's sheet, by name or number from 1.")
    text_column: str | None = setting(None, "The text or token column, by name or number from 1.")
    label_column: str | None = setting(
        None, "The label column, by name or number from 1; or a 0/1 column for each, with commas."
    )
    label_separator: str | None = setting(
        None, "What parts several labels in a cell, or `none`; blank finds it.", verbatim=True
    )
    feature_columns: str | None = setting(
        None, "Further columns for `crf` and `logistic` to read, joined by commas."
    )
