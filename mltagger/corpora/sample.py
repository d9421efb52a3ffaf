"""The bundled corpus of hedged and plain sentences. A model wrote and labelled them."""

import re
from importlib import resources

from mltagger.core.record import Record
from mltagger.corpora.common import Splits, marked_sentence


def read(source: str | None) -> Splits:
    folder = resources.files("mltagger.corpora") / "sample_data"
    return {
        split: list(map(_sentence, (folder / f"{split}.txt").read_text("utf-8").splitlines()))
        for split in ("train", "dev", "test")
    }


def _sentence(line: str) -> Record:
    pieces = re.split(r"[\[\]]", line)
    return marked_sentence(((text, index % 2 == 1) for index, text in enumerate(pieces)), "C")
