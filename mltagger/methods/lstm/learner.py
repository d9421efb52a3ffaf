"""Gradient steps for a network, on one device or many."""

import gc
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from mltagger.core.example import Dataset, Example, texts_of
from mltagger.evaluation.counts import Results
from mltagger.methods.lstm.network import (
    BATCH_SPEC,
    TARGETS_SPEC,
    WORD_THRESHOLD,
    Network,
    Prediction,
)
from mltagger.methods.lstm.targets import Targets
from mltagger.methods.lstm.vocabulary import Batch
from mltagger.methods.model import Model
from mltagger.system.log import progress
from mltagger.training.batching import training_batches
from mltagger.training.cluster import workers
from mltagger.training.optimiser import Optimiser
from mltagger.training.variable_learner import VariableLearner

_WARM_UP_STEPS = 100
_EPOCHS_WITH_DEV, _EPOCHS_WITHOUT_DEV = 30, 6


class NetworkLearner(VariableLearner):
    """
    Args:
        singletons: The words seen once, which now and then stand in for the unknown.
        calibrate: Called at the end of each epoch.
    """

    def __init__(
        self,
        model: Model,
        network: Network,
        data: Dataset,
        singletons: Sequence[str],
        strategy: tf.distribute.Strategy,
        calibrate: Callable[[], None],
    ) -> None:
        self.model, self.network, self.settings = model, network, network.settings
        self.examples, self.strategy, self.calibrate = data.train, strategy, calibrate
        vocabulary = network.vocabulary
        self.is_singleton = np.zeros(vocabulary.learned + len(vocabulary.extra_words), bool)
        self.is_singleton[vocabulary.ids(singletons)] = True
        weights = self.network.named_weights.items()
        self._learned = {name: w.value for name, w in weights if w.trainable}
        self.variables = self._learned | {n: w.value for n, w in weights if n == WORD_THRESHOLD}
        with strategy.scope():
            self.optimiser = Optimiser(
                self._learned, self.settings.opt_strategy, self.settings.clip
            )
        self.local_replicas = strategy.num_replicas_in_sync // workers()[1]
        shares = [(BATCH_SPEC, TARGETS_SPEC)] * self.local_replicas
        signature = [shares, tf.TensorSpec([], tf.float32), tf.TensorSpec([], tf.int32)]
        self._compiled_step = tf.function(self._step, signature, autograph=False)
        batches = len(self._batches(np.random.default_rng(0)))
        self.warm_up_epochs = _WARM_UP_STEPS // batches
        self.epochs = self.warm_up_epochs + (_EPOCHS_WITH_DEV if data.dev else _EPOCHS_WITHOUT_DEV)

    def train_epoch(self, epoch: int, learningrate: float) -> Results:
        start = time.perf_counter()
        rng = np.random.default_rng([self.settings.random_seed, epoch])
        batches, seen, tagged, cost = self._batches(rng), [], [], 0.0
        with progress(f"Epoch {epoch}", len(batches)) as advance:
            for indices in batches:
                examples = [self.examples[index] for index in indices]
                prediction = self.step(examples, learningrate)
                cost += float(prediction.loss)
                if not math.isfinite(cost):
                    return {"cost_sum": math.nan}
                seen += examples
                tagged += self.model.tagged(examples, prediction.scores)
                if self.settings.garbage_collection:
                    gc.collect()
                advance(1)
        results = self.model.summarise(seen, tagged, cost, start)
        self.calibrate()
        return results

    def step(self, examples: Sequence[Example], learningrate: float) -> Prediction:
        """Updates the weights once, and returns what they predicted before, as arrays."""
        self.steps += 1
        replicas = self.strategy.num_replicas_in_sync
        bounds = [len(examples) * replica // replicas for replica in range(replicas + 1)]
        first = workers()[0] * self.local_replicas
        own = range(first, first + self.local_replicas)
        shares = [self._encode(examples[bounds[r] : bounds[r + 1]], r) for r in own]
        prediction = self._compiled_step(shares, np.float32(learningrate), np.int32(self.steps))
        return Prediction(*(x if x is None else x.numpy() for x in prediction))

    def agree(self, rank: list[float]) -> list[float]:
        if workers()[1] == 1:
            return rank
        ranks = self.strategy.experimental_distribute_values_from_function(
            lambda _: tf.constant([rank], tf.float64)
        )
        return self.strategy.gather(ranks, axis=0)[0].numpy().tolist()

    def _batches(self, rng: np.random.Generator) -> list[list[int]]:
        lengths, settings = [len(e.tokens) for e in self.examples], self.settings
        return training_batches(lengths, settings.max_batch_size, settings.batch_equal_size, rng)

    def _encode(self, examples: Sequence[Example], replica: int) -> tuple[Batch, Targets]:
        batch = self.network.vocabulary.encode(texts_of(examples))
        draws = np.random.default_rng([self.settings.random_seed, self.steps, replica, 1])
        unlucky = draws.random(len(batch.words)) < self.settings.singletons_prob
        batch.words[unlucky & self.is_singleton[batch.words]] = 0
        return batch, self.network.targets(examples)

    def _step(self, shares: list, rate: tf.Tensor, step: tf.Tensor) -> Prediction:
        strategy = self.strategy
        share = strategy.experimental_distribute_values_from_function(
            lambda context: shares[context.replica_id_in_sync_group % len(shares)]
        )
        return strategy.experimental_local_results(
            strategy.run(self._replica_step, (share, rate, step))
        )[0]

    def _replica_step(self, share: tuple, rate: tf.Tensor, step: tf.Tensor) -> Prediction:
        replicas = tf.distribute.get_replica_context()
        draw = step * replicas.num_replicas_in_sync + replicas.replica_id_in_sync_group
        with tf.GradientTape() as tape:
            prediction = self.network(
                share[0], targets=share[1], seed=tf.stack([self.settings.random_seed, draw])
            )
        self.optimiser.apply(tape.gradient(prediction.loss, self._learned), rate, step)
        if replicas.num_replicas_in_sync == 1:
            return prediction
        rows: list[Any] = [x if x is None else replicas.all_gather(x, 0) for x in prediction[:-1]]
        return Prediction(*rows)._replace(loss=replicas.all_reduce("sum", prediction.loss))
