"""From the heads' word logits to `Scores`."""

import tensorflow as tf

from mltagger.core.calibration import centred
from mltagger.core.labels import Labels
from mltagger.core.scores import Scores, flagging_mask
from mltagger.layers.segments import Segments
from mltagger.layers.verdict import agreeing, spread, strongest, text_logits, text_scores
from mltagger.methods.pretrained.head import Weights, merged, word_logits
from mltagger.methods.pretrained.settings import PretrainedSettings

_LEAN, _SUREST = 0.2, 0.999
_ROUNDING = 1e-3


def goes_on(weights: Weights, features: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """For each word, whether `decide` may read more of its text than the first group's features."""
    logits = word_logits(merged(weights, 1), features)[:, :, 0]
    return _in_doubt(logits, Segments(lengths), weights["exit"] - _ROUNDING)


def _in_doubt(logits: tf.Tensor, segments: Segments, least: float) -> tf.Tensor:
    return segments.spread(segments.max(logits[:, 0, 0]) >= least)


def word_chances(
    logits: tf.Tensor, segments: Segments, settings: PretrainedSettings, spreads: bool
) -> tf.Tensor:
    """From `[tokens, groups, labels]` to `[tokens, labels]`, before any threshold."""
    chances = _spread(logits, segments, settings) if spreads else _mean(logits)
    # Beside a word that is sure, the others need more.
    top = tf.clip_by_value(segments.max(chances), 0.5, _SUREST)
    return centred(chances, segments.spread(tf.sigmoid(_LEAN * tf.math.log(top / (1 - top)))))


def _mean(logits: tf.Tensor) -> tf.Tensor:
    return tf.sigmoid(tf.reduce_mean(logits, 1))


def _spread(logits: tf.Tensor, segments: Segments, settings: PretrainedSettings) -> tf.Tensor:
    return spread(_mean(logits), segments, settings.spread_forward, settings.spread_back)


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
    """`weights` hold the words' `thresholds`, and the `text_scale` and `text_shift`.

    If they hold an `exit`, a text whose first group has no logit so high is judged by that alone.
    """
    if "text_scale" not in weights:  # Formats 1 and 2 judge words and texts apart.
        texts = tf.sigmoid(tf.reduce_mean(segments.logsumexp(logits), 1))
        return Scores(centred(_spread(logits, segments, settings), weights["thresholds"]), texts)
    if "exit" in weights:
        is_deep = _in_doubt(logits, segments, weights["exit"])
        logits = tf.where(is_deep[:, None, None], logits, logits[:, :1])
    words = word_chances(logits, segments, settings, bool(weights["spreads"]))
    scaled = pooled(logits, segments, labels) * weights["text_scale"]
    shifted = scaled + weights["text_shift"]
    if labels.kind == "one":  # Lifting a rare label takes from the others, and not from none.
        lift = strongest(shifted, labels) - strongest(scaled, labels)
        shifted -= lift * flagging_mask(labels)
    texts = text_scores(shifted, labels)
    return Scores(agreeing(words, weights["thresholds"], texts, segments, labels), texts)
