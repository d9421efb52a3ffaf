"""Precision, recall and F-scores from counts. 0/0 is 0."""

from typing import Any

type Results = dict[str, float]


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def f_score(precision: float, recall: float, beta: float = 1.0) -> float:
    return ratio((1 + beta**2) * precision * recall, beta**2 * precision + recall)


def precision_recall(correct: float, predicted: float, total: float) -> Results:
    precision, recall = ratio(correct, predicted), ratio(correct, total)
    return {"p": precision, "r": recall, "f": f_score(precision, recall)}


def prefixed(prefix: str, results: Results) -> Results:
    return {f"{prefix}_{key}": value for key, value in results.items()}


def flag_scores(gold: Any, predicted: Any) -> Results:
    """The original's four scores, for two boolean arrays."""
    scores = precision_recall((gold & predicted).sum(), predicted.sum(), gold.sum())
    return scores | {"f05": f_score(scores["p"], scores["r"], beta=0.5)}
