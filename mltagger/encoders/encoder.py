"""Words to features, through the first layers of a frozen keras-hub encoder."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import keras
import keras_hub
import numpy as np
import tensorflow as tf

from mltagger.layers.transformer import Block
from mltagger.encoders.pieces import Splitter, windows
from mltagger.system.runtime import side_by_side

_BATCH_PIECES = 1024  # Larger batches are no faster on a CPU.


class Encoder:
    """A word's features are the mean over its pieces, and over each group of layers.

    Layer 0 is the embeddings. Layers past the last one in `groups` are not even loaded.
    """

    def __init__(self, folder: Path, groups: Sequence[Sequence[int]], dtype: str) -> None:
        # Keras lists each thread's variables that are yet to be drawn, and would draw them later.
        with ThreadPoolExecutor(1) as thread:
            loading = thread.submit(_load, folder, groups, dtype)
            self._split = Splitter(folder / "tokenizer.json")
            self._run, self._window = loading.result()

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Iterator[tuple[int, np.ndarray]]:
        """Yields each sentence's index and its float16 [words, features], shortest first."""
        split = self._split(sentences)
        order = sorted(range(len(split)), key=lambda index: len(split[index][0]))
        cuts = [(i, cut) for i in order for cut in windows(len(split[i][0]), self._window)]
        outputs = self._in_batches([split[i][0][cut.start : cut.stop] for i, cut in cuts])
        for (index, cut), output in zip(cuts, outputs, strict=True):
            ids, counts = split[index]
            if cut.keep_start == 0:
                owners = np.repeat(np.arange(len(counts)), counts)
                sums = np.zeros((len(counts), output.shape[1]), np.float32)
            kept = output[cut.keep_start - cut.start : cut.keep_stop - cut.start]
            words, starts = np.unique(owners[cut.keep_start : cut.keep_stop], return_index=True)
            sums[words] += np.add.reduceat(kept, starts)
            if cut.keep_stop == len(ids):
                sums /= counts[:, None]
                yield index, sums.astype(np.float16)

    def _in_batches(self, rows: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """Yields the states of each row of piece ids. The rows are in rising order of length."""
        batches: list[list[np.ndarray]] = [[]]
        for row in rows:
            if batches[-1] and (len(batches[-1]) + 1) * (len(row) + 2) > _BATCH_PIECES:
                batches.append([])
            batches[-1].append(row)
        for states in side_by_side(self._states, batches):
            yield from states

    def _states(self, batch: Sequence[np.ndarray]) -> list[np.ndarray]:
        ids, mask = np.zeros((2, len(batch), max(map(len, batch)) + 2), np.int32)
        for place, pieces in enumerate(batch):
            ids[place, : len(pieces) + 2] = [self._split.first, *pieces, self._split.last]
            mask[place, : len(pieces) + 2] = 1
        states = self._run(tf.constant(ids), tf.constant(mask)).numpy()
        return [state[1 : len(pieces) + 1] for state, pieces in zip(states, batch, strict=True)]


def _load(folder: Path, groups: Sequence[Sequence[int]], dtype: str) -> tuple[Callable, int]:
    """The function from piece ids and their mask to features, and how many pieces it takes."""

    def forward(ids: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        inputs = {"token_ids": ids, "padding_mask": mask, "segment_ids": tf.zeros_like(ids)}
        embedded = embed({name: inputs[name] for name in embed.input})
        states = [tf.reshape(embedded, [-1, embedded.shape[-1]])]
        for block in blocks:
            states.append(block(states[-1], mask))
        means = [tf.add_n([states[i] for i in group]) / len(group) for group in groups]
        return tf.reshape(tf.concat(means, -1), [*tf.unstack(tf.shape(ids)), -1])

    # The scope holds the stored weights, which spares seconds of drawing random ones first.
    with keras.StatelessScope(initialize_variables=False):
        backbone = keras_hub.models.Backbone.from_preset(
            str(folder), num_layers=max(map(max, groups)), dtype="float32"
        )
        embed = keras.Model(backbone.input, backbone.transformer_layers[0].input[0])
        blocks = [Block(layer, dtype) for layer in backbone.transformer_layers]
        grid = tf.TensorSpec([None, None], tf.int32)
        run = tf.function(forward, autograph=False).get_concrete_function(grid, grid)
    return run, backbone.max_sequence_length - 2
