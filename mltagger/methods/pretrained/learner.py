"""Training the head on cached features: Adam, with a rate that rises and then falls to 0."""

import math
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import tensorflow as tf

from mltagger.console import progress
from mltagger.training.batching import training_batches
from mltagger.data.per_label import sentence_targets
from mltagger.core.text import Sentence
from mltagger.evaluation.counts import Results
from mltagger.methods.pretrained.head import sentence_losses
from mltagger.training.optimiser import Optimiser
from mltagger.training.variable_learner import VariableLearner

if TYPE_CHECKING:
    from mltagger.methods.pretrained import PretrainedTagger

_BATCH_SIZE, _LEAST_BATCHES = 32, 8
_LEAST_EPOCHS, _MOST_EPOCHS, _LEAST_STEPS = 4, 30, 600
_WARM_UP_STEPS = 50
_KEEP = 0.8


class HeadLearner(VariableLearner):
    def __init__(self, tagger: "PretrainedTagger", train: Sequence[Sentence]) -> None:
        self._tagger, self._train, settings = tagger, train, tagger.settings
        self._lengths = np.array([len(sentence.tokens) for sentence in train], np.int32)
        self._targets = sentence_targets(train, tagger.tagset)
        self.variables = tagger.head.named_variables
        self._learned = {name: weight.value for name, weight in tagger.head.learned.items()}
        self.optimiser = Optimiser(self._learned, "adam", clip=0)
        batches = len(self._batches(np.random.default_rng(0)))
        enough = int(np.clip(math.ceil(_LEAST_STEPS / batches), _LEAST_EPOCHS, _MOST_EPOCHS))
        self.epochs = self.warm_up_epochs = settings.head_epochs or enough
        self._all_steps = self.epochs * batches
        grid, ids = tf.TensorSpec([None, None]), tf.TensorSpec([None], tf.int32)
        features = tf.TensorSpec([None, tagger.features.size], tf.float16)
        signature = features, ids, grid, grid, tf.TensorSpec([]), tf.TensorSpec([], tf.int32)
        self._compiled_step = tf.function(self._step, signature, autograph=False)

    def train_epoch(self, epoch: int, learningrate: float) -> Results:
        start, tagger, sentences = time.perf_counter(), self._tagger, self._train
        rng = np.random.default_rng([tagger.settings.random_seed, epoch])
        batches, cost = self._batches(rng), 0.0
        with progress(f"Epoch {epoch}", len(batches)) as advance:
            for batch in batches:
                self.steps += 1
                share = min(self.steps / _WARM_UP_STEPS, 1 - self.steps / (self._all_steps + 1))
                kept = rng.random((len(batch), tagger.features.size), np.float32) < _KEEP
                loss = self._compiled_step(
                    tagger.features.of([sentences[index] for index in batch]),
                    self._lengths[batch],
                    self._targets[batch].astype(np.float32),
                    kept / np.float32(_KEEP),
                    np.float32(learningrate * max(share, 0)),
                    np.int32(self.steps),
                )
                cost += float(loss)
                advance(1)
        seconds = time.perf_counter() - start
        return {"cost_sum": cost, "cost_avg": cost / len(sentences), "time": seconds}

    def _batches(self, rng: np.random.Generator) -> list[list[int]]:
        size = min(_BATCH_SIZE, math.ceil(len(self._lengths) / _LEAST_BATCHES))
        return training_batches(self._lengths.tolist(), size, False, rng)

    def _step(
        self,
        features: tf.Tensor,
        lengths: tf.Tensor,
        targets: tf.Tensor,
        dropout: tf.Tensor,
        rate: tf.Tensor,
        step: tf.Tensor,
    ) -> tf.Tensor:
        with tf.GradientTape() as tape:
            _, logits = self._tagger.head(features, lengths, dropout)
            loss = tf.reduce_sum(sentence_losses(logits, targets))
        self.optimiser.apply(tape.gradient(loss, self._learned), rate, step)
        return loss
