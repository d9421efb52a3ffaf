"""Stepping through sentences of any lengths together, with no padding."""

from mltagger.chain.ops import Array, NumpyOps, Step


class Packing:
    """Orders tokens by their position, and within a position puts longer sentences first.

    The sentences still running at a step are then the first rows of the step before.

    Attributes:
        sentence: The sentence of each token.
        is_first, is_last: `[tokens, 1]`; 1.0 at that end of a sentence, and 0.0 elsewhere.
        previous: The index of the token before, or a first token's own.
        sizes: The rows in each step.
        slots: Each token's packed row, when sentences are read forwards and when backwards.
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

        self.sizes = ops.count(position)
        starts = ops.cumsum(self.sizes) - self.sizes
        rank = ops.take(ops.invert(ops.argsort(-lengths)), self.sentence)
        self.slots = [ops.take(starts, steps) + rank for steps in (position, to_end)]
        self._tokens = [ops.invert(slots) for slots in self.slots]

    def scan(self, step: Step, initial: float, inputs: Array, backward: bool = False) -> Array:
        """Runs `state = step(state, row)` along each sentence; gives the state before each row."""
        ops = self.ops
        states = ops.scan(step, initial, ops.take(inputs, self._tokens[backward]), self.sizes)
        return ops.take(states, self.slots[backward])

    def total(self, values: Array) -> Array:
        """Sums a value of each token over each sentence."""
        return self.ops.sum_by(values, self.sentence, self.sentences)
