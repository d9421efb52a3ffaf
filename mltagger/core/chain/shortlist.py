"""A chain for very many tags, which weighs only the few that score best at each token.

Pruning is what makes a CRF of morphological tags practical (Müller, Schmid and Schütze 2013).
"""

from functools import cached_property

import numpy as np

from mltagger.core.chain.packing import Packing
from mltagger.core.ops import NUMPY

LENGTH = 16
_FLOOR = -200.0
_BLOCK = 256


def shortlist(ranks: np.ndarray) -> np.ndarray:
    """`[tokens, LENGTH]`: the columns of each row's highest `ranks`."""
    blocks = (ranks[start : start + _BLOCK] for start in range(0, len(ranks), _BLOCK))
    return np.concatenate([block.argpartition(-LENGTH)[:, -LENGTH:].copy() for block in blocks])


class ShortlistChain:
    """A `Chain` in which each token has its own tags. Its cost does not grow with the tag set.

    Args:
        tags, emissions: `[tokens, candidates]`: the ids that a token may take, and their scores.
        transitions, lengths: As for a `Chain`.

    Attributes:
        moves: The row and the column in `transitions` of each move, from a candidate of the token
            before to one of this token. They broadcast to `[tokens, candidates, candidates]`.
    """

    def __init__(
        self, tags: np.ndarray, emissions: np.ndarray, transitions: np.ndarray, lengths: np.ndarray
    ) -> None:
        self._tags, self._packing = tags, (packing := Packing(lengths, NUMPY))
        before = np.where(packing.is_first, -1, tags[packing.previous])
        self.moves = before[:, :, None], tags[:, None, :]
        arrivals = emissions + packing.is_last * transitions[tags, -1]
        self._scores = transitions[self.moves] + arrivals[:, None, :]

    def decode(self) -> tuple[np.ndarray, np.ndarray]:
        """Each token's tag on the best path, and that tag's marginal probability."""
        scores, scan = self._scores, self._packing.scan
        paths = scores + scan(lambda v, row: (v[:, :, None] + row).max(1), 0.0, scores)[:, :, None]
        onward = scan(_step_back, 0.0, paths, backward=True)
        chosen = (paths.max(1) + onward).argmax(1)
        return NUMPY.pick(self._tags, chosen), NUMPY.pick(self.expected_moves().sum(1), chosen)

    def log_partition(self) -> np.ndarray:
        factors, shift = self._factors
        scales = np.log(np.vecmat(self._forward, factors).sum(1))
        return self._packing.total(scales + shift)

    def expected_moves(self) -> np.ndarray:
        """`[tokens, candidates, candidates]`: the probability of each of `moves`."""
        factors = self._factors[0]
        backward = self._packing.scan(lambda v, row: _shares(np.matvec(row, v)), 1.0, factors, True)
        weights = self._forward[:, :, None] * factors * backward[:, None, :]
        return weights / weights.sum((1, 2), keepdims=True)

    @cached_property
    def _factors(self) -> tuple[np.ndarray, np.ndarray]:
        shift = self._scores.max((1, 2))
        return np.exp(np.maximum(self._scores - shift[:, None, None], _FLOOR)), shift

    @cached_property
    def _forward(self) -> np.ndarray:
        """The share of each candidate of the token before."""
        factors, start = self._factors[0], 1 / self._tags.shape[1]
        return self._packing.scan(lambda v, row: _shares(np.vecmat(v, row)), start, factors)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(1, keepdims=True)


def _step_back(onward: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """0 for the candidate that comes before the chosen one, and -inf for the rest."""
    into = paths[np.arange(len(paths)), :, (paths.max(1) + onward).argmax(1)]
    return np.where(np.arange(into.shape[1]) == into.argmax(1)[:, None], 0, -np.inf)
