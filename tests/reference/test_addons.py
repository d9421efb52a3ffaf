"""Our CRF and peephole LSTM against the values that `record_addons.py` recorded."""

import json
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose

from mltagger.core.chain.chain import Chain
from mltagger.core.ops import NUMPY
from mltagger.layers.crf import CRF
from mltagger.layers.lstm import BiLSTM
from mltagger.layers.tensor_ops import TENSORFLOW

RECORDED = json.loads(Path(__file__).with_name("addons.json").read_text())
CLOSE = {"rtol": 1e-4, "atol": 1e-4}


def with_ends(transitions):
    """tensorflow-addons scores neither the start nor the end of a sentence."""
    return np.pad(transitions, (0, 1)).astype(np.float32)


@pytest.mark.parametrize("ops", [NUMPY, TENSORFLOW], ids=["numpy", "tensorflow"])
@pytest.mark.parametrize("case", RECORDED["crf"])
def test_chain(case, ops):
    chain = Chain(case["logits"], with_ends(case["transitions"]), case["lengths"], ops)
    assert list(chain.viterbi()) == case["path"]
    assert_allclose(chain.score(chain.viterbi()), case["best"], **CLOSE)
    assert_allclose(chain.log_partition(), case["log_partition"], **CLOSE)
    likelihood = chain.score(ops.ints(case["gold"])) - chain.log_partition()
    assert_allclose(likelihood, case["log_likelihood"], **CLOSE)


@pytest.mark.parametrize("case", RECORDED["crf"])
def test_crf_layer_loss_and_gradients(case):
    layer, logits = CRF(len(case["transitions"])), tf.constant(case["logits"])
    layer.kernel.assign(np.ones(layer.kernel.shape))
    gain = float(layer.transitions[0, 0])
    layer.kernel.assign(with_ends(case["transitions"]) / gain)
    with tf.GradientTape() as tape:
        tape.watch(logits)
        loss = layer(logits, tf.constant(case["gold"]), tf.constant(case["lengths"]))
    of_logits, of_kernel = tape.gradient(loss, [logits, layer.kernel.value])
    assert_allclose(loss, -sum(case["log_likelihood"]), **CLOSE)
    assert_allclose(of_logits, case["logit_gradient"], **CLOSE)
    assert_allclose(of_kernel[:-1, :-1] / gain, case["transition_gradient"], rtol=1e-3, atol=1e-3)


def our_layout(case, direction, suffix=""):
    """Keras orders its gates input, forget, candidate, output, and keeps two kernels."""

    def get(name):
        return np.array(case[f"{direction}/{name}{suffix}"], np.float32)

    def reordered(weights):
        i, forget, candidate, o = np.split(weights, 4, axis=-1)
        return np.concatenate([i, candidate, forget, o], axis=-1)

    kernel = reordered(np.vstack([get("kernel"), get("recurrent_kernel")]))
    peepholes = [get(f"{gate}_gate_peephole_weights") for gate in ("input", "forget", "output")]
    return [kernel, reordered(get("bias")), *peepholes]


def test_peephole_lstm_outputs_and_gradients():
    case = RECORDED["peephole_lstm"]
    inputs, units = tf.constant(case["inputs"]), len(case["outputs"][0]) // 2
    layer = BiLSTM(units, peepholes=True)
    layer.build(inputs.shape)
    variables, wanted = [], []
    for name, direction in (("forward", layer.forward), ("backward", layer.backward)):
        weights, arrays = (
            [direction.kernel, direction.bias, *direction.peepholes],
            our_layout(case, name),
        )
        arrays[1][2 * units : 3 * units] -= 1  # Our layer adds 1 to the forget gate as it runs.
        for weight, array in zip(weights, arrays, strict=True):
            weight.assign(array)
        variables += [weight.value for weight in weights]
        wanted += our_layout(case, name, "/gradient")
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        outputs, _ = layer(inputs, tf.constant(case["lengths"]))
        loss = tf.reduce_sum(outputs**2)
    assert_allclose(outputs, case["outputs"], **CLOSE)
    gradients = tape.gradient(loss, [inputs, *variables])
    for found, expected in zip(gradients, [case["input_gradient"], *wanted], strict=True):
        assert_allclose(tf.convert_to_tensor(found), expected, **CLOSE)
