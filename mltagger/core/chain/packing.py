"""Stepping through sentences of any lengths together, with no padding."""

from mltagger.core.ops import Array, NumpyOps, Step


def pack(
    lengths: Array, sentence: Array, position: Array, to_end: Array, ops: NumpyOps
) -> tuple[Array, list[Array]]:
    """Orders tokens by their position, and within a position puts longer sentences first.

    The sentences still running at a step are then the first rows of the step before. Returns the
    rows in each step, and each token's packed row when read forwards and when read backwards.
    """
    sizes = ops.count(position)
    starts = ops.cumsum(sizes) - sizes
    rank = ops.take(ops.invert(ops.argsort(-lengths)), sentence)
    return sizes, [ops.take(starts, steps) + rank for steps in (position, to_end)]


class Packing:
    """Flat tokens, and how to step through them in packed order.

    Attributes:
        sentence: The sentence of each token.
        is_first, is_last: `[tokens, 1]`; 1.0 at that end of a sentence, and 0.0 elsewhere.
        previous: The index of the token before, or a first token's own.
    """

    def __init__(self, lengths: Array, ops: NumpyOps) -> None:
        self.ops = ops
        lengths = ops.ints(lengths)
        self.sentences = ops.size(lengths)
        self.sentence = ops.repeat(ops.arange(self.sentences), lengths)
        token = ops.arange(ops.size(self.sentence))
        to_end = ops.take(ops.cumsum(lengths), self.sentence) - token - 1
        position = ops.take(lengths, self.sentence) - to_end - 1
        self.is_first = ops.floats(position < 1)[:, None]
        self.is_last = ops.floats(to_end < 1)[:, None]
        self.previous = token - ops.ints(position > 0)

        self._sizes, self._slots = pack(lengths, self.sentence, position, to_end, ops)
        self._tokens = [ops.invert(slots) for slots in self._slots]

    def scan(self, step: Step, initial: float, inputs: Array, backward: bool = False) -> Array:
        """Runs `state = step(state, row)` along each sentence; gives the state before each row."""
        ops = self.ops
        states = ops.scan(step, initial, ops.take(inputs, self._tokens[backward]), self._sizes)
        return ops.take(states, self._slots[backward])

    def total(self, values: Array) -> Array:
        """Sums a value of each token over each sentence."""
        return self.ops.sum_by(values, self.sentence, self.sentences)
