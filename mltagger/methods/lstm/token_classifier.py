from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from mltagger.core.chain.chain import Chain
from mltagger.core.example import Example
from mltagger.layers.prediction_head import PredictionHead
from mltagger.layers.tensor_ops import TENSORFLOW
from mltagger.methods.lstm.network import Network, Prediction
from mltagger.methods.lstm.targets import Targets, tag_targets
from mltagger.methods.lstm.words_in_context import Context


class TokenClassifier(Network):
    """The paper's supervised network (section 3.3): a softmax over each token's tags.

    Attributes:
        penalties: Rules out impossible sequences of span tags when decoding. Never trained.
    """

    def add_layers(self, initializer: Any) -> None:
        tags = len(self.labels.tags)
        self.head = PredictionHead(self.settings.hidden_layer_size, tags, initializer, name="head")

    def build(self) -> None:
        shape = (len(self.labels.tags) + 1,) * 2
        self.penalties = self.add_weight(shape, "zeros", trainable=False, name="penalties")

    def targets(self, examples: Sequence[Example]) -> Targets:
        return tag_targets(examples)

    def label(self, context: Context, lengths: tf.Tensor, targets: Targets | None) -> Prediction:
        logits = self.head(context.states)
        loss = targets and self.loss(logits, lengths, targets)
        probabilities, tag_ids = self.decode(logits, lengths)
        if self.labels.flags_words:
            return Prediction(probabilities[:, 1], loss=loss)
        return Prediction(tf.gather(probabilities, tag_ids, batch_dims=1), None, tag_ids, loss)

    def loss(self, logits: tf.Tensor, lengths: tf.Tensor, targets: Targets) -> tf.Tensor:
        tag_ids = tf.cast(targets.words, tf.int32)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tag_ids, logits)
        return tf.reduce_sum(losses * targets.word_mask)

    def decode(self, logits: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The probability of each tag, `[tokens, tags]`, and the chosen ids, `[tokens]`."""
        if self.labels.kind == "spans":
            tag_ids = Chain(logits, self.penalties, lengths, TENSORFLOW).viterbi()
        else:
            tag_ids = tf.argmax(logits, axis=1, output_type=tf.int32)
        return tf.nn.softmax(logits), tag_ids
