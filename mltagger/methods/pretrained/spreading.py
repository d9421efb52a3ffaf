import numpy as np


def spread(scores: np.ndarray, lengths: np.ndarray, forward: float, back: float) -> np.ndarray:
    """Lends each word's score to its neighbours, since the head marks one word of a phrase."""
    ends = lengths.cumsum()
    before, after = np.roll(scores, 1, 0), np.roll(scores, -1, 0)
    before[ends - lengths] = after[ends - 1] = 0
    return 1 - (1 - scores) * (1 - forward * before) * (1 - back * after)
