"""A network and its vocabulary as one graph, from tokens to scores."""

import tensorflow as tf

from mltagger.core.scores import Scores
from mltagger.layers.strings.composer import Composer, all_characters
from mltagger.layers.strings.tables import CharacterMap, lookup_table
from mltagger.methods.lstm.network import Network
from mltagger.methods.lstm.vocabulary import Batch, Vocabulary, fold, hashes, hashes_of


class NetworkGraph(tf.Module):
    """Holds a copy of the network that needs no GPU, wherever the original lies."""

    def __init__(self, trained: Network) -> None:
        super().__init__()
        shape = trained.vocabulary, trained.labels, trained.settings
        with tf.device("CPU:0"):
            network = type(trained)(*shape, initializer="zeros", cudnn=False)
        network.assign(trained.arrays())
        # Only TensorFlow's variables are tracked. Keras's wrappers would reload in Python, yet
        # leave Serving unable to find them.
        self.weights = [weight.value for weight in network.weights]
        self._predict = lambda batch: network(batch)
        self.look_up = _GraphVocabulary(trained.vocabulary)

    def __call__(self, tokens: tf.Tensor, lengths: tf.Tensor) -> Scores:
        return self._predict(self.look_up(tokens, lengths)).scores


class _GraphVocabulary(tf.Module):
    """Does what `Vocabulary.encode` does. It knows every word by its hash, and so spells none."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.most_characters = vocabulary.settings.allowed_word_length
        self.compose = Composer()
        # TensorFlow's lower-casing differs from Python's, so the graph holds Python's as a table.
        folded = {c: fold(c, vocabulary.settings) for c in all_characters()}
        self.fold = CharacterMap({c: new for c, new in folded.items() if new != c})
        readable = vocabulary.word_ids
        words = dict(zip(hashes_of(list(readable)), readable.values(), strict=True))
        self.words = lookup_table(words | vocabulary.hash_ids, 0)
        chars = {ord(c): index for index, c in enumerate(vocabulary.chars) if len(c) == 1}
        self.chars = lookup_table({-1: 0} | chars, 0)  # A table cannot be empty.

    def __call__(self, tokens: tf.Tensor, lengths: tf.Tensor) -> Batch:
        spellings, forms = tf.unique(tokens)
        spellings = self.compose(spellings)
        words = self.words.lookup(hashes(self.fold(spellings)))
        codes = tf.strings.unicode_decode(spellings, "UTF-8")
        if self.most_characters > 0:
            codes = codes[:, : self.most_characters]
        chars = self.chars.lookup(tf.cast(codes.values, tf.int64))
        parts = lengths, forms, words, codes.row_lengths(), chars
        return Batch(*(tf.cast(part, tf.int32) for part in parts))
