"""Records what tensorflow-addons computes, for `test_addons.py`.

It does not import beside Keras 3, so it needs an environment of its own:

    python3.11 -m venv /tmp/addons
    /tmp/addons/bin/pip install tensorflow-cpu==2.15.1 tensorflow-addons==0.23.0
    /tmp/addons/bin/python tests/reference/record_addons.py
"""

import json
from pathlib import Path

import numpy as np
import tensorflow as tf
import tensorflow_addons as tfa

rng = np.random.default_rng(0)


def draw(*shape):
    return tf.constant(rng.normal(size=shape).round(2), tf.float32)


def record_crf(lengths, tags):
    logits, transitions = draw(len(lengths), max(lengths), tags), draw(tags, tags)
    gold = tf.constant(rng.integers(tags, size=logits.shape[:2]), tf.int32)
    mask, lengths = tf.sequence_mask(lengths), tf.constant(lengths)
    with tf.GradientTape() as tape:
        tape.watch([logits, transitions])
        likelihood, _ = tfa.text.crf_log_likelihood(logits, gold, lengths, transitions)
        loss = -tf.reduce_sum(likelihood)
    logit_gradient, transition_gradient = tape.gradient(loss, [logits, transitions])
    path, best = tfa.text.crf_decode(logits, transitions, lengths)
    return {
        "lengths": lengths,
        "logits": logits[mask],
        "transitions": transitions,
        "gold": gold[mask],
        "log_partition": tfa.text.crf_log_norm(logits, lengths, transitions),
        "log_likelihood": likelihood,
        "path": path[mask],
        "best": best,
        "logit_gradient": tf.convert_to_tensor(logit_gradient)[mask],
        "transition_gradient": tf.convert_to_tensor(transition_gradient),
    }


def record_peephole_lstm(lengths, features, units):
    inputs, mask = draw(len(lengths), max(lengths), features), tf.sequence_mask(lengths)
    layer = tf.keras.layers.Bidirectional(
        tf.keras.layers.RNN(tfa.rnn.PeepholeLSTMCell(units), return_sequences=True)
    )
    layer.build(inputs.shape)
    layer.set_weights([draw(*weight.shape).numpy() for weight in layer.weights])
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        outputs = layer(inputs, mask=mask)[mask]
        loss = tf.reduce_sum(outputs**2)
    input_gradient, gradients = tape.gradient(loss, [inputs, layer.weights])
    record = {"lengths": tf.constant(lengths), "inputs": inputs[mask], "outputs": outputs}
    record["input_gradient"] = input_gradient[mask]
    for weight, gradient in zip(layer.weights, gradients, strict=True):
        direction = "backward" if "backward" in weight.name else "forward"
        name = f"{direction}/{weight.name.split('/')[-1].removesuffix(':0')}"
        record |= {name: weight, f"{name}/gradient": gradient}
    return record


def plain(record):
    arrays = {key: value.numpy() for key, value in record.items()}
    return {
        key: (x.astype(float).round(6) if x.dtype.kind == "f" else x).tolist()
        for key, x in arrays.items()
    }


if __name__ == "__main__":
    recorded = {
        "versions": {"tensorflow": tf.__version__, "tensorflow_addons": tfa.__version__},
        "crf": [plain(record_crf([4, 1, 7, 2], 5)), plain(record_crf([3, 130], 3))],
        "peephole_lstm": plain(record_peephole_lstm([3, 6, 1], 4, 3)),
    }
    Path(__file__).with_name("addons.json").write_text(json.dumps(recorded) + "\n")
