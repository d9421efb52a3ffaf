"""The LSTM's loop over time, on packed rows, with its gradient written out.

*Packed* rows hold the first token of every sentence, longest sentence first, then every second
token, and so on. A finished sentence drops off the end of the batch, so no step works on padding.
"""

import functools
from collections.abc import Callable

import tensorflow as tf


def recur(
    table: tf.Tensor,
    rows: tf.Tensor | None,
    sizes: tf.Tensor,
    kernel: tf.Tensor,
    peepholes: list[tf.Tensor],
    training: bool,
) -> tf.Tensor:
    """Runs the recurrence, and returns the packed outputs, `[tokens, units]`.

    Args:
        table: `[any, 4 * units]`: inputs already multiplied by the input kernel, with the bias.
            The gates lie in the order input, candidate, forget, output.
        rows: `[tokens]`, the row of `table` that each packed token reads; None for its own.
        sizes: `[steps]`, the tokens in each step.
        kernel: `[units, 4 * units]`.
        peepholes: For the input, forget and output gates, or empty.
        training: Whether to keep what the gradient needs. If not, a gradient runs the loop again.
    """

    @tf.custom_gradient
    def run(*weights: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        # A tape that saw the loops would work out gradients of its own for them.
        table, kernel, *peepholes = map(tf.stop_gradient, weights)
        read = tf.range(tf.shape(table)[0]) if rows is None else rows
        forward = functools.partial(_forward, table, read, sizes, kernel, peepholes)
        outputs, kept = forward(_TRACED if training else ())

        def gradient(d_outputs: tf.Tensor) -> tuple[tf.Tensor, ...]:
            trace = kept or forward(_TRACED)[1]
            d_gates, d_peepholes = _backward(d_outputs, trace, sizes, kernel, peepholes)
            d_table = d_gates
            if rows is not None:
                d_table = tf.math.unsorted_segment_sum(d_gates, rows, tf.shape(table)[0])
            d_kernel = tf.matmul(_joined(trace["h_prev"], kernel.shape[0]), d_gates, True)
            return d_table, d_kernel, *d_peepholes

        return outputs, gradient

    return run(table, kernel, *peepholes)


# What the gradient needs of each step, by the names that LSTMBlockCellGrad gives them.
_TRACED = ("h_prev", "cs_prev", "i", "ci", "f", "o", "cs", "co")
type Trace = dict[str, tf.Tensor]


def _traced_once[**Inputs, Result](loop: Callable[Inputs, Result]) -> Callable[Inputs, Result]:
    """Tracing is most of a network's start-up, and both directions have the same loop."""
    traced = tf.function(loop, autograph=False)
    return lambda *a, **k: (loop if tf.executing_eagerly() else traced)(*a, **k)


@_traced_once
def _forward(
    table: tf.Tensor,
    rows: tf.Tensor,
    sizes: tf.Tensor,
    kernel: tf.Tensor,
    peepholes: list[tf.Tensor],
    traced: tuple[str, ...],
) -> tuple[tf.Tensor, Trace]:
    units, steps = kernel.shape[0], tf.size(sizes)
    step_rows = tf.raw_ops.TensorListSplit(
        tensor=rows, element_shape=[-1], lengths=tf.cast(sizes, tf.int64)
    )
    shapes = tf.stack([sizes, tf.fill([steps], units)], axis=1)

    def step(t: tf.Tensor, h: tf.Tensor, cs: tf.Tensor, outputs: tf.Tensor, trace: Trace) -> tuple:
        shape = tf.gather(shapes, t)
        h_prev, cs_prev = tf.slice(h, [0, 0], shape), tf.slice(cs, [0, 0], shape)
        gates = tf.matmul(h_prev, kernel) + tf.gather(table, _item(step_rows, t, [-1], tf.int32))
        i, ci, f, o = tf.split(gates, 4, axis=1)
        if peepholes:
            i, f = i + peepholes[0] * cs_prev, f + peepholes[1] * cs_prev
        i, ci, f = tf.sigmoid(i), tf.tanh(ci), tf.sigmoid(f)
        cs = f * cs_prev + i * ci
        o, co = tf.sigmoid(o + peepholes[2] * cs if peepholes else o), tf.tanh(cs)
        h = o * co
        values = zip(traced, (h_prev, cs_prev, i, ci, f, o, cs, co), strict=False)
        return t + 1, h, cs, _put(outputs, t, h), {k: _put(trace[k], t, x) for k, x in values}

    start = tf.zeros([tf.maximum(tf.reduce_max(sizes), 0), units])
    lists = _reserve(steps, units), {name: _reserve(steps, units) for name in traced}
    *_, outputs, trace = _loop(
        lambda t, *_: t < steps, step, (tf.constant(0), start, start, *lists)
    )
    return _joined(outputs, units), trace


@_traced_once
def _backward(
    d_outputs: tf.Tensor,
    trace: Trace,
    sizes: tf.Tensor,
    kernel: tf.Tensor,
    peepholes: list[tf.Tensor],
) -> tuple[tf.Tensor, list[tf.Tensor]]:
    units, steps = kernel.shape[0], tf.size(sizes)
    d_steps = tf.raw_ops.TensorListSplit(
        tensor=tf.convert_to_tensor(d_outputs),
        element_shape=[-1, units],
        lengths=tf.cast(sizes, tf.int64),
    )
    ending = sizes - tf.pad(sizes, [[0, 1]])[1:]
    paddings = ending[:, None, None] * [[0, 1], [0, 0]]
    transposed = tf.transpose(kernel)  # Small products run twice as fast without transpose_b.
    no_input, no_bias = tf.zeros([tf.shape(d_outputs)[0], 0]), tf.zeros([4 * units])
    unused = tf.zeros([units])

    def step(
        t: tf.Tensor, d_h: tf.Tensor, d_cs: tf.Tensor, d_gates: tf.Tensor, sums: list
    ) -> tuple:
        padding = tf.gather(paddings, t)
        then = {name: _item(held, t, [-1, units]) for name, held in trace.items()}
        d_h, d_cs = tf.pad(d_h, padding) + _item(d_steps, t, [-1, units]), tf.pad(d_cs, padding)
        if peepholes:
            d_cs += d_h * then["co"] * then["o"] * (1 - then["o"]) * peepholes[2]
        # One kernel does the element-wise work of a step, and reads `w` only for its shape. On a
        # GPU it adds the peepholes' share of `cs_prev_grad` twice, so it is not told of them.
        d_cs, d_step, *_ = tf.raw_ops.LSTMBlockCellGrad(
            **then,
            **dict.fromkeys(("wci", "wcf", "wco"), unused),
            x=no_input[: tf.gather(sizes, t)],
            w=kernel,
            b=no_bias,
            cs_grad=d_cs,
            h_grad=d_h,
            use_peephole=False,
        )
        if peepholes:
            d_i, _, d_f, d_o = tf.split(d_step, 4, axis=1)
            d_cs += d_i * peepholes[0] + d_f * peepholes[1]
            parts = d_i * then["cs_prev"], d_f * then["cs_prev"], d_o * then["cs"]
            sums = [total + tf.reduce_sum(x, 0) for total, x in zip(sums, parts, strict=True)]
        return t - 1, tf.matmul(d_step, transposed), d_cs, _put(d_gates, t, d_step), sums

    empty, zeros = tf.zeros([0, units]), [tf.zeros([units])] * len(peepholes)
    state = (steps - 1, empty, empty, _reserve(steps, 4 * units), zeros)
    *_, d_gates, d_peepholes = _loop(lambda t, *_: t >= 0, step, state)
    return _joined(d_gates, 4 * units), d_peepholes


def _loop(condition: Callable, step: Callable, state: tuple) -> tuple:
    """A loop in which each matrix may change its number of rows."""
    shapes = tf.nest.map_structure(
        lambda x: tf.TensorShape([None, x.shape[1]]) if x.shape.rank == 2 else x.shape, state
    )
    return tf.while_loop(condition, step, state, shapes, parallel_iterations=1)


# tf.TensorArray wraps these same ops, but is a Python list in eager mode and slower to trace.
def _reserve(steps: tf.Tensor, width: int) -> tf.Tensor:
    return tf.raw_ops.TensorListReserve(
        element_shape=[-1, width], num_elements=steps, element_dtype=tf.float32
    )


def _put(items: tf.Tensor, index: tf.Tensor, item: tf.Tensor) -> tf.Tensor:
    return tf.raw_ops.TensorListSetItem(input_handle=items, index=index, item=item)


def _item(
    items: tf.Tensor, index: tf.Tensor, shape: list[int], dtype: tf.DType = tf.float32
) -> tf.Tensor:
    return tf.raw_ops.TensorListGetItem(
        input_handle=items, index=index, element_shape=shape, element_dtype=dtype
    )


def _joined(items: tf.Tensor, width: int) -> tf.Tensor:
    joined = tf.raw_ops.TensorListConcatV2(
        input_handle=items,
        element_shape=[-1, width],
        leading_dims=tf.zeros([0], tf.int64),
        element_dtype=tf.float32,
    ).tensor
    return tf.ensure_shape(joined, [None, width])
