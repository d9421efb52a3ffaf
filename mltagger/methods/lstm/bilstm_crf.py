"""The supervised network, with a CRF in place of its softmax."""

from typing import Any

import tensorflow as tf

from mltagger.core.chain.chain import Chain
from mltagger.layers.crf import CRF
from mltagger.layers.segments import Segments
from mltagger.layers.tensor_ops import TENSORFLOW
from mltagger.methods.lstm.supervised import SupervisedModel
from mltagger.methods.lstm.targets import Targets
from mltagger.methods.lstm.token_classifier import TokenClassifier


class BiLSTMCRF(TokenClassifier):
    def add_layers(self, initializer: Any) -> None:
        super().add_layers(initializer)
        self.crf = CRF(len(self.labels.tags), name="crf")

    def loss(self, logits: tf.Tensor, lengths: tf.Tensor, targets: Targets) -> tf.Tensor:
        # A sentence with a tag that training never saw has no likelihood, and is left out.
        sentence = Segments(lengths).ids
        whole = tf.math.unsorted_segment_min(targets.word_mask, sentence, tf.size(lengths)) > 0
        tag_ids = tf.cast(targets.words, tf.int32)
        kept = tf.cast(tf.gather(whole, sentence), tf.int32)
        parts = [tf.dynamic_partition(x, kept, 2)[1] for x in (logits, tag_ids)]
        return self.crf(*parts, tf.where(whole, lengths, 0))

    def decode(self, logits: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        transitions = tf.stop_gradient(self.crf.transitions + self.penalties)
        chain = Chain(tf.stop_gradient(logits), transitions, lengths, TENSORFLOW)
        return tf.cast(chain.marginals(), logits.dtype), chain.viterbi()


class BiLSTMCRFModel(SupervisedModel):
    network_class = BiLSTMCRF
