import numpy as np
import pytest
import tensorflow as tf
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mltagger.layers.attention import Attention
from mltagger.layers.lstm import BiLSTM
from mltagger.methods.lstm.gradient_labeller import outlier_scores

LENGTHS = st.lists(st.integers(0, 7), min_size=1, max_size=5)


def compiled(cudnn):
    """A BiLSTM's outputs and gradients, traced once for all lengths."""
    layer = BiLSTM(3, cudnn=cudnn)
    layer.build((None, 4))
    rng = np.random.default_rng(0)
    layer.set_weights([rng.normal(size=weight.shape) for weight in layer.weights])

    @tf.function(input_signature=[tf.TensorSpec([None, 4]), tf.TensorSpec([None], tf.int32)])
    def run(inputs, lengths):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            outputs, final = layer(inputs, lengths)
            loss = tf.reduce_sum(tf.sin(outputs)) + tf.reduce_sum(final**2)
        gradients = tape.gradient(loss, [inputs, *(weight.value for weight in layer.weights)])
        return [outputs, final, *map(tf.convert_to_tensor, gradients)]

    return run


@pytest.fixture(scope="module")
def kernels():
    return compiled(cudnn=True), compiled(cudnn=False)


@settings(max_examples=25)
@given(lengths=LENGTHS)
@example(lengths=[0])
@example(lengths=[40] + [0] * 20)
def test_the_stock_keras_lstm_and_the_packed_loop_agree(kernels, lengths):
    inputs = np.random.default_rng(1).normal(size=(sum(lengths), 4)).astype(np.float32)
    stock, packed = (run(inputs, lengths) for run in kernels)
    for theirs, ours in zip(stock, packed, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4, rtol=1e-4)


def test_attention_alone_averages_each_sentence_by_its_scores():
    states = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
    summaries, scores = Attention(4)(tf.constant(states), tf.constant([2, 0, 3]))
    means = [np.average(states[rows], 0, scores[rows]) for rows in (slice(2), slice(2, 5))]
    np.testing.assert_allclose(summaries, [means[0], [0, 0, 0], means[1]], atol=1e-6)


@given(st.lists(st.lists(st.integers(0, 50), min_size=1, max_size=9), min_size=1, max_size=4))
def test_backprop_scores_are_standard_scores_within_each_sentence(sentences):
    magnitudes = tf.constant(np.concatenate(sentences) * 1e-30, tf.float64)
    scores = outlier_scores(magnitudes, tf.constant(list(map(len, sentences))), 1.5)
    z = np.concatenate([(s - np.mean(s)) / (np.std(s) or 1) for s in sentences])
    np.testing.assert_allclose(scores, 1 / (1 + np.exp(1.5 - z)), atol=1e-6)
    clear = abs(z - 1.5) > 1e-9
    np.testing.assert_array_equal((scores.numpy() >= 0.5)[clear], (z > 1.5)[clear])
