"""The end of every run: saving the model, scoring it, and saying whether to trust it."""

import shlex
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mltagger.core.chunks import chunks
from mltagger.core.example import Dataset, Example, texts_of
from mltagger.core.labels import Labels
from mltagger.core.tagged import Tagged
from mltagger.evaluation.baselines import commonest, tf_idf
from mltagger.evaluation.counts import Results, prefixed
from mltagger.evaluation.headlines import headline
from mltagger.evaluation.texts import text_results
from mltagger.methods.model import Fitted, Model
from mltagger.report.run_report import write_run_report
from mltagger.storage.model import write_model
from mltagger.storage.saving import save_model
from mltagger.system.files import atomic, write_json
from mltagger.system.log import log, log_results
from mltagger.training.run import MODEL, RESULTS, Run
from mltagger.workflows.tagger import Tagger
from mltagger.workflows.verdict import doubts, score_tables

_REPORT_TOKENS = 200_000

type Folds = Sequence[tuple[Sequence[Example], Sequence[Example]]]  # To learn from, and held out.


def finish_run(
    model: Model, data: Dataset, run: Run, fitted: Fitted, save: str | None = None
) -> Tagger:
    if not run.writes:
        return Tagger(model)
    with atomic(run.folder / MODEL) as folder:
        folder.mkdir()
        write_model(model, folder)
    if save:
        save_model(model, Path(save).expanduser(), shelf=run.folder / "replaced")

    results, judged = dict(fitted.results), {}
    # Dev comes first, so that studying the mistakes does not wear out the test set.
    sets = {"dev": data.dev} | {f"test{index}": test for index, test in enumerate(data.tests)}
    for name, examples in sets.items():
        folds: Folds = [(data.train, examples)]
        if examples:
            tagged, scores = model.judge(examples)
        elif fitted.held_out:
            folds = [_fold(data.train, indices) for indices in fitted.held_out.folds]
            examples = [example for _, held in folds for example in held]
            tagged = model.tagged(examples, fitted.held_out.scores)
            scores = model.summarise(examples, tagged, None, time.perf_counter())
        else:
            continue
        if data.train and "sent_count" in scores and not model.method.distilled:
            scores |= _baselines(folds, model.labels)
        new = {key: value for key, value in prefixed(name, scores).items() if key not in results}
        log_results(new)
        results |= new
        judged[name] = examples, tagged

    name = next(iter(judged), "train")
    examples, tagged = judged.get(name) or _tag_some(model, data.train)
    verdict = _tell(model, data, results, name, examples, tagged)
    results["zero_shot"] = model.zero_shot
    report = run.folder / "report.html"
    write_run_report(report, model, results, run.history, verdict, name, examples, tagged)
    shutil.rmtree(run.scratch, ignore_errors=True)
    write_json(run.folder / RESULTS, results)
    log.info(f"Done; see {report}. To use this model:")
    for command in ("tag", "phrases") if model.labels.flags_words else ("tag",):
        log.info(f"  mltagger {command} {shlex.quote(str(run.folder))} FILE")
    return Tagger(model, results)


def _fold(train: list[Example], indices: Sequence[int]) -> tuple[list[Example], list[Example]]:
    held = set(indices)
    return [e for index, e in enumerate(train) if index not in held], [train[i] for i in indices]


def _baselines(folds: Folds, labels: Labels) -> Results:
    examples = [example for _, held in folds for example in held]
    scores = {
        "commonest": [commonest(seen, held) for seen, held in folds if held],
        "baseline": [tf_idf(seen, held, labels) for seen, held in folds if held],
    }
    results: Results = {}
    for name, parts in scores.items():
        results |= prefixed(name, text_results(examples, np.concatenate(parts), labels))
    return results


def _tag_some(model: Model, train: list[Example]) -> tuple[list[Example], list[Tagged]]:
    some = next(chunks(train, _REPORT_TOKENS))
    return some, list(model.tag(texts_of(some)))


def _tell(
    model: Model,
    data: Dataset,
    results: Results,
    name: str,
    examples: Sequence[Example],
    tagged: Sequence[Tagged],
) -> list[str]:
    """Logs the scores in words, after any reasons to doubt the model, which it returns."""
    verdict = doubts(model, data.train, results, name, examples, tagged)
    for doubt in verdict:
        log.warning(doubt)
    places = {"dev": "the dev set" if data.dev else f"{len(examples):,} texts held out in training"}
    if model.method.distilled:
        places["dev"] = f"{len(examples):,} held-out texts, against its teacher's labels"
    places |= {f"test{index}": f"test set {index}" for index in range(len(data.tests))}
    for prefix, place in places.items():
        if scores := headline(results, prefix, model.labels.kind):
            log.info(f"On {place}: {scores}.")
        if prefix == name:
            for table in score_tables(results, name, model.labels):
                log.info(table)
    return verdict
