"""Running a network over many sentences, or one, as fast as each allows."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf

from mltagger.core.chunks import chunks
from mltagger.core.example import Example, texts_of
from mltagger.core.text import Text
from mltagger.methods.lstm.network import BATCH_SPEC, TARGETS_SPEC, Network, Prediction
from mltagger.methods.lstm.targets import Targets
from mltagger.methods.lstm.vocabulary import Batch
from mltagger.system.runtime import side_by_side

# More tokens share more of their forms; fewer stay in the processor's cache.
_BATCH_TOKENS = 8_000
# Tracing takes as long as running about this many tokens op by op, so a lone short input skips it.
_EAGER_TOKENS = 100


class Predictor:
    """Gives predictions as arrays. `call` stands in for calling the network."""

    def __init__(self, network: Network, call: Callable[..., Prediction] | None = None) -> None:
        self.network, self.call = network, call or network
        self._used = False
        self._compiled = functools.cache(self._compile)

    def __call__(self, texts: Sequence[Text]) -> Prediction:
        first, self._used = not self._used, True
        small = first and sum(len(" ".join(text.tokens)) for text in texts) < 6 * _EAGER_TOKENS
        run = self._run if small else self._compiled(with_loss=False)
        return _in_batches(run, self.network.vocabulary.encode, texts)

    def with_loss(self, examples: Sequence[Example]) -> Prediction:
        def encode(part: list[Example]) -> tuple:
            return *self.network.vocabulary.encode(texts_of(part)), *self.network.targets(part)

        return _in_batches(self._compiled(with_loss=True), encode, examples)

    def _run(self, *tensors: tf.Tensor) -> Prediction:
        batch, targets = tensors[: len(BATCH_SPEC)], tensors[len(BATCH_SPEC) :]
        return self.call(Batch(*batch), targets=Targets(*targets) if targets else None)

    def _compile(self, with_loss: bool) -> Callable[..., Prediction]:
        specs = (*BATCH_SPEC, *(TARGETS_SPEC if with_loss else ()))
        return tf.function(self._run, autograph=False).get_concrete_function(*specs)


def _in_batches[T: (Text, Example)](
    run: Callable[..., Prediction], encode: Callable[[list[T]], tuple], items: Sequence[T]
) -> Prediction:
    def predict(part: list[T]) -> list:
        return [x if x is None else x.numpy() for x in run(*map(tf.constant, encode(part)))]

    *rows, losses = zip(*side_by_side(predict, list(chunks(items, _BATCH_TOKENS))), strict=True)
    joined = (None if parts[0] is None else np.concatenate(parts) for parts in rows)
    return Prediction(*joined)._replace(loss=sum(float(loss or 0) for loss in losses))
