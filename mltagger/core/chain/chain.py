"""The forward algorithm, Viterbi and forward-backward, written once for NumPy and TensorFlow."""

from functools import cached_property

import numpy as np

from mltagger.core.chain.packing import Packing
from mltagger.core.ops import NUMPY, Array, NumpyOps

# The score of what cannot happen. It is finite, so that multiplying it by 0 gives 0.
IMPOSSIBLE = -1e30
# No factor is less than e^-200 of its greatest rival, so a product of three cannot underflow.
_FLOOR = -200.0


def gold_transitions(tag_ids: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and the column of each transition between known tags. No sentence may be empty."""
    edges = np.r_[0, np.cumsum(lengths)]
    path, known = np.insert(tag_ids, edges, -1), np.insert(tag_ids >= 0, edges, True)
    both = known[:-1] & known[1:]
    return path[:-1][both], path[1:][both]


class Chain:
    """The tag sequences of a batch of sentences. Each scores its emissions plus its transitions.

    >>> chain = Chain(emissions, transitions, lengths=[3, 1])
    >>> tag_ids, probabilities = chain.decode()

    Args:
        emissions: `[tokens, tags]` log scores, the sentences end to end with no padding.
        transitions: `[tags + 1, tags + 1]` log scores, from row to column. The last row is the
            start of a sentence, and the last column its end.
        lengths: `[sentences]`. An empty sentence scores 0.
        ops: `NUMPY`, or `TENSORFLOW` from `tensor_ops`. Results are float64 with either.
    """

    def __init__(
        self, emissions: Array, transitions: Array, lengths: Array, ops: NumpyOps = NUMPY
    ) -> None:
        self._ops, self._packing = ops, Packing(lengths, ops)
        transitions = ops.floats(transitions)
        self._moves = transitions[:-1, :-1]
        self._scores = (
            ops.floats(emissions)
            + self._packing.is_first * transitions[-1, :-1]
            + self._packing.is_last * transitions[:-1, -1]
        )

    def decode(self) -> tuple[Array, Array]:
        """Each token's tag on the best path, and that tag's marginal probability."""
        tag_ids = self.viterbi()
        return tag_ids, self._ops.pick(self.marginals(), tag_ids)

    def viterbi(self) -> Array:
        """`[tokens]`: the tag ids of each sentence's best sequence."""
        ops, moves, scan = self._ops, self._moves, self._packing.scan
        best = self._scores + scan(lambda v, row: ops.max_plus(v + row, moves), 0.0, self._scores)
        # Finding each back pointer again on the way back costs less than keeping them all.
        into = ops.transpose(moves)
        onward = scan(lambda v, row: ops.take(into, ops.argmax(v + row)), 0.0, best, backward=True)
        return ops.argmax(best + onward)

    def score(self, tag_ids: Array) -> Array:
        """`[sentences]`: the score of the given sequences."""
        ops, packing = self._ops, self._packing
        moves = ops.pick(ops.take(self._moves, ops.take(tag_ids, packing.previous)), tag_ids)
        return packing.total(ops.pick(self._scores, tag_ids) + moves * (1 - packing.is_first[:, 0]))

    def log_partition(self) -> Array:
        """`[sentences]`: the forward algorithm, or the log of the sum of every exp(score)."""
        ops, packing = self._ops, self._packing
        (factors, shift), (_, move_shift) = self._factors, self._move_factors
        scales = ops.log(ops.sum(self._forward * factors))
        return packing.total((scales + shift + (1 - packing.is_first) * move_shift)[:, 0])

    def marginals(self) -> Array:
        """`[tokens, tags]`: the probability of each tag at each token."""
        return self._forward * self._backward

    def expected_transitions(self) -> Array:
        """The expected count of each transition in the batch: the log partition's gradient."""
        ops, packing = self._ops, self._packing
        alpha = self._forward * self._factors[0]
        before = ops.take(alpha / ops.sum(alpha), packing.previous) * (1 - packing.is_first)
        moves = (ops.transpose(before) @ self._backward) * self._move_factors[0]
        marginals = self.marginals()
        starts = ops.transpose(packing.is_first) @ marginals
        ends = ops.transpose(marginals) @ packing.is_last
        return ops.concat([ops.concat([moves, ends], 1), ops.concat([starts, 0 * ends[:1]], 1)], 0)

    @cached_property
    def _factors(self) -> tuple[Array, Array]:
        """Sums run on probabilities, not logs, so that a step is a matrix product."""
        shift = self._ops.max(self._scores)
        return self._ops.exp(self._ops.maximum(self._scores - shift, _FLOOR)), shift

    @cached_property
    def _move_factors(self) -> tuple[Array, Array]:
        ops = self._ops
        shift = ops.max(ops.transpose(ops.max(self._moves)))
        return ops.exp(ops.maximum(self._moves - shift, _FLOOR)), shift

    @cached_property
    def _forward(self) -> Array:
        """The weight that reaches each tag from the tokens before it."""
        return self._propagate(self._move_factors[0], backward=False)

    @cached_property
    def _backward(self) -> Array:
        """The weight of each tag and all that follows, scaled so that marginals sum to 1."""
        ops = self._ops
        beta = self._propagate(ops.transpose(self._move_factors[0]), backward=True)
        beta = beta * self._factors[0]
        return beta / ops.sum(self._forward * beta)

    def _propagate(self, moves: Array, backward: bool) -> Array:
        ones = 0 * moves[:, :1] + 1

        def step(incoming: Array, factors: Array) -> Array:
            weights = incoming * factors
            return (weights @ moves) / (weights @ ones)

        return self._packing.scan(step, 1.0, self._factors[0], backward)
