"""`--output_format=jsonl`: one JSON object for each record."""

from collections.abc import Iterator
from typing import Any

from mltagger.core.sentences import telling_sentences
from mltagger.core.showing import Row, Showing
from mltagger.core.tagged import Tagged
from mltagger.formats.writers.values import as_json

_OF_THE_INPUT = ("text", "tokens", "offsets", "input")


def write(showing: Showing, sentences: int = 0) -> Iterator[str]:
    """Each record also gets up to `sentences` telling sentences for each of its labels."""
    for batch in showing.batches:
        yield "".join([as_json(_record(row, showing, sentences)) + "\n" for row in batch])


def _record(row: Row, showing: Showing, sentences: int) -> dict[str, Any]:
    record = _result(row.results[0], sentences)
    for model, result in zip(showing.models[1:], row.results[1:], strict=True):
        own = {k: v for k, v in _result(result, sentences).items() if k not in _OF_THE_INPUT}
        record.setdefault("also", []).append({"model": model.name} | own)
    return record


def _result(result: Tagged, sentences: int) -> dict[str, Any]:
    record = result.as_dict()
    if sentences and result.label_set.flags_words:
        record["sentences"] = telling_sentences(result, sentences)
    return record
