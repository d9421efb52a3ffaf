"""`--output_format=labelstudio`: a JSON list of tasks, with a prediction from each model."""

from collections.abc import Iterator, Sequence
from typing import Any
from xml.sax.saxutils import quoteattr

from mltagger.core.showing import Row, Showing, ShownModel
from mltagger.core.tagged import Tagged
from mltagger.formats.writers.annotation import mark_labels, marks_of, other_fields, string_of
from mltagger.formats.writers.values import as_json
from mltagger.system.log import log


def write(showing: Showing) -> Iterator[str]:
    log.info(f"Give the project this labeling interface:\n{_interface(showing.models)}")
    yield "["
    separator = "\n"
    try:
        for batch in showing.batches:
            if tasks := [as_json(_task(row, showing.models)) for row in batch if row.record.tokens]:
                yield separator + ",\n".join(tasks)
                separator = ",\n"
    except ValueError:
        yield "\n]\n"  # The records before a bad one can still be imported.
        raise
    yield "\n]\n"


def _interface(models: Sequence[ShownModel]) -> str:
    """Label Studio refuses a prediction whose names and labels are not in the project's."""
    of_words = dict.fromkeys(name for model in models for name in mark_labels(model.labels))
    judges = [model.labels for model in models if model.labels.flags_words]
    of_texts = dict.fromkeys(name for labels in judges for name in (*labels.names, labels.none))
    lines = ["<View>", '  <Labels name="label" toName="text">']
    lines += [f"    <Label value={quoteattr(name)}/>" for name in of_words]
    lines += ["  </Labels>", '  <Text name="text" value="$text"/>']
    if judges:
        single = all(labels.kind == "one" or labels.is_binary for labels in judges)
        choice = "single" if single else "multiple"
        lines.append(f'  <Choices name="text_labels" toName="text" choice="{choice}">')
        lines += [f"    <Choice value={quoteattr(name)}/>" for name in of_texts if name]
        lines.append("  </Choices>")
    return "\n".join([*lines, "</View>"])


def _task(row: Row, models: Sequence[ShownModel]) -> dict[str, Any]:
    text = string_of(row.record.text)
    predictions = [
        {"model_version": model.name, "result": _regions(result, text)}
        | ({} if result.score is None else {"score": result.score})
        for model, result in zip(models, row.results, strict=True)
    ]
    data = {"text": text, "input": other_fields(row.record.text)}
    if scores := row.results[0].label_scores:
        data["predicted"] = {"label_scores": scores}
    return {"data": data, "predictions": predictions}


def _regions(result: Tagged, text: str) -> list[dict[str, Any]]:
    """Label Studio counts code points, as Python does."""
    regions: list[dict[str, Any]] = [
        {"from_name": "label", "to_name": "text", "type": "labels", "score": score}
        | {"value": {"start": start, "end": end, "text": text[start:end], "labels": [label]}}
        for start, end, label, score in marks_of(result)
    ]
    if choices := result.text_labels or ([result.label] if result.label else []):
        choice = {"from_name": "text_labels", "to_name": "text", "type": "choices"}
        regions.append(choice | {"value": {"choices": choices}})
    return regions
