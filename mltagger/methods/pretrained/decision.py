"""From the heads' word logits to `Scores`."""

import tensorflow as tf

from mltagger.core.calibration import centred
from mltagger.core.labels import Labels
from mltagger.core.scores import Scores
from mltagger.layers.segments import Segments
from mltagger.layers.verdict import agreeing, spread, text_logits, text_scores
from mltagger.methods.pretrained.head import Weights
from mltagger.methods.pretrained.settings import PretrainedSettings


def word_chances(logits: tf.Tensor, segments: Segments, settings: PretrainedSettings) -> tf.Tensor:
    """From `[tokens, groups, labels]` to `[tokens, labels]`, before any threshold."""
    chances = tf.sigmoid(tf.reduce_mean(logits, 1))
    return spread(chances, segments, settings.spread_forward, settings.spread_back)


def pooled(logits: tf.Tensor, segments: Segments, labels: Labels) -> tf.Tensor:
    """From `[tokens, groups, labels]` to `[texts, labels]`, before calibration."""
    return tf.reduce_mean(text_logits(logits, segments, labels), 1)


def decide(
    logits: tf.Tensor,
    segments: Segments,
    weights: Weights,
    labels: Labels,
    settings: PretrainedSettings,
) -> Scores:
    """`weights` hold the words' `thresholds`, and the `text_scale` and `text_shift`."""
    words = word_chances(logits, segments, settings)
    if "text_scale" not in weights:  # Formats 1 and 2 judge words and texts apart.
        texts = tf.sigmoid(tf.reduce_mean(segments.logsumexp(logits), 1))
        return Scores(centred(words, weights["thresholds"]), texts)
    calibrated = pooled(logits, segments, labels) * weights["text_scale"] + weights["text_shift"]
    texts = text_scores(calibrated, labels)
    return Scores(agreeing(words, weights["thresholds"], texts, segments, labels), texts)
