from dataclasses import dataclass

from mltagger.core.settings import Settings, setting

FORMATS = ("auto", "columns", "conllu", "table", "jsonl", "text")


@dataclass(frozen=True)
class ReadSettings(Settings):
    """Reading files"""

    input_format: str = setting("auto", "How to read data files.", choices=FORMATS)
    encoding: str = setting("utf-8", "The encoding of data files.")
    text_column: str | None = setting(None, "The text or token column, by name or number from 1.")
    label_column: str | None = setting(None, "The label column, by name or number from 1.")
    feature_columns: str | None = setting(
        None, "Further columns for `crf` and `logistic` to read, joined by commas."
    )
