"""The few array operations that a `Chain` needs, on NumPy arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any  # A NumPy array or a tensor.
Step = Callable[[Array, Array], Array]

_BLOCK = 1 << 16  # Elements of a temporary array that stay in the CPU's cache.


class NumpyOps:
    """`TensorOps` has the same methods. `max`, `sum` and `argmax` work on each row."""

    exp: Any = np.exp
    log: Any = np.log
    maximum: Any = np.maximum
    arange: Any = staticmethod(np.arange)
    concat: Any = staticmethod(np.concatenate)
    transpose: Any = staticmethod(np.transpose)

    def floats(self, x: Array) -> Array:
        return np.asarray(x, np.float64)

    def ints(self, x: Array) -> Array:
        return np.asarray(x, np.intp)

    def size(self, x: Array) -> Array:
        return len(x)

    def max(self, x: Array) -> Array:
        return x.max(1, keepdims=True)

    def sum(self, x: Array) -> Array:
        return x.sum(1, keepdims=True)

    def argmax(self, x: Array) -> Array:
        return x.argmax(1)

    def take(self, x: Array, rows: Array) -> Array:
        return x.take(rows, 0)

    def pick(self, x: Array, columns: Array) -> Array:
        """One entry of each row."""
        return x[np.arange(len(x)), columns]

    def repeat(self, x: Array, times: Array) -> Array:
        return x.repeat(times)

    def cumsum(self, x: Array) -> Array:
        return x.cumsum()

    def argsort(self, x: Array) -> Array:
        return x.argsort()

    def invert(self, permutation: Array) -> Array:
        inverse = np.empty_like(permutation)
        inverse[permutation] = np.arange(len(permutation))
        return inverse

    def count(self, ids: Array) -> Array:
        return np.bincount(ids)

    def sum_by(self, x: Array, ids: Array, groups: Array) -> Array:
        return np.bincount(ids, x, groups)

    def max_plus(self, x: Array, matrix: Array) -> Array:
        """The matrix product, with `max` for the sum and `+` for the product."""
        rows = max(1, _BLOCK // matrix.size)
        if len(x) > rows:
            blocks = (x[start : start + rows] for start in range(0, len(x), rows))
            return np.concatenate([self.max_plus(block, matrix) for block in blocks])
        # NumPy reduces fastest over the first axis.
        return np.maximum.reduce(np.add(x.T[:, :, None], matrix[:, None], order="C"))

    def scan(self, step: Step, initial: float, inputs: Array, sizes: Array) -> Array:
        """The state before each row of `inputs`, of which step `t` takes the next `sizes[t]`."""
        state = np.full((sizes[0] if len(sizes) else 0, inputs.shape[1]), initial)
        states, start = [state], 0
        for size in sizes[1:].tolist():
            rows, start = inputs[start : start + size], start + len(state)
            state = step(state[:size], rows)
            states.append(state)
        return np.concatenate(states)


NUMPY = NumpyOps()
