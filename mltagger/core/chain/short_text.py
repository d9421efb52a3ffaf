"""A chain of one short text, where the number of NumPy calls is nearly all of the cost."""

import numpy as np

from mltagger.core.chain.chain import Chain

LONGEST = 100
_LEAST_TOTAL = 1e-250  # Below this, what underflowed could have mattered.


class Prepared:
    """All that depends on the transitions alone."""

    def __init__(self, transitions: np.ndarray) -> None:
        self.transitions = transitions
        self.factors = np.exp(transitions.astype(np.float64) - transitions.max())
        self.factors /= self.factors.sum(1).max()  # Then no sum grows, and none needs scaling.
        moves, nothing = self.factors[:-1, :-1], 0 * self.factors[:-1, :-1]
        # One product takes a step forwards from the start, and one backwards from the end.
        self.both_ways = np.block([[moves, nothing], [nothing, moves.T]])
        self.edges = np.concatenate([self.factors[-1, :-1], self.factors[:-1, -1]])


class ShortText:
    """Gives what a `Chain` gives, and asks one whenever it cannot be sure of that."""

    def __init__(self, emissions: np.ndarray, prepared: Prepared) -> None:
        self._emissions, self._prepared = emissions, prepared
        self._factors = factors = np.exp(emissions - emissions.max(1, keepdims=True).astype(float))
        states = np.concatenate([factors, factors[::-1]], 1)
        incoming = np.empty((len(states) + 1, states.shape[1]))
        incoming[0] = state = prepared.edges
        for row, following in zip(states, incoming[1:], strict=True):
            row *= state
            state = row.dot(prepared.both_ways, following)
        tags = factors.shape[1]
        # For each token and tag, the weight of all the sequences through it.
        self._weights = states[:, :tags] * incoming[-2::-1, tags:]
        self._total = self._weights[0].sum()

    def marginals(self) -> np.ndarray:
        if self._total < _LEAST_TOTAL:
            return self._chain().marginals()
        return self._weights / self._total

    def decode(self) -> tuple[np.ndarray, np.ndarray]:
        if self._total < _LEAST_TOTAL:
            return self._chain().decode()
        tokens, tag_ids = np.arange(len(self._weights)), self._weights.argmax(1)
        path = np.concatenate([_EDGE, tag_ids, _EDGE])
        weight = self._prepared.factors[path[:-1], path[1:]].prod()
        weight *= self._factors[tokens, tag_ids].prod()
        # No sequence outweighs a tag that it goes through. So if no other tag weighs as much as
        # this sequence, it is the best.
        if np.count_nonzero(self._weights >= weight * (1 - 1e-6)) > len(tokens):
            tag_ids = self._chain().viterbi()
        return tag_ids, self._weights[tokens, tag_ids] / self._total

    def _chain(self) -> Chain:
        return Chain(self._emissions, self._prepared.transitions, [len(self._emissions)])


_EDGE = np.array([-1])
