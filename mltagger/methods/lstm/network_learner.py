"""Gradient steps for a network, on one device or many."""

import gc
import math
import time
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import tensorflow as tf

from mltagger.console import progress
from mltagger.training.batching import training_batches
from mltagger.data.dataset import Dataset
from mltagger.core.text import Sentence
from mltagger.methods.lstm.targets import Targets
from mltagger.methods.lstm.vocabulary import Batch
from mltagger.evaluation.counts import Results
from mltagger.methods.lstm.network import BATCH_SPEC, TARGETS_SPEC, WORD_THRESHOLD, Prediction
from mltagger.training.cluster import workers
from mltagger.training.optimiser import Optimiser
from mltagger.training.variable_learner import VariableLearner

if TYPE_CHECKING:
    from mltagger.methods.lstm.neural import NeuralTagger

_WARM_UP_STEPS = 100
_EPOCHS_WITH_DEV, _EPOCHS_WITHOUT_DEV = 30, 6


class NetworkLearner(VariableLearner):
    def __init__(
        self,
        tagger: "NeuralTagger",
        data: Dataset,
        word_counts: Counter[str],
        strategy: tf.distribute.Strategy,
    ) -> None:
        self.tagger, self.settings, self.sentences = tagger, tagger.settings, data.train
        self.network, self.strategy = tagger.network, strategy
        words = (*tagger.vocabulary.words, *tagger.vocabulary.extra_words)
        self.is_singleton = np.array([word_counts[word] == 1 for word in words])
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
        batches, tagged, cost = self._batches(rng), [], 0.0
        with progress(f"Epoch {epoch}", len(batches)) as advance:
            for indices in batches:
                sentences = [self.sentences[index] for index in indices]
                prediction = self.step(sentences, learningrate)
                cost += float(prediction.loss)
                if not math.isfinite(cost):
                    return {"cost_sum": math.nan}
                tagged += self.tagger.tagged(sentences, prediction)
                if self.settings.garbage_collection:
                    gc.collect()
                advance(1)
        return self.tagger.summarise(tagged, cost, start)

    def step(self, sentences: Sequence[Sentence], learningrate: float) -> Prediction:
        """Updates the weights once, and returns what they predicted before, as arrays."""
        self.steps += 1
        replicas = self.strategy.num_replicas_in_sync
        bounds = [len(sentences) * replica // replicas for replica in range(replicas + 1)]
        first = workers()[0] * self.local_replicas
        own = range(first, first + self.local_replicas)
        shares = [self._encode(sentences[bounds[r] : bounds[r + 1]], r) for r in own]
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
        lengths, settings = [len(s.tokens) for s in self.sentences], self.settings
        return training_batches(lengths, settings.max_batch_size, settings.batch_equal_size, rng)

    def _encode(self, sentences: Sequence[Sentence], replica: int) -> tuple[Batch, Targets]:
        batch = self.tagger.vocabulary.encode(sentences)
        draws = np.random.default_rng([self.settings.random_seed, self.steps, replica, 1])
        unlucky = draws.random(len(batch.words)) < self.settings.singletons_prob
        batch.words[unlucky & self.is_singleton[batch.words]] = 0
        return batch, self.tagger.targets(sentences)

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
