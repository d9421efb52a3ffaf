"""From the head's probabilities to the scores that users see. Each label has a column."""

import numpy as np

_PERCENTILE = 18
_LEAST_THRESHOLD = 1e-4


def spread(scores: np.ndarray, lengths: np.ndarray, forward: float, back: float) -> np.ndarray:
    """Lends each word's score to its neighbours, since the head marks one word of a phrase."""
    ends = lengths.cumsum()
    before, after = np.roll(scores, 1, 0), np.roll(scores, -1, 0)
    before[ends - lengths] = after[ends - 1] = 0
    return 1 - (1 - scores) * (1 - forward * before) * (1 - back * after)


def thresholds(highest: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Low enough for most positive sentences to have a flagged word. No token label has a say.

    `highest` holds each sentence's highest word score, and `targets` whether it is positive.
    """
    columns = [scores[wanted] for scores, wanted in zip(highest.T, targets.T, strict=True)]
    found = [np.percentile(scores, _PERCENTILE) if len(scores) else 0.5 for scores in columns]
    return np.clip(found, _LEAST_THRESHOLD, 0.5)


def centred(scores: np.ndarray, threshold: np.ndarray) -> np.ndarray:
    """Shifts the log-odds, so that a score at the threshold becomes 0.5."""
    for_it = scores * (1 - threshold)
    return for_it / (for_it + (1 - scores) * threshold)
