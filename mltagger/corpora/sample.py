"""The bundled corpus of hedged and plain sentences. A model wrote and labelled them."""

import re
from importlib import resources

from mltagger.corpora.common import Splits, marked_sentence
from mltagger.core.text import Sentence


def read(source: str | None) -> Splits:
    folder = resources.files("mltagger.corpora") / "sample_data"
    return {
        split: list(map(_sentence, (folder / f"{split}.txt").read_text("utf-8").splitlines()))
        for split in ("train", "dev", "test")
    }


def _sentence(line: str) -> Sentence:
    pieces = re.split(r"[\[\]]", line)
    return marked_sentence(((text, index % 2 == 1) for index, text in enumerate(pieces)), "C")
