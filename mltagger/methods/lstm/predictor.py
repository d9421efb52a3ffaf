"""Running a network over many sentences, or one, as fast as each allows."""

import functools
from collections.abc import Callable, Iterator, Sequence

import tensorflow as tf

from mltagger.training.batching import chunks
from mltagger.core.text import Sentence
from mltagger.methods.lstm.targets import Targets
from mltagger.methods.lstm.vocabulary import Batch, Vocabulary
from mltagger.methods.lstm.network import BATCH_SPEC, TARGETS_SPEC, Prediction
from mltagger.system.runtime import side_by_side

# More tokens share more of their forms; fewer stay in the processor's cache.
_BATCH_TOKENS = 8_000
# Tracing takes as long as running about this many tokens op by op, so a lone short input skips it.
_EAGER_TOKENS = 100

TargetsOf = Callable[[Sequence[Sentence]], Targets]


class Predictor:
    def __init__(self, network: Callable[..., Prediction], vocabulary: Vocabulary) -> None:
        self.network, self.vocabulary = network, vocabulary
        self._used = False
        self._compiled = functools.cache(self._compile)

    def __call__(
        self, sentences: Sequence[Sentence], targets_of: TargetsOf | None
    ) -> Iterator[tuple[list[Sentence], Prediction]]:
        """Yields consecutive sentences with their prediction, as arrays."""
        first, self._used = not self._used, True
        small = first and sum(len(" ".join(s.tokens)) for s in sentences) < 6 * _EAGER_TOKENS
        run = self._run if small else self._compiled(targets_of is not None)

        def predict(part: list[Sentence]) -> tuple[list[Sentence], Prediction]:
            arrays = (*self.vocabulary.encode(part), *(targets_of(part) if targets_of else ()))
            prediction = run(*map(tf.constant, arrays))
            return part, Prediction(*(x if x is None else x.numpy() for x in prediction))

        return side_by_side(predict, list(chunks(sentences, _BATCH_TOKENS)))

    def _run(self, *tensors: tf.Tensor) -> Prediction:
        batch, targets = tensors[: len(BATCH_SPEC)], tensors[len(BATCH_SPEC) :]
        return self.network(Batch(*batch), targets=Targets(*targets) if targets else None)

    def _compile(self, with_loss: bool) -> Callable[..., Prediction]:
        specs = (*BATCH_SPEC, *(TARGETS_SPEC if with_loss else ()))
        return tf.function(self._run, autograph=False).get_concrete_function(*specs)
