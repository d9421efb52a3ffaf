"""Label Studio's and Prodigy's exports as plain fields. doccano's are plain already."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from mltagger.core.errors import UserError
from mltagger.formats.reading import Reading
from mltagger.formats.records import Row, peek

type Task = dict[str, Any]

_PRODIGY_ANSWERS = ("accept", "reject", "ignore")


def plain_rows(rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
    sample, rows = peek(rows, reading)
    tasks = [row.fields for row in sample]
    if tasks and all(map(_is_label_studio, tasks)):
        convert = _label_studio(tasks)
    elif tasks and all(t.get("answer") in _PRODIGY_ANSWERS and "text" in t for t in tasks):
        convert = _prodigy(tasks)
    else:
        yield from rows
        return
    for row in rows:
        try:
            fields = convert(row.fields)
        except (LookupError, TypeError, AttributeError) as error:
            raise UserError(f"{row.place} is not as its tool exports it ({error!r}).") from None
        yield row._replace(fields=fields)


def _is_label_studio(task: Task) -> bool:
    return isinstance(task.get("data"), dict) and ("annotations" in task or "predictions" in task)


def _regions(task: Task) -> list[Task] | None:
    """The last annotation that was not skipped. Predictions are nobody's labels."""
    done = [each for each in task.get("annotations") or () if not each.get("was_cancelled")]
    return done[-1]["result"] if done else None


def _label_studio(tasks: Sequence[Task]) -> Callable[[Task], Task]:
    kinds: set[str] = set()

    def convert(task: Task) -> Task:
        if not kinds:  # A project that marks no words says nothing about them.
            kinds.update({""}, (r["type"] for each in tasks for r in _regions(each) or ()))
        regions = _regions(task)
        fields = {"id": task["id"]} | task["data"] if "id" in task else dict(task["data"])
        values = [region["value"] for region in regions or () if "value" in region]
        if "choices" in kinds:
            choices = [choice for value in values for choice in value.get("choices", ())]
            unsaid = regions is None or (not choices and "labels" in kinds)
            fields["text_labels"] = None if unsaid else choices
        if "labels" in kinds:
            fields["spans"] = None if regions is None else [v for v in values if "labels" in v]
        return fields

    return convert


def _prodigy(tasks: Sequence[Task]) -> Callable[[Task], Task]:
    """A rejected label means its absence only where every task asks about the same one."""
    one_question = len({str(task.get("label")) for task in tasks}) == 1
    marks_words = any(task.get("spans") for task in tasks)

    def convert(task: Task) -> Task:
        fields: Task = {key: task[key] for key in ("text", "meta") if key in task}
        accepted = task["answer"] == "accept"
        if "accept" in task or "options" in task:
            fields["text_labels"] = task.get("accept", []) if accepted else None
        elif "label" in task:
            denied = task["answer"] == "reject" and one_question
            fields["text_labels"] = [task["label"]] if accepted else [] if denied else None
        if marks_words:
            fields["spans"] = task.get("spans") or [] if accepted else None
        return fields

    return convert
