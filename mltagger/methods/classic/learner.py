"""Fitting a linear model: AdaGrad on small batches, with dropout and averaged weights."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mltagger.evaluation.counts import Results
from mltagger.methods.classic.loss import exact_loss, shortlist_loss
from mltagger.methods.classic.settings import LinearSettings
from mltagger.training.loop import Arrays, Learner

_BATCH_TOKENS = 1000
_LEAST_BATCHES = 100
_FIRST_SQUARE = 0.1  # AdaGrad's sum starts here, so that a tiny gradient makes a tiny step.
# The margin and dropout inflate the weights. Shrinking them changes no tag, and brings the mean
# marginal near the accuracy on the dev sets of four corpora.
_SHRINK = 0.65
_CODE_RATE = 0.1  # The share of the step size at which the tags' codes move.


class Corpus(NamedTuple):
    features: np.ndarray  # `[tokens, templates]`: rows of the weights.
    gold: np.ndarray  # `[tokens]`, and -1 where unknown.
    lengths: np.ndarray


class LinearLearner(Learner):
    """The model gets an average of the weights after each epoch; the steps move a copy.

    Args:
        arrays: The model's `weights` and `transitions`, and its `codes` if it has them.
        changed: Called whenever those have changed in place.
        links_tags: False to classify each token by itself.
    """

    epochs = 8
    warm_up_epochs = 4

    def __init__(
        self,
        arrays: Arrays,
        changed: Callable[[], None],
        corpus: Corpus,
        settings: LinearSettings,
        links_tags: bool,
    ) -> None:
        self._averages, self._changed, self._links_tags = arrays, changed, links_tags
        self._settings, self._texts = settings, len(corpus.lengths)
        self._state = {f"moving_{name}": array.copy() for name, array in arrays.items()}
        self._state |= {
            f"{name[:-1]}_squares": np.full_like(array, _FIRST_SQUARE)
            for name, array in arrays.items()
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
            runs = lengths[members] if links_tags else np.ones_like(tokens)
            self._batches.append((used, Corpus(features.astype(np.int32), gold[tokens], runs)))

    def train_epoch(self, epoch: int, learningrate: float) -> Results:
        start = time.perf_counter()
        rng = np.random.default_rng([self._settings.random_seed, epoch])
        order = rng.permutation(len(self._batches))
        batches = (self._batches[index] for index in order)
        cost = sum(self._step(rows, batch, learningrate, rng) for rows, batch in batches)
        share = 2 / (epoch + 2)  # Each epoch counts in proportion to its number.
        for name, average in self._averages.items():
            average *= 1 - share
            average += share * (1 if name == "codes" else _SHRINK) * self._state[f"moving_{name}"]
        self._changed()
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
        self._changed()

    def _step(
        self, rows: np.ndarray, batch: Corpus, rate: float, rng: np.random.Generator
    ) -> float:
        state, keep = self._state, self._settings.dropout_features
        kept = (rng.random(batch.features.size, np.float32) < keep) / np.float32(keep)
        starts = np.arange(0, len(kept) + 1, batch.features.shape[1], dtype=np.int32)
        features = csr_array((kept, batch.features.ravel(), starts), (len(batch.gold), len(rows)))
        weights = state["moving_weights"].take(rows, 0)
        sums, given = features @ weights, (state["moving_transitions"], batch.gold, batch.lengths)
        if (codes := state.get("moving_codes")) is None:
            loss = exact_loss(sums, *given)
            errors = loss.errors
        else:
            loss = shortlist_loss(sums @ codes, *given)
            errors = loss.errors @ codes.T
            codes -= _stride(
                state["code_squares"], slice(None), sums.T @ loss.errors, rate * _CODE_RATE
            )
        weights -= _stride(state["weight_squares"], rows, features.T @ errors, rate)
        state["moving_weights"][rows] = weights
        state["moving_weights"][0] = 0  # What training did not see counts for nothing.
        if self._links_tags:
            stride = _stride(state["transition_squares"].ravel(), loss.taken, loss.moves, rate)
            state["moving_transitions"].ravel()[loss.taken] -= stride
        return loss.cost


def _stride(squares: np.ndarray, where: Any, gradient: np.ndarray, rate: float) -> np.ndarray:
    """AdaGrad's step, which replaces `gradient`."""
    total = squares[where] + gradient**2
    squares[where] = total
    gradient *= rate / np.sqrt(total)
    return gradient
