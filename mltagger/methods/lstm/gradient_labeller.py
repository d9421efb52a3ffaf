import numpy as np
import tensorflow as tf

from mltagger.layers.segments import Segments
from mltagger.methods.lstm.network import Prediction
from mltagger.methods.lstm.sentence_classifier import SentenceClassifier
from mltagger.methods.lstm.targets import Targets
from mltagger.methods.lstm.vocabulary import Batch

_JUST_UNDER_HALF = np.nextafter(np.float32(0.5), np.float32(0))
# Magnitudes that differ by less than this share differ by rounding alone.
_ROUNDING = 1e-6


class GradientLabeller(SentenceClassifier):
    """The same network, but a word is labelled by the gradient that reaches it (section 3.1)."""

    def call(
        self, batch: Batch, targets: Targets | None = None, seed: tf.Tensor | None = None
    ) -> Prediction:
        if seed is not None:
            # Word labels would cost every training step a second backward pass.
            return super().call(batch, targets, seed)._replace(words=None)
        prediction, magnitudes = self.magnitudes(batch, targets)
        deviations = self.settings.backprop_deviations
        return prediction._replace(words=outlier_scores(magnitudes, batch.lengths, deviations))

    def magnitudes(
        self, batch: Batch, targets: Targets | None = None
    ) -> tuple[Prediction, tf.Tensor]:
        """Equation 15, up to a factor for each sentence.

        The gradient of L1 against the pseudo-label 0 is 2y²(1 - y) times that of y's logit. The
        factor cancels out of the scores, and would underflow for a very confident sentence.
        """
        words, spellings = self.in_context.words(batch)
        words = tf.gather(words, batch.forms)
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(words)
            context = self.in_context.read(words, batch.lengths, spellings)
            prediction, logits = self.classify(context, batch.lengths, targets)
        gradients = tf.cast(tape.gradient(logits, words), tf.float64)
        return self.with_language_models(prediction, context, batch), tf.norm(gradients, axis=1)


def outlier_scores(magnitudes: tf.Tensor, lengths: tf.Tensor, deviations: float) -> tf.Tensor:
    """sigmoid(z - deviations), where z is a magnitude's standard score within its sentence."""
    segments = Segments(lengths)
    means = segments.spread(segments.mean(magnitudes))
    spreads = segments.spread(tf.sqrt(segments.mean(tf.square(magnitudes - means))))
    z = tf.where(spreads > _ROUNDING * means, (magnitudes - means) / spreads, 0)
    scores = tf.cast(tf.sigmoid(z - deviations), tf.float32)
    return tf.where(z > deviations, scores, tf.minimum(scores, _JUST_UNDER_HALF))
