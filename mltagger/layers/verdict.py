"""From logits to the scores of texts, and to word scores that agree with those."""

import numpy as np
import tensorflow as tf

from mltagger.core.calibration import centred
from mltagger.core.labels import Labels
from mltagger.core.scores import applying, flagging_mask
from mltagger.layers.segments import Segments
from mltagger.layers.tensor_ops import TENSORFLOW

_LOWEST = -1e9
_UNDER_THE_TOP = 0.99


def text_logits(
    logits: tf.Tensor, segments: Segments, labels: Labels, strengths: tf.Tensor | None = None
) -> tf.Tensor:
    """From the words' `[tokens, ..., labels]` to `[texts, ..., labels]`, whatever the length.

    A text has a label as strongly as its strongest word does, by `strengths` if given. Between
    `one` of several labels all the words vote, through their logsumexps, in which length cancels.
    """
    highest = segments.max(logits if strengths is None else strengths)
    if labels.kind == "any":
        return highest
    pooled = segments.logsumexp(logits)
    return (pooled + strongest(highest, labels) - strongest(pooled, labels)) * flagging_mask(labels)


def strongest(logits: tf.Tensor, labels: Labels) -> tf.Tensor:
    """The highest along the last axis, but for the label that means none."""
    return tf.reduce_max(logits + (1 - flagging_mask(labels)) * np.float32(_LOWEST), -1, True)


def text_scores(logits: tf.Tensor, labels: Labels) -> tf.Tensor:
    return tf.nn.softmax(logits) if labels.kind == "one" else tf.sigmoid(logits)


def text_losses(logits: tf.Tensor, targets: tf.Tensor, labels: Labels) -> tf.Tensor:
    """Cross-entropy, summed over the last axis. `targets` may be soft, and are broadcast."""
    if labels.kind == "one":
        return -tf.reduce_sum(targets * tf.nn.log_softmax(logits), -1)
    return tf.reduce_sum(tf.nn.softplus(logits) - targets * logits, -1)


def word_losses(logits: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
    """The same for words, each label apart. A target that is NaN costs nothing."""
    is_known = ~tf.math.is_nan(targets)
    losses = tf.nn.softplus(logits) - tf.where(is_known, targets, 0.0) * logits
    return tf.reduce_sum(losses * tf.cast(is_known, tf.float32), -1)


def spread(scores: tf.Tensor, segments: Segments, forward: float, back: float) -> tf.Tensor:
    """Lends each word's score to its neighbours, since a head marks one word of a phrase."""
    for share, lender in (
        (forward, segments.shifted(scores, -1)),
        (back, segments.shifted(scores, 1)),
    ):
        scores += (1 - scores) * share * lender
    return scores


def smoothed(values: tf.Tensor, segments: Segments) -> tf.Tensor:
    """The mean of each row and its neighbours in the text, twice over."""

    def summed(rows: tf.Tensor) -> tf.Tensor:
        return segments.shifted(rows, -1) + rows + segments.shifted(rows, 1)

    counts = summed(tf.ones_like(values[..., :1]))
    return summed(summed(values) / counts) / counts


def agreeing(
    words: tf.Tensor, thresholds: np.ndarray, texts: tf.Tensor, segments: Segments, labels: Labels
) -> tf.Tensor:
    """Word scores with 0.5 as the boundary. A text flags words for its own labels, and no other."""
    applies = applying(texts, labels, TENSORFLOW)
    # For each of its labels, at least one word.
    reachable = tf.clip_by_value(_UNDER_THE_TOP * segments.max(words), 1e-30, thresholds)
    boundaries = segments.spread(tf.where(applies, reachable, thresholds))
    shares = tf.where(applies, 1.0, _UNDER_THE_TOP * texts) * flagging_mask(labels)
    return centred(words, boundaries) * segments.spread(shares)
