from typing import Any

import keras
import tensorflow as tf

from mltagger.layers.dense import tanh_layer
from mltagger.layers.lstm import BiLSTM
from mltagger.methods.lstm.settings import LSTMSettings
from mltagger.methods.lstm.vocabulary import Batch, Vocabulary


class WordRepresentation(keras.Layer):
    """A word's embedding, joined with what a BiLSTM makes of its characters (section 2).

    Call arguments:
        batch: Only its forms are read, so each distinct token is spelt out once.

    Returns:
        The representations, `[forms, features]`, and the two final character states,
        `[forms, 2 * char_recurrent_size]`, or None where characters are off.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        settings: LSTMSettings,
        initializer: Any = "glorot_uniform",
        cudnn: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.vocabulary, self.settings, self.initializer = vocabulary, settings, initializer
        self.char_lstm = None
        if settings.char_embedding_size and settings.char_recurrent_size:
            units, peepholes = settings.char_recurrent_size, settings.lstm_use_peepholes
            self.char_lstm = BiLSTM(units, peepholes, initializer, cudnn, name="char_lstm")
        self.char_hidden = tanh_layer(settings.char_hidden_layer_size, initializer, "char_hidden")

    def build(self, batch_shape: Any) -> None:
        vocabulary, settings = self.vocabulary, self.settings
        self.word_embeddings = self.add_weight(
            (vocabulary.learned, settings.word_embedding_size),
            "zeros" if settings.emb_initial_zero else self.initializer,
            trainable=settings.train_embeddings,
            name="word_embeddings",
        )
        if vocabulary.extra_words:
            shape = (len(vocabulary.extra_words), settings.word_embedding_size)
            self.extra_vectors = self.add_weight(
                shape, "zeros", trainable=False, name="extra_vectors"
            )
        if self.char_lstm:
            shape = (len(vocabulary.chars), settings.char_embedding_size)
            self.char_embeddings = self.add_weight(shape, self.initializer, name="char_embeddings")

    def call(self, batch: Batch, training: bool = False) -> tuple[tf.Tensor, tf.Tensor | None]:
        words = self._embed(batch.words)
        if self.char_lstm is None:
            return words, None
        used, rows = tf.unique(batch.chars)
        chars = tf.gather(self.char_embeddings.value, used)
        _, spellings = self.char_lstm(chars, batch.char_lengths, rows=rows, training=training)
        if self.settings.char_integration_method == "concat":
            words = tf.concat([words, self.char_hidden(spellings)], axis=1)
        return words, spellings

    def _embed(self, ids: tf.Tensor) -> tf.Tensor:
        # Gathering from the variable itself keeps its gradient sparse.
        if not self.vocabulary.extra_words:
            return tf.gather(self.word_embeddings.value, ids)
        past = ids - self.vocabulary.learned
        own = tf.gather(self.word_embeddings.value, tf.where(past < 0, ids, 0))
        extra = tf.gather(self.extra_vectors.value, tf.maximum(past, 0))
        return tf.where(past[:, None] < 0, own, extra)
