"""Fitting a linear model: AdaGrad on small batches, with dropout and averaged weights."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mltagger.core.chain.chain import Chain, gold_transitions
from mltagger.evaluation.counts import Results
from mltagger.training.loop import Arrays, Learner

if TYPE_CHECKING:
    from mltagger.methods.classic.linear import LinearTagger

_BATCH_TOKENS = 1000
_LEAST_BATCHES = 100
_FIRST_SQUARE = 0.1  # AdaGrad's sum starts here, so that a tiny gradient makes a tiny step.
# The gold tag must win by this much (softmax-margin), which generalises better.
_MARGIN = 2.0
# The margin and dropout inflate the weights. Shrinking them changes no tag, and brings the mean
# marginal near the accuracy on the dev sets of four corpora.
_SHRINK = 0.65


def indicator_matrix(rows: np.ndarray, size: int) -> csr_array:
    """`[tokens, size]`, with a 1 at each of a token's `rows`."""
    starts = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
    return csr_array((np.ones(rows.size, np.float32), rows.ravel(), starts), (len(rows), size))


class _Batch(NamedTuple):
    rows: np.ndarray  # The weight rows that the batch uses.
    features: np.ndarray  # `[tokens, templates]`, as indices into `rows`.
    gold: np.ndarray
    lengths: np.ndarray
    gold_transitions: tuple[np.ndarray, np.ndarray]


class LinearLearner(Learner):
    """The tagger holds an average of the weights after each epoch; the steps move a copy."""

    epochs = 8
    warm_up_epochs = 4

    def __init__(
        self, tagger: "LinearTagger", rows: np.ndarray, gold: np.ndarray, lengths: np.ndarray
    ) -> None:
        self._tagger, self._sentences = tagger, len(lengths)
        self._state = {
            "moving_weights": tagger.weights.copy(),
            "moving_transitions": tagger.transitions.copy(),
            "weight_squares": np.full_like(tagger.weights, _FIRST_SQUARE),
            "transition_squares": np.full_like(tagger.transitions, _FIRST_SQUARE),
        }
        # Sentences of like length share a batch, as each step of the chain has a fixed cost.
        rng = np.random.default_rng(tagger.settings.random_seed)
        order = np.lexsort((rng.random(len(lengths)), lengths))
        size = min(_BATCH_TOKENS, len(gold) // _LEAST_BATCHES + 1)
        cuts = np.flatnonzero(np.diff(lengths[order].cumsum() // size)) + 1
        starts = lengths.cumsum() - lengths
        self._batches = []
        for members in np.split(order, cuts):
            tokens = np.concatenate([np.arange(lengths[i]) + starts[i] for i in members])
            self._batches.append(self._batch(rows[tokens], gold[tokens], lengths[members]))

    def train_epoch(self, epoch: int, learningrate: float) -> Results:
        start, tagger = time.perf_counter(), self._tagger
        rng = np.random.default_rng([tagger.settings.random_seed, epoch])
        order = rng.permutation(len(self._batches))
        cost = sum(self._step(self._batches[index], learningrate, rng) for index in order)
        share = 2 / (epoch + 2)  # Each epoch counts in proportion to its number.
        for name, average in (("weights", tagger.weights), ("transitions", tagger.transitions)):
            average *= 1 - share
            average += share * _SHRINK * self._state[f"moving_{name}"]
        seconds = time.perf_counter() - start
        return {"cost_sum": cost, "cost_avg": cost / self._sentences, "time": seconds}

    def weights(self) -> Arrays:
        tagger = self._tagger
        return {"weights": tagger.weights.copy(), "transitions": tagger.transitions.copy()}

    def optimiser_state(self) -> Arrays:
        return {name: array.copy() for name, array in self._state.items()}

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        tagger = self._tagger
        held = self._state | {"weights": tagger.weights, "transitions": tagger.transitions}
        for name, array in arrays.items():
            held[name][...] = array

    def _batch(self, rows: np.ndarray, gold: np.ndarray, lengths: np.ndarray) -> _Batch:
        used, features = np.unique(rows, return_inverse=True)
        if not self._tagger.links_tags:
            lengths = np.ones_like(gold)
        taken = gold_transitions(gold, lengths)
        return _Batch(used, features.astype(np.int32), gold, lengths, taken)

    def _step(self, batch: _Batch, rate: float, rng: np.random.Generator) -> float:
        state, keep = self._state, self._tagger.settings.dropout_features
        features = indicator_matrix(batch.features, len(batch.rows))
        features.data *= (rng.random(features.nnz, np.float32) < keep) / np.float32(keep)
        weights = state["moving_weights"].take(batch.rows, 0)
        emissions, gold = features @ weights, (np.arange(len(batch.gold)), batch.gold)
        emissions[gold] -= _MARGIN
        chain = Chain(emissions, state["moving_transitions"], batch.lengths)

        errors = chain.marginals().astype(np.float32)
        errors[gold] -= 1
        gradient = features.T @ errors
        squares = state["weight_squares"].take(batch.rows, 0)
        squares += gradient**2
        state["weight_squares"][batch.rows] = squares
        gradient *= rate / np.sqrt(squares)
        weights -= gradient
        state["moving_weights"][batch.rows] = weights
        state["moving_weights"][0] = 0  # What training did not see counts for nothing.

        cost = float((chain.log_partition() - chain.score(batch.gold)).sum())
        if self._tagger.links_tags:
            gradient = chain.expected_transitions()
            np.subtract.at(gradient, batch.gold_transitions, 1)
            state["transition_squares"] += gradient**2
            state["moving_transitions"] -= rate * gradient / np.sqrt(state["transition_squares"])
        return cost
