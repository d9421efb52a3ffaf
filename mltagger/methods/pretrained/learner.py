"""Training the heads of all the folds at once, on stored features."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import tensorflow as tf
from scipy.special import logit

from mltagger.core.chunks import chunks
from mltagger.core.example import Example, texts_of, word_targets_of
from mltagger.core.labels import Labels
from mltagger.core.scores import flagging_mask
from mltagger.layers.segments import Segments
from mltagger.layers.verdict import text_losses, word_losses
from mltagger.methods.pretrained.features import FeatureStore
from mltagger.methods.pretrained.folds import FOLDS
from mltagger.methods.pretrained.head import LENDING, OUTPUTS, first_weights, word_logits
from mltagger.methods.pretrained.settings import PretrainedSettings
from mltagger.training.optimiser import Optimiser
from mltagger.training.schedule import Schedule
from mltagger.training.scheduled_learner import ScheduledLearner

_BATCH_TEXTS, _BATCH_TOKENS, _LEAST_BATCHES = 32, 6_000, 8
_FEW_UNITS, _MANY_UNITS, _MANY_TEXTS = 16, 48, 5_000
_FEW_LABELS, _MOST_HASTE = 16, 4
_WORD_WEIGHT = 2.0
_SPEED = 10.0  # How much faster than the weights the few numbers that tagging leaves out move.
_SAMPLE_TOKENS = 10_000  # Enough for each feature's mean and deviation.


class _Regimen(NamedTuple):
    """The least steps; the share that dropout keeps; weight decay at its peak, times the steps.

    `haste` multiplies the rate.
    """

    steps: int
    keep: float
    decay: float
    haste: float = 1

    @classmethod
    def of(cls, labels: Labels, is_taught: bool) -> Self:
        # Decay would take from a rare category, or from a few marks, what little they have taught.
        if not labels.are_categories:
            return cls(500, 0.65, 1.5 if is_taught else 4.5)
        # Each of many labels is in few batches, and would be half learned when the steps end.
        haste = min(max(len(labels.names) / _FEW_LABELS, 1), _MOST_HASTE)
        return cls(300, 1 - 0.5 / math.sqrt(haste), 0, haste)


class HeadLearner(ScheduledLearner):
    """A text's logit for a label is the logsumexp of its words'.

    It also gets a learned multiple of the text's log length, which tagging leaves out. So where
    one class has the longer texts, the words need not account for that.

    Args:
        folds: The fold that must not learn from each example, or -1.
    """

    def __init__(
        self,
        train: Sequence[Example],
        folds: np.ndarray,
        store: FeatureStore,
        labels: Labels,
        settings: PretrainedSettings,
    ) -> None:
        self._train, self._store, self._labels = train, store, labels
        self._lengths = np.array([len(example.tokens) for example in train], np.int32)
        self._targets = np.array([example.targets for example in train], np.float32)
        self._share_without_label = 1 - self._targets.any(1).mean()
        self._learns = (folds[:, None] != np.arange(FOLDS)).astype(np.float32)
        logs = np.log(self._lengths.clip(*np.quantile(self._lengths, [0.05, 0.95])))
        self._sizes = ((logs - logs.mean()) * _SPEED).astype(np.float32)
        self._is_taught = any(example.word_targets is not None for example in train)

        per_text = min(_BATCH_TOKENS / self._lengths.mean(), len(train) / _LEAST_BATCHES)
        batches = math.ceil(len(train) / max(1, min(_BATCH_TEXTS, per_text)))
        steps, self._keep, decay, self._haste = _Regimen.of(labels, self._is_taught)
        schedule = Schedule.reaching(steps, batches, settings.head_epochs)
        super().__init__(len(train), schedule, settings.random_seed)
        self._decay = decay / max(steps, schedule.steps) / settings.head_rate

        arrays = self._first_weights(store.groups)
        arrays |= dict.fromkeys(("length", "mean_bias"), np.zeros_like(arrays["logit_bias"]))
        if self._is_taught:  # Only marks can show that a span runs on, as in `indicate that`.
            arrays |= dict.fromkeys(LENDING, np.zeros_like(arrays["logit"]))
        self.variables = {name: tf.Variable(array) for name, array in arrays.items()}
        self._learned = {k: v for k, v in self.variables.items() if k not in ("mean", "scale")}
        self.optimiser = Optimiser(self._learned, "adam", clip=0)
        grid, row = tf.TensorSpec([None, None]), tf.TensorSpec([None])
        inputs = [tf.TensorSpec([None, store.size], tf.float16), tf.TensorSpec([None], tf.int32)]
        inputs += [grid, grid, grid, grid, row, tf.TensorSpec([]), tf.TensorSpec([], tf.int32)]
        self._compiled_step = tf.function(self._step, inputs, autograph=False)

    def learn(self, batch: np.ndarray, rate: np.float32, rng: np.random.Generator) -> float:
        examples = [self._train[index] for index in batch]
        kept = rng.random((len(batch), self._store.size), np.float32) < self._keep
        loss = self._compiled_step(
            self._store.of(texts_of(examples)),
            self._lengths[batch],
            kept / np.float32(self._keep),
            self._targets[batch],
            word_targets_of(examples if self._is_taught else examples[:1]),
            self._learns[batch],
            self._sizes[batch],
            rate,
            np.int32(self.steps),
        )
        return float(loss)

    def _first_weights(self, groups: int) -> dict[str, np.ndarray]:
        """Each text starts at its labels' shares of the data."""
        labels, order = (
            self._labels,
            np.random.default_rng(self._seed).permutation(len(self._train)),
        )
        sample = next(chunks((self._train[index] for index in order), _SAMPLE_TOKENS))
        shares = (self._targets.sum(0) + 0.5) / (len(self._targets) + 1)
        if labels.kind == "any":
            odds = logit(shares)
        else:
            odds = np.log(shares / (shares[labels.columns[labels.none]] if labels.none else 1))
        is_hard = labels.are_categories or len(self._train) >= _MANY_TEXTS
        units, bias = _MANY_UNITS if is_hard else _FEW_UNITS, odds - np.log(self._lengths.mean())
        features = self._store.of(texts_of(sample))
        return first_weights(features, groups, FOLDS, units, bias, self._seed)

    def _step(
        self,
        features: tf.Tensor,
        lengths: tf.Tensor,
        dropout: tf.Tensor,
        targets: tf.Tensor,
        word_targets: tf.Tensor,
        learns: tf.Tensor,
        sizes: tf.Tensor,
        rate: tf.Tensor,
        step: tf.Tensor,
    ) -> tf.Tensor:
        segments, labels = Segments(lengths), self._labels
        with tf.GradientTape() as tape:
            words = word_logits(self.variables, features, segments, segments.spread(dropout))
            texts = segments.logsumexp(words) + sizes[:, None, None, None] * self._learned["length"]
            losses = self._text_losses(texts, targets)
            if labels.kind == "one" and labels.are_categories:
                # A topic shows in most of a text's words, so their mean must tell it too.
                means = segments.sum(words) / tf.cast(lengths, tf.float32)[:, None, None, None]
                means += self._learned["mean_bias"] * _SPEED + np.log(self._lengths.mean())
                losses += self._text_losses(means, targets)
            if self._is_taught:
                # Or the few texts that are marked from end to end would outweigh the rest.
                marks = segments.sum(tf.reduce_sum(tf.cast(word_targets == 1, tf.float32), 1))
                weights = _WORD_WEIGHT * tf.math.rsqrt(tf.maximum(marks, 1.0))[:, None, None]
                losses += weights * segments.sum(word_losses(words, word_targets[:, None, None]))
            loss = tf.reduce_sum(tf.reduce_mean(losses, 1) * learns) / (FOLDS - 1)
        self.optimiser.apply(tape.gradient(loss, self._learned), rate * self._haste, step)
        if self._decay:
            self.optimiser.decay(self._learned.keys() & {"hidden", *OUTPUTS}, rate * self._decay)
        return loss

    def _text_losses(self, logits: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        logits *= flagging_mask(self._labels)
        if self._labels.kind == "one" and self._share_without_label:
            # No label means none, so the neutral sentences need a column of their own.
            none = math.log(self._share_without_label)
            logits = tf.pad(logits, [[0, 0], [0, 0], [0, 0], [0, 1]], constant_values=none)
            targets = tf.concat([targets, 1 - tf.reduce_sum(targets, 1, True)], 1)
        return text_losses(logits, targets[:, None, None], self._labels)
