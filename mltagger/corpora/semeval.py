"""Sentiment in tweets: SemEval-2013 task 2 (Nakov et al. 2013).

Subtask A labels phrases and gives the token labels. Subtask B labels whole tweets and gives the
sentence labels, which are not the OR of the token labels.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.corpora.common import Splits, find_files, marked_sentence
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings

_FILES = {
    "train": ("twitter-train-cleansed-A.txt", "twitter-train-B.txt"),
    "dev": ("twitter-dev-gold-A.tsv", "twitter-dev-gold-B.tsv"),
    "test": ("twitter-test-gold-A.tsv", "twitter-test-gold-B.tsv"),
}
_WHERE_FROM = (
    "They are the SemEval-2013 task 2 files with the tweets' text, from the task's organisers "
    "(https://www.cs.york.ac.uk/semeval-2013/task2/)."
)
_ESCAPE = re.compile(r'\\u([0-9a-fA-F]{4})|\\(")')


def read_negative(source: str | None) -> Splits:
    return _read(source, "negative")


def read_positive(source: str | None) -> Splits:
    return _read(source, "positive")


def _read(source: str | None, polarity: str) -> Splits:
    paths = iter(find_files(source, [n for pair in _FILES.values() for n in pair], _WHERE_FROM))
    return {split: list(_tweets(next(paths), next(paths), polarity)) for split in _FILES}


def _tweets(phrase_file: Path, tweet_file: Path, polarity: str) -> Iterator[Record]:
    marked: dict[str, set[int]] = defaultdict(set)
    texts, labels = defaultdict(set), defaultdict(set)
    for tweet, _, label, text in _rows(tweet_file, 4):
        labels[tweet].add(label if label in ("positive", "negative") else "neutral")
        texts[tweet].add(text)
    for tweet, _, first, last, label, text in _rows(phrase_file, 6):
        texts[tweet].add(text)
        if label == polarity:
            marked[tweet].update(range(int(first), int(last) + 1))
    if not (labels and marked):
        empty = phrase_file if labels else tweet_file
        raise UserError(f"{empty} has no {polarity} rows. {_WHERE_FROM}")
    for tweet, label_set in labels.items():
        if len(label_set) > 1 or len(texts[tweet]) > 1:
            continue
        words = enumerate(texts[tweet].pop().split(" "))  # Indices count empty fields too.
        pieces = ((_unescape(word) + " ", index in marked[tweet]) for index, word in words)
        sentence = marked_sentence(pieces, polarity[:3].upper())
        sentence.labels = (f"{polarity in label_set:d}",)
        if sentence.tokens:
            yield sentence


def _rows(path: Path, width: int) -> Iterator[list[str]]:
    lines = Lines(str(path), Reading(ReadSettings()))
    for number, line in enumerate(lines, 1):
        cells = line.rstrip().split("\t", width - 1)
        if len(cells) == width and all(map(str.isdecimal, cells[2:-2])):
            yield [*cells[:-2], cells[-2].strip('"'), cells[-1]]
        elif line.strip():
            raise UserError(f"{lines.place(number)} is not a SemEval row of {width} fields.")


def _unescape(word: str) -> str:
    return html.unescape(_ESCAPE.sub(lambda match: match[2] or chr(int(match[1], 16)), word))
