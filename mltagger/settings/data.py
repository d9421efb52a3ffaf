from dataclasses import dataclass

from mltagger.core.settings import setting

CORPORA = ("sample", "conll10", "fce", "semeval13_neg", "semeval13_pos")
CORPUS_DEFAULT_LABELS = {"fce": "c"}
FORMATS = ("auto", "columns", "conllu", "table", "jsonl", "text")


@dataclass(frozen=True)
class ReadSettings:
    """Reading files"""

    input_format: str = setting("auto", "How to read data files.", choices=FORMATS)
    encoding: str = setting("utf-8", "The encoding of data files.")
    text_column: str | None = setting(None, "The text or token column, by name or number from 1.")
    label_column: str | None = setting(None, "The label column, by name or number from 1.")
    feature_columns: str | None = setting(
        None, "Further columns for `crf` and `logistic` to read, joined by commas."
    )


@dataclass(frozen=True)
class DataSettings:
    """Data and labels"""

    path_train: str | None = setting(None, "Training data. Commas join several files.")
    path_dev: str | None = setting(None, "Data that picks the best epoch. Commas join files.")
    path_test: str | None = setting(None, "Test data. Colons separate sets; commas join files.")
    dev_fraction: float = setting(
        0.1, "With no dev file, the share drawn from the training data.", least=0, most=0.5
    )
    corpus: str | None = setting(
        None, "A known corpus, which fills the `path_*` keys left blank.", choices=CORPORA
    )
    corpus_source: str | None = setting(None, "A folder holding that corpus's official files.")
    default_label: str = setting("O", "The negative label; every other label is positive.")
    positive_label: str | None = setting(
        None, "The labels to find, joined by commas; every other label is negative."
    )
    max_train_sent_length: int = setting(
        -1, "Longer training sentences are left out; 0 or less is off."
    )
