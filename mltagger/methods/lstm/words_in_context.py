from typing import Any, NamedTuple

import tensorflow as tf

from mltagger.layers.composite import Composite
from mltagger.layers.dense import tanh_layer
from mltagger.layers.lstm import BiLSTM
from mltagger.layers.segments import Segments
from mltagger.methods.lstm.settings import LSTMSettings
from mltagger.methods.lstm.vocabulary import Batch, Vocabulary
from mltagger.methods.lstm.word_representation import WordRepresentation


class Context(NamedTuple):
    """
    Attributes:
        states: `[tokens, features]`, the h of equation 3.
        lstm_outputs: `[tokens, 2 * units]`, after dropout.
        final_states: `[sentences, 2 * units]`, after dropout.
        spellings: `[forms, 2 * character units]`, or None where characters are off.
        words: `[tokens, features]`, what the word LSTM read.
    """

    states: tf.Tensor
    lstm_outputs: tf.Tensor
    final_states: tf.Tensor
    spellings: tf.Tensor | None
    words: tf.Tensor


class WordsInContext(Composite):
    """Words in their context: equations 1 to 3.

    Call arguments:
        batch: The sentences, as ids.
        seed: Two integers, which decide the dropout masks. Without them there is no dropout.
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
        self.settings = settings
        self.words = WordRepresentation(vocabulary, settings, initializer, cudnn, name="words")
        units, peepholes = settings.word_recurrent_size, settings.lstm_use_peepholes
        self.word_lstm = BiLSTM(units, peepholes, initializer, cudnn, name="word_lstm")
        self.projection = tanh_layer(settings.whidden_layer_size, initializer, "projection")

    def call(self, batch: Batch, seed: tf.Tensor | None = None) -> Context:
        words, spellings = self.words(batch, training=seed is not None)
        if seed is None:
            return self.read(words, batch.lengths, spellings, rows=batch.forms)
        seeds = tf.unstack(tf.random.experimental.stateless_split(seed, 3))
        words = tf.gather(words, batch.forms)
        words *= _mask(words, self.settings.dropout_input, seeds[0])
        outputs, final = self.word_lstm(words, batch.lengths, training=True)
        keep = self.settings.dropout_word_lstm
        outputs *= Segments(batch.lengths).spread(_mask(final, keep, seeds[1]))
        final *= _mask(final, keep, seeds[2])
        return Context(self.projection(outputs), outputs, final, spellings, words)

    def read(
        self,
        words: tf.Tensor,
        lengths: tf.Tensor,
        spellings: tf.Tensor | None,
        rows: tf.Tensor | None = None,
    ) -> Context:
        """Goes on from the words' representations, with no dropout. Without `rows`, it is ready
        for a gradient."""
        outputs, final = self.word_lstm(words, lengths, rows=rows, training=rows is None)
        words = words if rows is None else tf.gather(words, rows)
        return Context(self.projection(outputs), outputs, final, spellings, words)


def _mask(like: tf.Tensor, keep: float, seed: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.random.stateless_uniform(tf.shape(like), seed) < keep, tf.float32) / keep
