"""The loss of a linear model, and its gradients. Where some tags are unknown, every sequence that
has the known ones is right."""

from typing import Any, NamedTuple

import numpy as np

from mltagger.core.chain.chain import IMPOSSIBLE, Chain, gold_transitions
from mltagger.core.chain.shortlist import ShortlistChain, shortlist

# The gold tag must win by this much (softmax-margin), which generalises better.
_MARGIN = 2.0
_NEGLIGIBLE = 1e-4  # A move with a smaller gradient is left as it is.


class Loss(NamedTuple):
    """`errors` is the emissions' gradient, and `moves` that of `transitions.flat[taken]`."""

    cost: float
    errors: np.ndarray
    taken: Any
    moves: np.ndarray


def exact_loss(
    emissions: np.ndarray, transitions: np.ndarray, gold: np.ndarray, lengths: np.ndarray
) -> Loss:
    """`gold` is -1 where unknown. The emissions are changed."""
    known = gold >= 0
    targets = known.nonzero()[0], gold[known]
    emissions[targets] -= _MARGIN
    chain = Chain(emissions, transitions, lengths)
    errors, moves = chain.marginals().astype(np.float32), chain.expected_transitions()
    if known.all():
        right = chain.score(gold)
        errors[targets] -= 1
        np.subtract.at(moves, gold_transitions(gold, lengths), 1)
    else:
        allowed = np.where(known[:, None], IMPOSSIBLE, emissions)
        allowed[targets] = emissions[targets]
        fitting = Chain(allowed, transitions, lengths)
        right = fitting.log_partition()
        errors -= fitting.marginals()
        moves -= fitting.expected_transitions()
    return Loss(float((chain.log_partition() - right).sum()), errors, slice(None), moves.ravel())


def shortlist_loss(
    emissions: np.ndarray, transitions: np.ndarray, gold: np.ndarray, lengths: np.ndarray
) -> Loss:
    """The same, among each token's gold tag and its strongest rivals."""
    known = gold >= 0
    targets = known.nonzero()[0], gold[known]
    scores, emissions[targets] = emissions[targets] - _MARGIN, np.inf
    tags = shortlist(emissions)
    emissions[targets] = scores
    listed = np.take_along_axis(emissions, tags, 1)
    allowed = np.where(known[:, None] & (tags != gold[:, None]), IMPOSSIBLE, listed)
    chain, fitting = (ShortlistChain(tags, x, transitions, lengths) for x in (listed, allowed))
    moves = chain.expected_moves() - fitting.expected_moves()
    errors, of_tags = np.zeros_like(emissions), moves.sum(1)
    np.put_along_axis(errors, tags, of_tags, 1)

    last, matters = lengths.cumsum() - 1, abs(moves) > _NEGLIGIBLE
    places = np.ravel_multi_index(chain.moves, transitions.shape, mode="wrap")[matters]
    ends = (tags[last] + 1) * len(transitions) - 1
    taken, which = np.unique(np.r_[places, ends.ravel()], return_inverse=True)
    moves = np.bincount(which, np.r_[moves[matters], of_tags[last].ravel()])
    return Loss(
        float((chain.log_partition() - fitting.log_partition()).sum()), errors, taken, moves
    )
