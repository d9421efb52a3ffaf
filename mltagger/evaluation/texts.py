"""How well whole texts are labelled."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mltagger.core.example import Example
from mltagger.core.labels import USUAL, Labels, are_usual, canonical
from mltagger.core.scores import applying
from mltagger.evaluation.counts import Results, flag_scores, precision_recall, prefixed, ratio


def text_results(examples: Sequence[Example], scores: np.ndarray, labels: Labels) -> Results:
    """`scores` are `[texts, labels]`. A label that the model lacks counts as missed."""
    columns = [labels.columns[name] for name in labels.flagging]
    gold = np.array([example.targets for example in examples])[:, columns] > 0
    given = applying(scores, labels)[:, columns]
    is_strange = np.array([bool(example.strangers) for example in examples])
    strangers = Counter(label for example in examples for label in example.strangers)

    found = (gold & given).sum(0), given.sum(0), gold.sum(0)
    counts = dict(zip(labels.flagging, zip(*found, strict=True), strict=True))
    counts |= {label: (0, 0, total) for label, total in strangers.items()}
    each = {label: precision_recall(*row) for label, row in counts.items()}
    met = [each[label]["f"] for label, row in counts.items() if any(row)]

    results = {"count": float(len(examples))}
    if len(columns) == 2 == len(labels.names) and are_usual(keys := [*map(canonical, each)]):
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


def _binary_results(gold: np.ndarray, given: np.ndarray) -> Results:
    """The original's scores, for whether a text has any label."""
    agreed = float((gold == given).sum())
    counts = {"predicted": given.sum(), "correct": (gold & given).sum(), "total": gold.sum()}
    accuracy = {"correct_binary": agreed, "accuracy_binary": ratio(agreed, len(gold))}
    return {key: float(n) for key, n in counts.items()} | flag_scores(gold, given) | accuracy
