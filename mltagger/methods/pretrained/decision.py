"""From the heads' word logits to `Scores`."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import tensorflow as tf

from mltagger.core.calibration import centred
from mltagger.core.example import Example
from mltagger.core.labels import Labels
from mltagger.core.scores import Scores, flagging_mask
from mltagger.layers.segments import Segments
from mltagger.layers.verdict import agreeing, smoothed, spread, strongest, text_logits, text_scores
from mltagger.methods.pretrained.head import Weights, merged, word_logits
from mltagger.methods.pretrained.reminders import recalled
from mltagger.methods.pretrained.settings import PretrainedSettings

_LEAN, _SUREST = 0.2, 0.999
_ROUNDING = 1e-3
_LONG, _SOFTER = 100, 0.5


class Evidence(IntEnum):
    """What a label rests on: a word, as a hedge does; passages, as a long review; or a phrase."""

    WORDS, PASSAGES, PHRASES = range(3)

    @staticmethod
    def of(examples: Sequence[Example], labels: Labels) -> Evidence:
        if labels.kind != "one":
            return Evidence.WORDS
        if labels.are_categories:
            return Evidence.PHRASES
        return Evidence.PASSAGES if are_long(examples) else Evidence.WORDS


def are_long(examples: Sequence[Example]) -> bool:
    return np.median([len(example.tokens) for example in examples]) >= _LONG


def logits_of(weights: Weights, features: tf.Tensor, segments: Segments) -> tf.Tensor:
    """A finished model's `[tokens, groups, labels]`."""
    logits = word_logits(weights, features, segments)[:, :, 0]
    if "keys" not in weights:
        return logits
    others = [[0, 0], [0, len(weights["hidden"]) - 1], [0, 0]]
    return logits + tf.pad(recalled(weights, features)[:, None], others)


def goes_on(weights: Weights, features: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """For each word, whether `decide` may read more of its text than the first group's features."""
    segments = Segments(lengths)
    logits = logits_of({**weights, **merged(weights, 1)}, features, segments)
    return _in_doubt(logits, segments, weights["exit"] - _ROUNDING)


def _in_doubt(logits: tf.Tensor, segments: Segments, least: float) -> tf.Tensor:
    return segments.spread(segments.max(logits[:, 0, 0]) >= least)


def word_chances(
    logits: tf.Tensor,
    segments: Segments,
    settings: PretrainedSettings,
    spreads: bool,
    evidence: Evidence,
) -> tf.Tensor:
    """From `[tokens, groups, labels]` to `[tokens, labels]`, before any threshold."""
    means = tf.reduce_mean(logits, 1)
    if spreads and evidence == Evidence.PASSAGES:
        means = smoothed(means, segments)
    chances = _spread(means, segments, settings) if spreads else tf.sigmoid(means)
    # Beside a word that is sure, the others need more.
    top = tf.clip_by_value(segments.max(chances), 0.5, _SUREST)
    return centred(chances, segments.spread(tf.sigmoid(_LEAN * tf.math.log(top / (1 - top)))))


def _spread(logits: tf.Tensor, segments: Segments, settings: PretrainedSettings) -> tf.Tensor:
    return spread(tf.sigmoid(logits), segments, settings.spread_forward, settings.spread_back)


def pooled(logits: tf.Tensor, segments: Segments, labels: Labels, evidence: Evidence) -> tf.Tensor:
    """From `[tokens, groups, labels]` to `[texts, groups, labels]`, before calibration."""
    votes = logits * _SOFTER if evidence == Evidence.PASSAGES else logits
    is_phrasal = evidence == Evidence.PHRASES and labels.none is not None
    strengths = smoothed(votes, segments) if is_phrasal else None
    return text_logits(votes, segments, labels, strengths)


def mixed(by_group: tf.Tensor, weights: Weights) -> tf.Tensor:
    """The mean over groups, by their `shares` if they have any."""
    if "shares" not in weights:
        return tf.reduce_mean(by_group, 1)
    return tf.reduce_sum(by_group * weights["shares"][:, None], 1)


def decide(
    logits: tf.Tensor,
    segments: Segments,
    weights: Weights,
    labels: Labels,
    settings: PretrainedSettings,
) -> Scores:
    """`weights` hold the words' `thresholds`, and the `text_scale` and `text_shift`.

    If they hold an `exit`, a text whose first group has no logit so high is judged by that alone.
    """
    if "text_scale" not in weights:  # Formats 1 and 2 judge words and texts apart.
        texts = tf.sigmoid(tf.reduce_mean(segments.logsumexp(logits), 1))
        words = _spread(tf.reduce_mean(logits, 1), segments, settings)
        return Scores(centred(words, weights["thresholds"]), texts)
    if "exit" in weights:
        is_deep = _in_doubt(logits, segments, weights["exit"])
        logits = tf.where(is_deep[:, None, None], logits, logits[:, :1])
    evidence = Evidence(int(weights.get("evidence", weights.get("diffuse", 0))))  # Its old name.
    words = word_chances(logits, segments, settings, bool(weights["spreads"]), evidence)
    scaled = mixed(pooled(logits, segments, labels, evidence), weights) * weights["text_scale"]
    shifted = scaled + weights["text_shift"]
    if labels.kind == "one":  # Lifting a rare label takes from the others, and not from none.
        lift = strongest(shifted, labels) - strongest(scaled, labels)
        shifted -= lift * flagging_mask(labels)
    texts = text_scores(shifted, labels)
    return Scores(agreeing(words, weights["thresholds"], texts, segments, labels), texts)
