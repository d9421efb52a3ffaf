"""A run's `report.html`, and its headlines."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from mltagger.core.tagged import Tagged
from mltagger.evaluation.counts import Results
from mltagger.system.files import write_text
from mltagger.methods.model import Tagger
from mltagger.report.charts import across, charts
from mltagger.report.markup import record_html
from mltagger.report.mistakes import badness, gold_tags
from mltagger.report.page import template, viewer

_MEASURES = {
    "sent_accuracy_binary": "Sentence accuracy",
    "sent_accuracy": "Sentence accuracy",  # With `per_label`, in place of the binary one.
    "sent_p": "Sentence precision",
    "sent_r": "Sentence recall",
    "sent_f": "Sentence F1",
    "tok_0_map": "Token MAP",
    "tok_0_p": "Token precision",
    "tok_0_r": "Token recall",
    "tok_0_f": "Token F1",
    "tok_accuracy": "Token accuracy",
    "tok_unknown_accuracy": "Accuracy on unseen words",
    "span_p": "Span precision",
    "span_r": "Span recall",
    "span_f": "Span F1",
}
_HEADLINES = ("sent_accuracy_binary", "sent_f", "tok_0_f", "tok_accuracy", "span_f")
_COMMONEST = 30
_WORST = 10


def write_run_report(
    path: Path, tagger: Tagger, history: Sequence[Results], name: str, tagged: Sequence[Tagged]
) -> None:
    """`tagged` is the set called `name`; `history` is empty for a method without epochs."""
    best = tagger.run_results.get("best_epoch")
    worst = heapq.nlargest(_WORST, enumerate(tagged, 1), key=lambda pair: badness(pair[1]))
    page = template("run.html").render(
        title="/".join(path.parent.parts[-2:]),
        faults=(),
        tagger=tagger,
        name=name,
        count=len(tagged),
        scores=_score_table(tagger.run_results),
        charts=list(charts(history)),
        epochs=len(history),
        best=best,
        best_x=across(best or 0, len(history)),
        commonest=_commonest(tagged).most_common(_COMMONEST),
        worst=[record_html([result], number=n) for n, result in worst if badness(result)],
        **viewer([tagger.settings.method], [tagger], [[[result] for result in tagged]]),
    )
    write_text(path, page)


def headlines(results: Results) -> Iterator[str]:
    """How good the saved model is. The last epoch printed is seldom the one kept."""
    if "best_epoch" in results:
        yield f"Kept epoch {results['best_epoch']}."
    table = _score_table(results)
    titles = [_MEASURES[key] for key in _HEADLINES if _MEASURES[key] in table]
    for split in dict.fromkeys(s for title in titles for s in table[title] if s != "train"):
        scores = (f"{t} {table[t][split]:.1%}" for t in titles if split in table[t])
        yield f"On {split}: {'. '.join(scores)}."


def _score_table(results: Results) -> dict[str, dict[str, float]]:
    """For each measure, its value on each set."""
    by_key: dict[str, dict[str, float]] = defaultdict(dict)
    for key, value in results.items():
        split, _, measure = key.partition("_")
        by_key[measure][split] = value
    kinds = [key[5:-2] for key in by_key if key.startswith("span_") and key.endswith("_f")]
    titles = _MEASURES | {f"span_{kind}_f": f"{kind} F1" for kind in kinds if kind}
    return {title: by_key[key] for key, title in titles.items() if key in by_key}


def _commonest(tagged: Sequence[Tagged]) -> Counter[str]:
    """Counts flagged words, typed spans or confused tags, as the tag set calls for."""
    counts: Counter[str] = Counter()
    for result in tagged:
        kind, tags = result.tagset.kind, result.tagset.tags
        if kind == "spans":
            counts.update(f"{result.text_of(span)} ({span.label})" for span in result.spans)
        elif kind == "tags":
            pairs = zip(gold_tags(result) or (), result.labels, strict=False)
            counts.update(f"{gold} → {given}" for gold, given in pairs if gold != given)
        else:
            counts.update(
                token.lower() + (f" ({label})" if result.tagset.per_label else "")
                for token, label in zip(result.tokens, result.labels, strict=True)
                if label != tags[0]
            )
    return counts
