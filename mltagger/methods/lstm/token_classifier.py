from typing import Any

import tensorflow as tf

from mltagger.core.chain.chain import Chain
from mltagger.layers.tensor_ops import TENSORFLOW
from mltagger.methods.lstm.targets import Targets
from mltagger.layers.encoder import Encoding
from mltagger.layers.prediction_head import PredictionHead
from mltagger.methods.lstm.network import Network, Prediction


class TokenClassifier(Network):
    """The paper's supervised network (section 3.3): a softmax over each token's tags.

    Attributes:
        penalties: Rules out impossible sequences of span tags when decoding. Never trained.
    """

    def add_layers(self, initializer: Any) -> None:
        tags = len(self.tagset.tags)
        self.head = PredictionHead(self.settings.hidden_layer_size, tags, initializer, name="head")

    def build(self) -> None:
        shape = (len(self.tagset.tags) + 1,) * 2
        self.penalties = self.add_weight(shape, "zeros", trainable=False, name="penalties")

    def label(self, encoding: Encoding, lengths: tf.Tensor, targets: Targets | None) -> Prediction:
        logits = self.head(encoding.states)
        loss = targets and self.loss(logits, lengths, targets)
        probabilities, tag_ids = self.decode(logits, lengths)
        if self.tagset.kind == "flags":
            return Prediction(probabilities[:, 1], loss=loss)
        return Prediction(tf.gather(probabilities, tag_ids, batch_dims=1), tag_ids, loss=loss)

    def loss(self, logits: tf.Tensor, lengths: tf.Tensor, targets: Targets) -> tf.Tensor:
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(targets.tags, logits)
        return tf.reduce_sum(losses * targets.token_mask)

    def decode(self, logits: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The probability of each tag, `[tokens, tags]`, and the chosen ids, `[tokens]`."""
        if self.tagset.kind == "spans":
            tag_ids = Chain(logits, self.penalties, lengths, TENSORFLOW).viterbi()
        else:
            tag_ids = tf.argmax(logits, axis=1, output_type=tf.int32)
        return tf.nn.softmax(logits), tag_ids
