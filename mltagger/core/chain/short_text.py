"""A chain of one short text, where the number of NumPy calls is nearly all of the cost."""

import math

import numpy as np

from mltagger.core.chain.chain import Chain

LONGEST = 100
_MOST_RIVALS = 6  # For each token. Among more, NumPy chooses sooner than a loop does.
_LEAST_TOTAL = 1e-250  # Below this, what underflowed could have mattered.


class Prepared:
    """All that depends on the transitions alone."""

    def __init__(self, transitions: np.ndarray) -> None:
        self.transitions, self.moves = transitions, transitions.T.tolist()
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
        # No sequence outweighs a tag that it goes through. So the best one keeps to the tags that
        # weigh as much as this one does, which are few.
        places, rivals = (self._weights >= weight * (1 - 1e-6)).nonzero()
        if len(rivals) > _MOST_RIVALS * len(tokens):
            tag_ids = self._chain().viterbi()
        elif len(rivals) > len(tokens):
            tag_ids = np.array(self._best_among(places, rivals))
        return tag_ids, self._weights[tokens, tag_ids] / self._total

    def _best_among(self, places: np.ndarray, tags: np.ndarray) -> list[int]:
        """Viterbi in plain Python. `places` ascend, and a path is `(score, last tag, the rest)`."""
        moves, here = self._prepared.moves, -1
        paths: list[tuple] = [(0.0, -1, None)]
        steps = places.tolist(), tags.tolist(), self._emissions[places, tags].tolist()
        for place, tag, emission in [*zip(*steps, strict=True), (len(self._emissions), -1, 0.0)]:
            if place != here:
                here, before, paths = place, paths, []
            into, best, highest = moves[tag], before[0], -math.inf
            for path in before:
                if (score := path[0] + into[path[1]]) > highest:
                    best, highest = path, score
            paths.append((highest + emission, tag, best))
        backwards = []
        while best[2]:
            backwards.append(best[1])
            best = best[2]
        return backwards[::-1]

    def _chain(self) -> Chain:
        return Chain(self._emissions, self._prepared.transitions, [len(self._emissions)])


_EDGE = np.array([-1])
