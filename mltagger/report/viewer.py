"""The part that every page has: a summary, controls, a key and the records."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mltagger.core.showing import ShownModel
from mltagger.report.colours import hues, numbers
from mltagger.report.judged import Check, Judged
from mltagger.report.markup import chip, id_of, none_name, record_html
from mltagger.report.rendering import as_name
from mltagger.report.summary import summarise


class Entry(NamedTuple):
    """A record's number in its file, and what each model made of it."""

    number: int
    row: Sequence[Judged]


def viewer(models: Sequence[ShownModel], entries: Sequence[Entry]) -> dict[str, Any]:
    """What `viewer.html` needs. Its scripts get `data`."""
    names = [m.name if m.method in m.name else f"{m.name} ({m.method})" for m in models]
    summary = summarise([entry.row[0] for entry in entries], models[0].labels)
    everything = [judged for entry in entries for judged in entry.row]
    checked = [e.row[0] for e in entries if e.row[0].text_check or e.row[0].word_check]
    return {
        "models": models,
        "names": names,
        "summary": summary,
        "size": len(entries),
        "chip": chip,
        "legends": {model.labels: hues(model.labels) for model in models},
        "kinds": {"flags" if m.labels.flags_words else m.labels.kind for m in models},
        "threshold": next((model.threshold for model in models if model.labels.flags_words), None),
        "has_gold_words": any(j.word_check and j.result.label_set.flags_words for j in everything),
        "has_gold": any(judged.text_check or judged.word_check for judged in everything),
        "mistakes": sum(judged.badness > 0 for judged in checked) if checked else None,
        "records": (record_html(entry.row, names, entry.number) for entry in entries),
        "data": {
            "models": list(map(_model_data, models)),
            "phrases": [[phrase.phrase, held] for phrase, held in summary.phrases.items()],
            "records": list(map(_record_data, entries)),
        },
    }


def _model_data(model: ShownModel) -> dict[str, Any]:
    labels = model.labels
    return {
        "kind": labels.kind,
        "threshold": model.threshold,
        "labels": [{"name": as_name(name), "hue": hue} for name, hue in hues(labels).items()],
        "none": as_name(none_name(labels)),
    }


def _record_data(entry: Entry) -> dict[str, Any]:
    text = entry.row[0].result.text
    data = {
        "number": entry.number,
        "text": " ".join(text.tokens) if text.raw is None else text.raw,
        "score": round(entry.row[0].standing, 6),
        "results": list(map(_result_data, entry.row)) if text.tokens else [],
    }
    return data | ({"id": own_id} if (own_id := id_of(text)) else {})


def _result_data(judged: Judged) -> dict[str, Any]:
    number_of = numbers(judged.result.label_set)
    data: dict[str, Any] = {
        "labels": [(number_of[c.label], c.level, round(c.score, 2)) for c in judged.candidates]
    }
    if judged.result.text_scores is None:
        data["byWords"] = 1
    checks = {"text": judged.text_check, "words": judged.word_check}
    return data | {key: _rounded(check) for key, check in checks.items() if check}


def _rounded(check: Check) -> Check:
    return check._replace(weight=round(check.weight, 4))
