"""Fitting a linear model: AdaGrad on small batches, with dropout and averaged weights."""

import time
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mltagger.core.chain.chain import IMPOSSIBLE, Chain, gold_transitions
from mltagger.evaluation.counts import Results
from mltagger.methods.classic.settings import LinearSettings
from mltagger.training.loop import Arrays, Learner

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


class Corpus(NamedTuple):
    features: np.ndarray  # `[tokens, templates]`: rows of the weights.
    gold: np.ndarray  # `[tokens]`, and -1 where unknown.
    lengths: np.ndarray


class LinearLearner(Learner):
    """Keeps the average of each epoch's weights in the arrays given; the steps move a copy.

    Args:
        transitions: None to classify each token by itself.
    """

    epochs = 8
    warm_up_epochs = 4

    def __init__(
        self,
        weights: np.ndarray,
        transitions: np.ndarray | None,
        settings: LinearSettings,
        corpus: Corpus,
    ) -> None:
        self._settings, self._texts = settings, len(corpus.lengths)
        self._links_tags = transitions is not None
        if transitions is None:
            transitions = np.zeros((weights.shape[1] + 1,) * 2, np.float32)
        self._averages = {"weights": weights, "transitions": transitions}
        self._state = {
            "moving_weights": weights.copy(),
            "moving_transitions": transitions.copy(),
            "weight_squares": np.full_like(weights, _FIRST_SQUARE),
            "transition_squares": np.full_like(transitions, _FIRST_SQUARE),
        }
        # Sentences of like length share a batch, as each step of the chain has a fixed cost.
        rows, gold, lengths = corpus
        rng = np.random.default_rng(settings.random_seed)
        order = np.lexsort((rng.random(len(lengths)), lengths))
        size = min(_BATCH_TOKENS, len(gold) // _LEAST_BATCHES + 1)
        cuts = np.flatnonzero(np.diff(lengths[order].cumsum() // size)) + 1
        starts = lengths.cumsum() - lengths
        self._batches = []
        for members in np.split(order, cuts):
            tokens = np.concatenate([np.arange(lengths[i]) + starts[i] for i in members])
            used, features = np.unique(rows[tokens], return_inverse=True)
            runs = lengths[members] if self._links_tags else np.ones_like(tokens)
            self._batches.append((used, Corpus(features.astype(np.int32), gold[tokens], runs)))

    def train_epoch(self, epoch: int, learningrate: float) -> Results:
        start = time.perf_counter()
        rng = np.random.default_rng([self._settings.random_seed, epoch])
        order = rng.permutation(len(self._batches))
        cost = sum(self._step(*self._batches[index], learningrate, rng) for index in order)
        share = 2 / (epoch + 2)  # Each epoch counts in proportion to its number.
        for name, average in self._averages.items():
            average *= 1 - share
            average += share * _SHRINK * self._state[f"moving_{name}"]
        seconds = time.perf_counter() - start
        return {"cost_sum": cost, "cost_avg": cost / self._texts, "time": seconds}

    def weights(self) -> Arrays:
        return {name: array.copy() for name, array in self._averages.items()}

    def optimiser_state(self) -> Arrays:
        return {name: array.copy() for name, array in self._state.items()}

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        held = self._state | self._averages
        for name, array in arrays.items():
            held[name][...] = array

    def _step(
        self, rows: np.ndarray, batch: Corpus, rate: float, rng: np.random.Generator
    ) -> float:
        state, keep = self._state, self._settings.dropout_features
        features = indicator_matrix(batch.features, len(rows))
        features.data *= (rng.random(features.nnz, np.float32) < keep) / np.float32(keep)
        weights = state["moving_weights"].take(rows, 0)
        cost, errors, moves = _loss(features @ weights, state["moving_transitions"], batch)
        gradient = features.T @ errors
        squares = state["weight_squares"].take(rows, 0)
        squares += gradient**2
        state["weight_squares"][rows] = squares
        gradient *= rate / np.sqrt(squares)
        weights -= gradient
        state["moving_weights"][rows] = weights
        state["moving_weights"][0] = 0  # What training did not see counts for nothing.
        if self._links_tags:
            state["transition_squares"] += moves**2
            state["moving_transitions"] -= rate * moves / np.sqrt(state["transition_squares"])
        return cost


def _loss(
    emissions: np.ndarray, transitions: np.ndarray, batch: Corpus
) -> tuple[float, np.ndarray, np.ndarray]:
    """The loss, and its gradients for the emissions and the transitions."""
    known = batch.gold >= 0
    gold = np.flatnonzero(known), batch.gold[known]
    emissions[gold] -= _MARGIN
    chain = Chain(emissions, transitions, batch.lengths)
    errors, moves = chain.marginals().astype(np.float32), chain.expected_transitions()
    if known.all():
        right = chain.score(batch.gold)
        errors[gold] -= 1
        np.subtract.at(moves, gold_transitions(batch.gold, batch.lengths), 1)
    else:  # Every sequence that has the known tags is right.
        allowed = np.where(known[:, None], IMPOSSIBLE, emissions)
        allowed[gold] = emissions[gold]
        fitting = Chain(allowed, transitions, batch.lengths)
        right = fitting.log_partition()
        errors -= fitting.marginals()
        moves -= fitting.expected_transitions()
    return float((chain.log_partition() - right).sum()), errors, moves
