"""Where to flag words, judged from sentence labels alone.

A model that is unsure of whole texts gives low scores even to their most telling words. Its
threshold is lowered to suit, and its scores are shifted so that 0.5 is still the boundary.
"""

from typing import Any

import numpy as np

FLAT_TOP = 0.03  # F1 is level this near its peak, and the middle of that is steadier than the peak.


def word_threshold(highest: np.ndarray, percentile: float, least: float) -> float:
    """`highest` holds the top word score of each positive sentence. Most will then flag a word."""
    return float(np.clip(np.percentile(highest, percentile), least, 0.5)) if len(highest) else 0.5


def centred(scores: Any, threshold: Any) -> Any:
    """Shifts the log-odds, so that a score at the threshold becomes 0.5. Takes tensors too."""
    for_it = scores * (1 - threshold)
    return for_it / (for_it + (1 - scores) * threshold)


def best_cut(
    scores: np.ndarray, has: np.ndarray, weights: np.ndarray | None = None, slack: float = 0.0
) -> tuple[float, float]:
    """The middle threshold of those whose F1 is within `slack` of the highest, and that highest."""
    order = np.argsort(-scores, kind="stable")
    weights = np.ones(len(has)) if weights is None else weights[order]
    found = (weights * has[order]).cumsum()
    merits = 2 * found / (weights.cumsum() + found[-1])
    good = np.flatnonzero(merits >= (1 - slack) * merits.max())
    return scores[order[good[(len(good) - 1) // 2]]], merits.max()
