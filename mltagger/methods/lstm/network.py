"""What all networks share: the LSTMs, the language-model losses, and named weights."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from mltagger.core.example import Example
from mltagger.core.labels import Labels
from mltagger.core.scores import Scores
from mltagger.layers.composite import Composite
from mltagger.layers.language_model import LanguageModelLoss
from mltagger.methods.lstm.settings import LSTMSettings
from mltagger.methods.lstm.targets import Targets
from mltagger.methods.lstm.vocabulary import Batch, Vocabulary
from mltagger.methods.lstm.words_in_context import Context, WordsInContext

WORD_THRESHOLD = "word_threshold"

_IDS, _VALUES = tf.TensorSpec([None], tf.int32), tf.TensorSpec([None], tf.float32)
BATCH_SPEC = Batch(*[_IDS] * len(Batch._fields))
TARGETS_SPEC = Targets(*[_VALUES] * len(Targets._fields))


class Prediction(NamedTuple):
    """
    Attributes:
        words: `[tokens]`, their scores.
        sentences: `[sentences]`, their scores, where the network has them.
        tags: `[tokens]`; None where the tags follow from the scores and the threshold.
        loss: Summed over the batch, where targets were given.
    """

    words: Any
    sentences: Any = None
    tags: Any = None
    loss: Any = None

    @property
    def scores(self) -> Scores:
        words, texts = (x if x is None else x[:, None] for x in (self.words, self.sentences))
        return Scores(words, texts, self.tags)


class Network(Composite):
    """A subclass adds its own layers in `add_layers`, and applies them in `label`.

    Args:
        initializer: By default, the one that the settings name, seeded by them.
        cudnn: See `BiLSTM`.

    Call arguments:
        batch: The sentences, as ids.
        targets: Their gold labels, if the loss is wanted.
        seed: Two integers that decide the dropout masks, in training.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        labels: Labels,
        settings: LSTMSettings,
        initializer: Any = None,
        cudnn: bool | None = None,
    ) -> None:
        super().__init__(name="network")
        self.vocabulary, self.labels, self.settings = vocabulary, labels, settings
        initializer = initializer or _seeded_initializer(settings)
        self.in_context = WordsInContext(vocabulary, settings, initializer, cudnn, name="encoder")
        classes = min(vocabulary.learned, settings.lmcost_max_vocab_size)
        sizes = settings.lmcost_hidden_layer_size, classes
        lstm = settings.lmcost_lstm_gamma, settings.lmcost_joint_lstm_gamma
        char = settings.lmcost_char_gamma, settings.lmcost_joint_char_gamma
        self.lstm_loss = LanguageModelLoss(*sizes, *lstm, initializer, name="language_model_lstm")
        self.char_loss = LanguageModelLoss(*sizes, *char, initializer, name="language_model_char")
        self.add_layers(initializer)
        # Keras makes the weights at the first call. This one holds a single unknown word.
        one, zero, none = tf.ones([1], tf.int32), tf.zeros([1], tf.int32), tf.zeros([1])
        self(Batch(one, zero, zero, one, zero), targets=Targets(*[none] * len(TARGETS_SPEC)))

    def add_layers(self, initializer: Any) -> None:
        raise NotImplementedError

    def targets(self, examples: Sequence[Example]) -> Targets:
        raise NotImplementedError

    def label(self, context: Context, lengths: tf.Tensor, targets: Targets | None) -> Prediction:
        raise NotImplementedError

    def call(
        self, batch: Batch, targets: Targets | None = None, seed: tf.Tensor | None = None
    ) -> Prediction:
        context = self.in_context(batch, seed=seed)
        return self.with_language_models(
            self.label(context, batch.lengths, targets), context, batch
        )

    def with_language_models(
        self, prediction: Prediction, context: Context, batch: Batch
    ) -> Prediction:
        if prediction.loss is None:
            return prediction
        loss, words = prediction.loss, tf.gather(batch.words, batch.forms)
        if self.lstm_loss.heads:
            loss += self.lstm_loss(*tf.split(context.lstm_outputs, 2, axis=1), words, batch.lengths)
        if self.char_loss.heads and context.spellings is not None:
            spellings = tf.gather(context.spellings, batch.forms)
            loss += self.char_loss(spellings, spellings, words, batch.lengths)
        return prediction._replace(loss=loss)

    @property
    def named_weights(self) -> dict[str, keras.Variable]:
        """By the names that stored models use, such as `encoder/word_lstm/forward/kernel`."""
        return dict(_named_weights(self))

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: np.array(weight.numpy()) for name, weight in self.named_weights.items()}

    def assign(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Sets the weights that `arrays` names."""
        for name, weight in self.named_weights.items():
            if name in arrays:
                weight.assign(arrays[name])


def _named_weights(layer: keras.Layer) -> Iterator[tuple[str, keras.Variable]]:
    """Keras's own `path` depends on which layer happened to be running when a weight was made."""
    held = [v if isinstance(v, list) else [v] for v in vars(layer).values()]
    for part in {id(part): part for parts in held for part in parts}.values():
        if isinstance(part, keras.Variable):
            yield part.name, part
        elif isinstance(part, keras.Layer):
            yield from ((f"{part.name}/{name}", x) for name, x in _named_weights(part))


def _seeded_initializer(settings: LSTMSettings) -> Callable:
    """Keras's initializers repeat themselves under one seed, so each weight draws its own."""
    kinds: dict[str, Callable] = {
        "glorot": keras.initializers.GlorotUniform,
        "xavier": keras.initializers.GlorotNormal,
        "normal": lambda seed: keras.initializers.RandomNormal(stddev=0.1, seed=seed),
    }
    rng = np.random.default_rng(settings.random_seed)

    def initialize(shape: tuple, dtype: Any = None) -> tf.Tensor:
        return kinds[settings.initializer](seed=int(rng.integers(1, 2**31 - 2)))(shape, dtype)

    return initialize
