"""A run's `report.html`."""

import heapq
from collections.abc import Sequence
from pathlib import Path

from mltagger.core.chunks import chunks
from mltagger.core.example import Example
from mltagger.core.showing import ShownModel
from mltagger.core.tagged import Tagged
from mltagger.evaluation.counts import Results
from mltagger.methods.model import Model
from mltagger.report.charts import across, charts
from mltagger.report.confusion import confusion_of
from mltagger.report.grade import UNTESTED, grade_texts, grade_words
from mltagger.report.judged import Judged
from mltagger.report.markup import record_html
from mltagger.report.measures import MEASURES, contests, score_table, splits_of
from mltagger.report.rendering import template
from mltagger.report.viewer import Entry, viewer
from mltagger.system.files import write_text

_MOST_TOKENS = 200_000
_WORST = 10


def write_run_report(
    path: Path,
    model: Model,
    results: Results,
    history: Sequence[Results],
    doubts: Sequence[str],
    name: str,
    examples: Sequence[Example],
    tagged: Sequence[Tagged],
) -> None:
    """`examples` are the set called `name`; `history` is empty for a method without epochs."""
    labels, method = model.labels, model.settings.method
    judged = Judged.each(tagged, examples)
    entries = [Entry(number, [one]) for number, one in enumerate(judged, 1)]
    worst = heapq.nlargest(_WORST, entries, key=lambda entry: entry.row[0].badness)
    confusion, scores = confusion_of(judged, labels), score_table(results, labels)
    own_scores = {key: values[name] for key, values in scores.items() if name in values}
    held = {contest.split: contest for contest in contests(results, labels, method)}

    if name == "train":
        grade = UNTESTED
    elif name in held:
        grade = grade_texts(held[name], examples, tagged)
    else:
        grade = grade_words(confusion, own_scores)
    if doubts and grade.level == "good":
        grade = grade._replace(level="doubtful")

    best = results.get("best_epoch")
    shown = ShownModel(method, method, labels, model.settings.threshold, model.method.supervised)
    page = template("run.html").render(
        viewer([shown], entries[: len(next(chunks(examples, _MOST_TOKENS)))]),
        title="/".join(path.parent.parts[-2:]),
        fault=None,
        model=model,
        name=name,
        total=len(examples),
        grade=grade,
        doubts=doubts,
        contests=held.values(),
        measures=MEASURES,
        scores=scores,
        own_scores=own_scores,
        splits=splits_of(results),
        confusion=confusion,
        worst=[record_html(e.row, number=e.number) for e in worst if e.row[0].badness],
        charts=list(charts(history, several=not labels.is_binary)),
        epochs=len(history),
        best=best,
        best_x=across(best or 0, len(history)),
    )
    write_text(path, page)
