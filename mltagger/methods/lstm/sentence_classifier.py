from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from mltagger.core.calibration import centred
from mltagger.core.example import Example
from mltagger.layers.attention import Attention
from mltagger.layers.prediction_head import PredictionHead
from mltagger.layers.segments import Segments
from mltagger.methods.lstm.network import WORD_THRESHOLD, Network, Prediction
from mltagger.methods.lstm.settings import ClassifierSettings
from mltagger.methods.lstm.targets import Targets, sentence_targets
from mltagger.methods.lstm.words_in_context import Context


class SentenceClassifier(Network):
    """The paper's network. It learns to classify sentences, and its attention labels the words.

    Attributes:
        word_threshold: The score that is shown as 0.5. It is set after each epoch, and no loss
            depends on it. None in the paper's network, and where scores are no probabilities.
    """

    settings: ClassifierSettings

    def add_layers(self, initializer: Any) -> None:
        settings = self.settings
        self.attention = None
        if settings.sentence_composition != "last":
            size, activation = settings.attention_evidence_size, settings.attention_activation
            self.attention = Attention(size, activation, initializer, name="attention")
        self.head = PredictionHead(settings.hidden_layer_size, 1, initializer, name="head")

    def build(self) -> None:
        self.word_threshold, settings = None, self.settings
        if settings.sentence_composition == "words" and settings.attention_activation == "soft":
            half = keras.initializers.Constant(0.5)
            self.word_threshold = self.add_weight((), half, trainable=False, name=WORD_THRESHOLD)

    def targets(self, examples: Sequence[Example]) -> Targets:
        return sentence_targets(examples, self.settings)

    def label(self, context: Context, lengths: tf.Tensor, targets: Targets | None) -> Prediction:
        return self.classify(context, lengths, targets)[0]

    def classify(
        self, context: Context, lengths: tf.Tensor, targets: Targets | None
    ) -> tuple[Prediction, tf.Tensor]:
        """The prediction, and the sentences' logits."""
        if not self.attention:
            summaries, scores = context.final_states, tf.zeros([tf.reduce_sum(lengths)])
        elif self.settings.sentence_composition == "words":
            # The LSTM carries a cue's evidence to its neighbours, so attention on them would do
            # as well. Summing the bare words leaves it only the cue itself.
            evidence = tf.concat([context.states, context.words], axis=1)
            summaries, scores = self.attention(evidence, lengths, context.words)
        else:
            summaries, scores = self.attention(context.states, lengths)
        logits = self.head(summaries)[:, 0]
        sentence_scores = tf.sigmoid(logits)  # Equation 10
        trained, settings = scores, self.settings
        if settings.sentence_composition == "words":
            # Attention also falls on evidence against the label, such as "dull" in a review.
            scores *= tf.sigmoid(self.head(context.words)[:, 0])
            if settings.word_objective_weight or not settings.sentence_objective_weight:
                trained = scores  # L1 alone cannot be left to teach the head.
        if self.word_threshold is not None:
            scores = centred(scores, self.word_threshold.value)
        loss = targets and self._loss(trained, sentence_scores, Segments(lengths), targets)
        return Prediction(scores, sentence_scores, loss=loss), logits

    def _loss(
        self, scores: tf.Tensor, sentence_scores: tf.Tensor, segments: Segments, targets: Targets
    ) -> tf.Tensor:
        settings = self.settings
        l1 = tf.square(sentence_scores - targets.sentences)  # Equation 11
        losses = settings.sentence_objective_weight * l1
        if self.attention and settings.attention_objective_weight:
            l2 = tf.square(segments.min(scores))  # Equation 12
            l3 = tf.square(segments.max(scores) - targets.sentences)  # Equation 13
            losses += settings.attention_objective_weight * (l2 + l3)  # Equation 14
        loss = tf.reduce_sum(losses * targets.sentence_mask)
        if settings.word_objective_weight:
            errors = tf.square(scores - targets.words)
            loss += settings.word_objective_weight * tf.reduce_sum(errors * targets.word_mask)
        return loss
