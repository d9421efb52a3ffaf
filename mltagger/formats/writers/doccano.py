"""`--output_format=doccano`: JSON Lines for a sequence labelling project."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from mltagger.core.showing import Showing
from mltagger.core.tagged import Tagged
from mltagger.formats.writers.annotation import marks_of, other_fields, string_of
from mltagger.formats.writers.values import as_json


def write(showing: Showing) -> Iterator[str]:
    """doccano refuses an empty text, and may misjudge the encoding of all but ASCII."""
    for batch in showing.batches:
        results = (row.results[0] for row in batch if row.record.tokens)
        yield "".join([as_json(_example(result), in_ascii=True) + "\n" for result in results])


def _example(result: Tagged) -> dict[str, Any]:
    text = string_of(result.text)
    # doccano counts as JavaScript does, in UTF-16 units, of which most emoji take two.
    wide = [i for i, character in enumerate(text) if character > "\uffff"]
    spans = [
        [start + bisect_left(wide, start), end + bisect_left(wide, end), label]
        for start, end, label, _ in marks_of(result)
    ]
    # doccano exports other keys unchanged. Nested, they cannot be taken for a person's labels.
    predicted = {"text_labels": result.text_labels, "label_scores": result.label_scores}
    return {
        "text": text,
        "label": spans,
        "predicted": predicted,
        "input": other_fields(result.text),
    }
