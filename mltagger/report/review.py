"""`--output_format=review`: the page with editing, whose download `train --corrections` reads."""

import hashlib
from collections.abc import Iterator
from itertools import chain
from typing import Any

from mltagger.analysis.teaching import teaching_order
from mltagger.core.showing import Showing
from mltagger.core.spans import OUTSIDE, Span
from mltagger.report.colours import numbers
from mltagger.report.judged import Judged
from mltagger.report.page import read_entries, render
from mltagger.report.rendering import script_data
from mltagger.report.viewer import viewer

_SUGGESTIONS = 5


def write(showing: Showing) -> Iterator[str]:
    """The first model's results are the ones to correct."""
    entries, fault = read_entries(showing)
    entries = [entry for entry in entries if entry.row[0].result.tokens]
    entries = [entries[i] for i in teaching_order([entry.row[0].result for entry in entries])]
    context = viewer(showing.models, entries)
    data, labels = context["data"], showing.models[0].labels
    for record, entry in zip(data["records"], entries, strict=True):
        record |= _proposal(entry.row[0])
    data["review"] = {
        "names": list(numbers(labels)),
        "cleared": labels.outside if OUTSIDE in numbers(labels) else OUTSIDE,
        "mayHaveNone": labels.kind == "any" or labels.none is not None,
        "source": [showing.name, *context["names"]],
    }
    # Browsers give all local files one storage, so the work is kept under the page's content.
    data["review"]["digest"] = hashlib.sha256(script_data(data).encode()).hexdigest()
    yield from render("review.html", showing, fault, context | {"threshold": None})


def _proposal(judged: Judged) -> dict[str, Any]:
    """What accepting a record unchanged would say, and what a download needs to say it."""
    result, labels = judged.result, judged.result.label_set
    number_of, text = numbers(labels), result.text
    runs = result.spans
    if labels.kind == "tags":
        runs = [Span(index, index + 1, tag) for index, tag in enumerate(result.labels)]
    data: dict[str, Any] = {"runs": [(start, end, number_of[name]) for start, end, name in runs]}
    if text.raw is None or text.offsets is None or labels.kind == "tags":
        data["tokens"] = text.tokens
    else:
        data["offsets"] = list(chain.from_iterable(text.offsets))
    if labels.flags_words:
        # A correction replaces a training record, so the file's own labels outrank the model's.
        names = judged.gold_labels
        if names is None or not number_of.keys() >= set(names):
            names = [candidate.label for candidate in judged.applying]
        scores = result.label_scores
        likely = sorted(number_of, key=lambda name: -scores.get(name, 0))[:_SUGGESTIONS]
        data["labels"] = [number_of[name] for name in names]
        data["likely"] = [number_of[name] for name in likely]
    return data
