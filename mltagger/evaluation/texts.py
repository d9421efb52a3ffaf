"""How well whole texts are labelled."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mltagger.core.example import Example
from mltagger.core.labels import USUAL, Labels, are_usual, canonical
from mltagger.core.scores import applying
from mltagger.evaluation.counts import Results, flag_scores, precision_recall, prefixed, ratio

_DEVIATIONS = 2.5  # Luck reaches this about once in a hundred runs.


def text_results(examples: Sequence[Example], scores: np.ndarray, labels: Labels) -> Results:
    """`scores` are `[texts, labels]`. A label that the model lacks counts as missed."""
    gold, given = _gold_and_given(examples, scores, labels)
    is_strange = np.array([bool(example.strangers) for example in examples])
    strangers = Counter(label for example in examples for label in example.strangers)

    found = (gold & given).sum(0), given.sum(0), gold.sum(0)
    counts = dict(zip(labels.flagging, zip(*found, strict=True), strict=True))
    counts |= {label: (0, 0, total) for label, total in strangers.items()}
    each = {label: precision_recall(*row) for label, row in counts.items()}
    met = [each[label]["f"] for label, row in counts.items() if any(row)]

    results = {"count": float(len(examples))}
    if len(labels.flagging) == 2 == len(labels.names) and are_usual(
        keys := [*map(canonical, each)]
    ):
        positive = int(USUAL[keys[1]])
        results |= _binary_results(gold[:, positive], given[:, positive])
    elif labels.kind == "any" or labels.none:
        results |= _binary_results(gold.any(1) | is_strange, given.any(1))
    results |= {
        "accuracy": float(((gold == given).all(1) & ~is_strange).mean()),
        "macro_f": ratio(sum(met), len(met)),
        "micro_f": precision_recall(*np.sum(list(counts.values()), 0))["f"],
    }
    if not labels.is_binary:
        for label, row in each.items():
            results |= {f"{key}_{label}": value for key, value in row.items()}
            results[f"total_{label}"] = float(counts[label][2])
    return prefixed("sent", results)


def beats_chance(examples: Sequence[Example], scores: np.ndarray, labels: Labels) -> bool:
    """Whether more labels are right than if the same answers were dealt to texts at random."""
    gold, given = _gold_and_given(examples, scores, labels)
    wanted, chosen = gold.mean(0), given.mean(0)
    surplus = (gold & given).sum() - len(gold) * (wanted * chosen).sum()
    variance = len(gold) * (wanted * (1 - wanted) * chosen * (1 - chosen)).sum()
    return bool(surplus > _DEVIATIONS * np.sqrt(variance) + 1e-6)


def _gold_and_given(
    examples: Sequence[Example], scores: np.ndarray, labels: Labels
) -> tuple[np.ndarray, np.ndarray]:
    """Boolean `[texts, labels]`, leaving out the label that means none."""
    columns = [labels.columns[name] for name in labels.flagging]
    gold = np.array([example.targets for example in examples]) >= 0.5
    return gold[:, columns], applying(scores, labels)[:, columns]


def _binary_results(gold: np.ndarray, given: np.ndarray) -> Results:
    """The original's scores, for whether a text has any label."""
    agreed = float((gold == given).sum())
    counts = {"predicted": given.sum(), "correct": (gold & given).sum(), "total": gold.sum()}
    accuracy = {"correct_binary": agreed, "accuracy_binary": ratio(agreed, len(gold))}
    return {key: float(n) for key, n in counts.items()} | flag_scores(gold, given) | accuracy
