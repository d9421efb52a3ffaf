"""What the classic peers share: reading column files, and timing a tagger on them."""

import json
import statistics
import time
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

Rows = list[list[str]]  # A sentence. Each row is a word, any feature columns, and perhaps a tag.
Tag = Callable[[Rows], list[str]]


def read(path: str) -> list[Rows]:
    """CoNLL-U gives word and UPOS."""
    lines = [line.strip(" \t") for line in Path(path).read_text("utf-8").split("\n")]
    blocks = [list(block) for filled, block in groupby(lines, bool) if filled]
    sentences = [[line.split("\t" if "\t" in line else " ") for line in block] for block in blocks]
    if path.endswith(".conllu"):
        return [[[row[1], row[3]] for row in rows if row[0].isdecimal()] for rows in sentences]
    return sentences


def measure(train: Callable[[list[Rows]], Tag], train_path: str, test_path: str) -> None:
    """Prints one JSON line."""
    sentences, test = read(train_path), read(test_path)
    tag = train(sentences)

    seconds, correct = [], 0
    for rows in test:
        unlabelled = [row[:-1] for row in rows]
        start = time.perf_counter()
        tags = tag(unlabelled)
        seconds.append(time.perf_counter() - start)
        correct += sum(row[-1] == given for row, given in zip(rows, tags, strict=True))
    tokens = sum(map(len, test))
    results = {
        "tag_tokens_per_s": tokens / sum(seconds),
        "one_sentence_ms": 1000 * statistics.median(seconds),
        "accuracy": correct / tokens,
    }
    print(json.dumps(results))
