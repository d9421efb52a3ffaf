"""Whether a trained model can be trusted, in words and small tables."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from mltagger.core.errors import listing
from mltagger.core.example import Example
from mltagger.core.labels import Labels
from mltagger.core.tagged import Tagged
from mltagger.evaluation.counts import Results
from mltagger.evaluation.headlines import text_measures
from mltagger.evaluation.texts import beats_chance
from mltagger.methods.model import Model
from mltagger.workflows.dataset import label_counts

_FEW_TEXTS = 20
_NEARLY_ALL, _NEARLY_NONE = 0.7, 0.1
_GOOD_AGREEMENT = 0.7
_MOST_ROWS = 15
_BASELINES = {"baseline": "TF-IDF with logistic regression", "commonest": "the commonest label"}


def doubts(
    model: Model,
    train: Sequence[Example],
    results: Results,
    name: str,
    examples: Sequence[Example],
    tagged: Sequence[Tagged],
) -> list[str]:
    """Reasons to doubt the model, gravest first. `name` is the set that `examples` come from."""
    labels = model.labels
    if not labels.flags_words:
        return []
    if model.method.distilled:
        return list(_against_teacher(results))
    if any(example.corrected for example in train) and _labelled(examples, labels) < _FEW_TEXTS:
        found = [
            f"Corrected texts stay out of the scores, and under {_FEW_TEXTS} others have a label, "
            "so the scores say little. Give other labelled texts with --path_dev."
        ]
    else:
        found = list(_against_baselines(results, name, examples, tagged))
    found += _degenerate(examples, tagged)
    counts = label_counts(train, labels) if train else {}
    if rare := [label for label, count in counts.items() if count < _FEW_TEXTS]:
        found.append(
            f"Under {_FEW_TEXTS} training texts have the label{'s' * (len(rare) > 1)} "
            f"{listing(rare)}, which is too few to learn from or to score. Add more."
        )
    return found


def score_tables(results: Results, name: str, labels: Labels) -> Iterator[str]:
    if f"{name}_baseline_sent_count" in results:
        measures = text_measures(labels.kind, several=not labels.is_binary)
        systems = {name: "this model"} | {f"{name}_{key}": v for key, v in _BASELINES.items()}
        rows = [
            (system, *(_percent(results[f"{prefix}_{key}"]) for key in measures))
            for prefix, system in systems.items()
        ]
        yield _table([("", *measures.values()), *rows])
    if f"{name}_sent_count" in results:
        endings = {label: "" if labels.is_binary else f"_{label}" for label in labels.flagging}
        totals = {label: results[f"{name}_sent_total{end}"] for label, end in endings.items()}
        rows = [
            (
                label[:40],
                *(_percent(results[f"{name}_sent_{key}{endings[label]}"]) for key in "pr"),
                f"{totals[label]:,.0f}",
            )
            for label in sorted(totals, key=totals.__getitem__, reverse=True)[:_MOST_ROWS]
        ]
        rest = len(totals) - len(rows)
        table = _table([("label", "precision", "recall", "count"), *rows])
        yield table + f"\n  and {rest:,} rarer labels, in the report" * bool(rest)


def _against_baselines(
    results: Results, name: str, examples: Sequence[Example], tagged: Sequence[Tagged]
) -> Iterator[str]:
    if f"{name}_baseline_sent_count" not in results:
        return
    labels = tagged[0].label_set
    measures = text_measures(labels.kind, several=not labels.is_binary)

    def merit(prefix: str) -> float:
        return fmean(results[f"{prefix}_{key}"] for key in measures)

    ahead = [what for key, what in _BASELINES.items() if merit(f"{name}_{key}") >= merit(name)]
    if not beats_chance(examples, np.array([result.text_scores for result in tagged]), labels):
        yield (
            "This model does not beat guessing by more than luck could, so do not trust its words. "
            "Check the labels, or add more texts."
        )
    if ahead and merit(name) < 1:
        yield (
            f"This model does not beat {' or '.join(ahead)} at labelling texts, so treat its "
            "words with care."
        )


def _against_teacher(results: Results) -> Iterator[str]:
    if (agreement := results.get("dev_tok_0_f", 0)) < _GOOD_AGREEMENT:
        yield (
            f"This student is not good enough to stand in for its teacher: their flagged words "
            f"agree at F1 {_percent(agreement)}, and {_percent(_GOOD_AGREEMENT)} is wanted. "
            "Give it more texts, or keep the teacher."
        )


def _degenerate(examples: Sequence[Example], tagged: Sequence[Tagged]) -> Iterator[str]:
    labels = tagged[0].label_set
    flagged = [len(result.labels) - result.labels.count(labels.outside) for result in tagged]
    if (share := sum(flagged) / sum(len(result.tokens) for result in tagged)) >= _NEARLY_ALL:
        fault = "every word" if share == 1 else f"nearly every word ({share:.0%})"
    elif (texts := np.count_nonzero(flagged)) < _NEARLY_NONE * _labelled(examples, labels):
        fault = f"words in only {texts:,} of {len(tagged):,} texts" if texts else "no word"
    else:
        return
    yield (
        f"The model flags {fault}. Its scores may still rank words well, so try another "
        "--threshold, or train on more data."
    )


def _labelled(examples: Sequence[Example], labels: Labels) -> int:
    columns = [labels.columns[name] for name in labels.flagging]
    return sum(bool(example.targets[columns].any()) for example in examples)


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"


def _table(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = (
        ["", row[0].ljust(first), *map(str.rjust, row[1:], widths, strict=True)] for row in rows
    )
    return "\n".join("  ".join(line) for line in lines)
