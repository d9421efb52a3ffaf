"""`--output_format=conll`: a line for each token, and a blank line after each record."""

import re
from collections.abc import Iterator

from mltagger.core.text import Sentence
from mltagger.core.tagged import Tagged
from mltagger.methods.model import Tagger
from mltagger.report.tagging import Row, Tagging, with_gold

_BREAKS = re.compile(r"[\t\r\n]")


def write(tagging: Tagging) -> Iterator[str]:
    for batch in tagging:
        yield "".join([_block(row, tagging.taggers) for row in batch])


def _block(row: Row, taggers: list[Tagger]) -> str:
    if not row[0].tokens:
        return "\n"
    cells = _input_cells(row[0].sentence)
    if not taggers[0].supervised:
        columns = [list(map(" ".join, cells))]  # As the original prints them.
    else:
        columns = [list(map("\t".join, cells)), *_gold_column(row[0], taggers[0])]
    for result, tagger in zip(row, taggers, strict=True):
        if tagger.supervised:
            columns.append(result.labels)
            continue
        columns.append([f"{score:.8g}" for score in result.scores])
        if result.score is not None:
            columns.append([f"{result.score:.8g}"] * len(cells))
    return "\n".join(map("\t".join, zip(*columns, strict=True))) + "\n\n"


def _input_cells(sentence: Sentence) -> list[list[str]]:
    if sentence.columns is not None:
        return sentence.columns
    tokens = sentence.tokens
    if sentence.text is None:  # A token from a JSON list may hold anything.
        tokens = [_BREAKS.sub(" ", token) for token in tokens]
    if sentence.labels is None:
        return [[token] for token in tokens]
    labels = [_BREAKS.sub(" ", label) for label in sentence.labels]
    return [list(pair) for pair in zip(tokens, labels, strict=True)]


def _gold_column(result: Tagged, tagger: Tagger) -> list[list[str]]:
    """Scorers want the gold tag last but one, so it is repeated where the input has it not last."""
    sentence, label_map = result.sentence, tagger.label_map
    if sentence.labels is None:
        return []
    if label_map and len(label_map.negatives + label_map.positives) > len(result.tagset.tags):
        return [result.tagset.gold(with_gold(result, tagger).sentence) or sentence.labels]
    is_last = sentence.columns is None or sentence.label_column == len(sentence.columns[0]) - 1
    return [] if is_last else [sentence.labels]
