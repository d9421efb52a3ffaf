from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from mltagger.core.example import Example, word_targets_of
from mltagger.core.labels import Labels
from mltagger.encoders.pieces import Splitter
from mltagger.layers.segments import Segments
from mltagger.layers.verdict import text_losses, word_losses
from mltagger.methods.student.network import embedded, first_weights, logits
from mltagger.methods.student.settings import StudentSettings
from mltagger.training.optimiser import Optimiser
from mltagger.training.schedule import Schedule
from mltagger.training.scheduled_learner import ScheduledLearner

_BATCH_TOKENS, _LEAST_BATCHES = 800, 8
_LEAST_STEPS = 2000
_DROPOUT, _DECAY = 0.4, 0.3
_TEXT_WEIGHT = 0.5


class StudentLearner(ScheduledLearner):
    """Learns soft targets for the words and for the texts."""

    def __init__(
        self,
        train: Sequence[Example],
        split: Splitter,
        table: np.ndarray,
        labels: Labels,
        settings: StudentSettings,
    ) -> None:
        self._train, self._split, self._table, self._labels = train, split, table, labels
        self._lengths = np.array([len(example.tokens) for example in train], np.int32)
        self._targets = np.array([example.targets for example in train], np.float32)
        batches = min(len(train), max(int(self._lengths.sum()) // _BATCH_TOKENS, _LEAST_BATCHES))
        schedule = Schedule.reaching(_LEAST_STEPS, batches, settings.epochs)
        super().__init__(len(train), schedule, settings.random_seed)
        self._decay = _DECAY * min(1, _LEAST_STEPS / schedule.steps)

        shares = np.array([word_targets_of(train[:1000]).mean(0), self._targets.mean(0)])
        arrays = first_weights(table, shares, self._seed)
        self.variables = {name: tf.Variable(array) for name, array in arrays.items()}
        self.optimiser = Optimiser(self.variables, "adam", clip=0)
        sizes, grid = tf.TensorSpec([None], tf.int32), tf.TensorSpec([None, len(labels.names)])
        inputs = [tf.TensorSpec([None, table.shape[1]], tf.float16), sizes, sizes, grid, grid]
        inputs += [tf.TensorSpec([]), tf.TensorSpec([], tf.int32)]
        self._compiled_step = tf.function(self._step, inputs, autograph=False)

    def learn(self, batch: np.ndarray, rate: np.float32, rng: np.random.Generator) -> float:
        examples = [self._train[index] for index in batch]
        ids, counts = self._split.flat([example.tokens for example in examples])
        inputs = self._table[ids], counts, self._lengths[batch]
        targets = word_targets_of(examples), self._targets[batch]
        return float(self._compiled_step(*inputs, *targets, rate, np.int32(self.steps)))

    def _step(
        self,
        vectors: tf.Tensor,
        counts: tf.Tensor,
        lengths: tf.Tensor,
        word_targets: tf.Tensor,
        targets: tf.Tensor,
        rate: tf.Tensor,
        step: tf.Tensor,
    ) -> tf.Tensor:
        seed = tf.stack([self._seed, step])
        wide = embedded(vectors, counts)
        with tf.GradientTape() as tape:
            narrow = wide @ self.variables["projection"]
            inputs = tf.nn.experimental.stateless_dropout(narrow, _DROPOUT, seed)
            words, texts = logits(self.variables, inputs, Segments(lengths), self._labels)
            loss = tf.reduce_sum(word_losses(words, word_targets))
            loss += _TEXT_WEIGHT * tf.reduce_sum(text_losses(texts, targets, self._labels))
        gradients = tape.gradient(loss, self.variables)
        self.optimiser.apply(gradients, rate, step)
        kernels = (name for name in self.variables if name.startswith(("projection", "kernel")))
        self.optimiser.decay(kernels, rate * self._decay)
        return loss
