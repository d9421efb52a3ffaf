"""The original's three optimisers, on the kernels that it ran, and a lazy Adam.

Keras's AdaDelta has another ε and decays the rows that a batch did not use, so it gives other
numbers, and takes time in proportion to the vocabulary.
"""

from collections.abc import Iterable, Mapping

import tensorflow as tf

_EPSILON, _RHO, _BETA_1, _BETA_2 = 1e-8, 0.95, 0.9, 0.999
_SLOTS = {"adadelta": ("squares", "updates"), "sgd": ()}
_SLOTS |= dict.fromkeys(("adam", "lazy_adam"), ("mean", "squares"))

type Gradient = tf.Tensor | tf.IndexedSlices


class Optimiser:
    """Sums gradients over replicas, clips and applies them. Make it in the strategy's scope."""

    def __init__(self, variables: Mapping[str, tf.Variable], kind: str, clip: float) -> None:
        self.variables, self.kind, self.clip = variables, kind, clip
        self.slots = {
            f"{name}/{slot}": tf.Variable(tf.zeros(variable.shape), trainable=False)
            for name, variable in variables.items()
            for slot in _SLOTS[self.kind]
        }

    def apply(
        self, gradients: Mapping[str, Gradient | None], rate: tf.Tensor, step: tf.Tensor
    ) -> None:
        """Runs on each replica. `step` counts from 1."""
        summed = _summed({name: g for name, g in gradients.items() if g is not None})
        if self.clip:
            clipped, _ = tf.clip_by_global_norm(list(summed.values()), self.clip)
            summed = dict(zip(summed, clipped, strict=True))
        for name, gradient in summed.items():
            slots = [self.slots[f"{name}/{slot}"].handle for slot in _SLOTS[self.kind]]
            self._update(
                self.variables[name].handle, slots, gradient, rate, tf.cast(step, tf.float32)
            )

    def decay(self, names: Iterable[str], share: tf.Tensor) -> None:
        """Takes that share off those variables, apart from any gradient, as AdamW does."""
        for name in names:
            self.variables[name].assign(self.variables[name] * (1 - share))

    def _update(
        self, var: tf.Tensor, slots: list, gradient: Gradient, rate: tf.Tensor, step: tf.Tensor
    ) -> None:
        ops, sparse = tf.raw_ops, isinstance(gradient, tf.IndexedSlices)
        if self.kind == "lazy_adam" and sparse:
            _adam_on_rows(var, slots, gradient, rate, step)
        elif self.kind in ("adam", "lazy_adam"):
            ops.ResourceApplyAdam(
                var=var,
                m=slots[0],
                v=slots[1],
                beta1_power=_BETA_1**step,
                beta2_power=_BETA_2**step,
                lr=rate,
                beta1=_BETA_1,
                beta2=_BETA_2,
                epsilon=_EPSILON,
                grad=tf.convert_to_tensor(gradient),
            )
        elif self.kind == "adadelta":
            shared = {"var": var, "accum": slots[0], "accum_update": slots[1], "lr": rate}
            shared |= {"rho": _RHO, "epsilon": _EPSILON}
            if sparse:
                ops.ResourceSparseApplyAdadelta(
                    **shared, grad=gradient.values, indices=gradient.indices
                )
            else:
                ops.ResourceApplyAdadelta(**shared, grad=gradient)
        elif sparse:
            ops.ResourceScatterSub(
                resource=var, indices=gradient.indices, updates=rate * gradient.values
            )
        else:
            ops.ResourceApplyGradientDescent(var=var, alpha=rate, delta=gradient)


def _adam_on_rows(
    var: tf.Tensor, slots: list, gradient: tf.IndexedSlices, rate: tf.Tensor, step: tf.Tensor
) -> None:
    """Leaves alone the rows that the batch did not use, whatever the vocabulary's size."""
    ops, rows, moments = tf.raw_ops, gradient.indices, []
    news = gradient.values, tf.square(gradient.values)
    for slot, beta, new in zip(slots, (_BETA_1, _BETA_2), news, strict=True):
        old = ops.ResourceGather(resource=slot, indices=rows, dtype=tf.float32)
        moments.append(beta * old + (1 - beta) * new)
        ops.ResourceScatterUpdate(resource=slot, indices=rows, updates=moments[-1])
    rate *= tf.sqrt(1 - _BETA_2**step) / (1 - _BETA_1**step)
    moves = rate * moments[0] / (tf.sqrt(moments[1]) + _EPSILON)
    ops.ResourceScatterSub(resource=var, indices=rows, updates=moves)


def _summed(gradients: dict[str, Gradient]) -> dict[str, Gradient]:
    """The sum over replicas, with each row of a sparse gradient listed once."""
    replicas = tf.distribute.get_replica_context()
    summed = {n: g for n, g in gradients.items() if not isinstance(g, tf.IndexedSlices)}
    sparse = {name: gradient for name, gradient in gradients.items() if name not in summed}
    if replicas.num_replicas_in_sync > 1:
        summed = replicas.all_reduce("sum", summed)
    for name, gradient in sparse.items():
        indices, values = gradient.indices, gradient.values
        if replicas.num_replicas_in_sync > 1:
            indices, values = replicas.all_gather((indices, values), axis=0)
        rows, where = tf.unique(indices)
        values = tf.math.unsorted_segment_sum(values, where, tf.size(rows))
        summed[name] = tf.IndexedSlices(values, rows, gradient.dense_shape)
    return summed
