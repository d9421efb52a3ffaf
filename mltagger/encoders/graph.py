"""The encoder for an export: from strings to features, in float32 on stock kernels."""

from collections.abc import Sequence

import tensorflow as tf

from mltagger.encoders.checkpoint import Checkpoint
from mltagger.encoders.network import Framing, Gate, Network
from mltagger.encoders.pieces_graph.splitter import GraphSplitter
from mltagger.layers.transformer import Kernels


class GraphEncoder(tf.Module):
    """Gives the features of `Encoder(..., exact=True)`, inside a `tf.function`."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        groups: Sequence[Sequence[int]],
        legacy: bool,
        framing: Framing,
    ) -> None:
        super().__init__()
        weights = checkpoint.weights(legacy)
        self._split = GraphSplitter(checkpoint.tokenizer, framing.joins)
        self._kernels = Kernels(weights.architecture.epsilon)
        self._embeddings = self._kernels.hold(weights.pieces())
        marks = self._split.first, self._split.last
        self._network = Network(weights, groups, marks, self._kernels, framing)

    def __call__(
        self, tokens: tf.Tensor, lengths: tf.Tensor, goes_on: Gate | None = None
    ) -> tf.Tensor:
        """From string [words] and int32 [texts] to float32 [words, features]."""
        ids, counts = self._split(tokens, lengths)
        return self._network(tokens, tf.gather(self._embeddings, ids), counts, lengths, goes_on)
