"""The linear chain against brute-force enumeration, on NumPy and in a TensorFlow graph."""

import functools
import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from mltagger.core.chain.chain import IMPOSSIBLE, Chain
from mltagger.core.chain.constraints import transition_penalties
from mltagger.core.chain.decoder import Decoder
from mltagger.core.example import Example
from mltagger.core.labels import Labels
from mltagger.core.ops import NUMPY
from mltagger.core.text import Text


def everything(emissions, transitions, lengths, ops=NUMPY):
    chain = Chain(emissions, transitions, lengths, ops)
    path, probabilities = chain.decode()
    return {
        "path": path,
        "probabilities": probabilities,
        "best": chain.score(path),
        "log_partition": chain.log_partition(),
        "marginals": chain.marginals(),
        "transitions": chain.expected_transitions(),
    }


@functools.cache
def graph(tags):
    import tensorflow as tf

    from mltagger.layers.tensor_ops import TENSORFLOW

    signature = [
        tf.TensorSpec([None, tags], tf.float64),
        tf.TensorSpec([tags + 1, tags + 1], tf.float64),
        tf.TensorSpec([None], tf.int32),
    ]
    return tf.function(lambda *inputs: everything(*inputs, TENSORFLOW), input_signature=signature)


def in_graph(emissions, transitions, lengths):
    results = graph(emissions.shape[1])(emissions, transitions, np.array(lengths, np.int32))
    return {key: value.numpy() for key, value in results.items()}


def enumerated(emissions, transitions, lengths):
    tags = emissions.shape[1]
    path, best, log_partition = [], np.zeros(len(lengths)), np.zeros(len(lengths))
    marginals, counts = np.zeros_like(emissions), np.zeros_like(transitions)
    for index, (length, end) in enumerate(zip(lengths, np.cumsum(lengths), strict=True)):
        if not length:
            continue
        rows = np.arange(end - length, end)
        paths = [list(p) for p in itertools.product(range(tags), repeat=length)]
        scores = [emissions[rows, p].sum() + transitions[[-1, *p], [*p, -1]].sum() for p in paths]
        path += paths[np.argmax(scores)]
        best[index], log_partition[index] = max(scores), logsumexp(scores)
        for p, weight in zip(paths, np.exp(scores - log_partition[index]), strict=True):
            marginals[rows, p] += weight
            np.add.at(counts, ([-1, *p], [*p, -1]), weight)
    return {
        "path": path,
        "probabilities": marginals[np.arange(len(path)), np.array(path, int)],
        "best": best,
        "log_partition": log_partition,
        "marginals": marginals,
        "transitions": counts,
    }


@pytest.mark.parametrize("run", [everything, in_graph])
@given(
    lengths=st.lists(st.integers(0, 5), max_size=5),
    tags=st.integers(2, 3),
    scale=st.sampled_from([0.1, 1, 15]),
    forbid=st.booleans(),
    seed=st.integers(0, 10_000),
)
def test_agrees_with_enumeration(run, lengths, tags, scale, forbid, seed):
    rng = np.random.default_rng(seed)
    emissions = rng.normal(0, scale, (sum(lengths), tags))
    transitions = rng.normal(0, scale, (tags + 1, tags + 1))
    if forbid:
        transitions[[0, -1], 1] = IMPOSSIBLE
    found = run(emissions, transitions, lengths)
    for key, wanted in enumerated(emissions, transitions, lengths).items():
        np.testing.assert_allclose(found[key], wanted, atol=1e-9, err_msg=key)


@given(
    length=st.integers(1, 30),
    tags=st.integers(2, 12),
    scale=st.sampled_from([0.1, 1, 3, 15]),
    seed=st.integers(0, 10_000),
)
def test_one_short_text_is_decoded_as_in_a_batch(length, tags, scale, seed):
    rng = np.random.default_rng(seed)
    emissions = rng.normal(0, scale, (length, tags))
    transitions = rng.normal(0, scale, (tags + 1, tags + 1))
    penalties = IMPOSSIBLE * (rng.random(transitions.shape) < 0.2)
    penalties[0] = penalties[:, 0] = 0
    path, probabilities = Decoder(transitions, penalties).decode(emissions, [length])
    wanted = everything(emissions, transitions + penalties, [length])
    assert path.tolist() == wanted["path"].tolist()
    np.testing.assert_allclose(probabilities, wanted["probabilities"], atol=1e-9)


@pytest.mark.parametrize("run", [everything, in_graph])
def test_a_long_sentence_is_the_same_alone_and_among_others(run):
    rng = np.random.default_rng(0)
    emissions, transitions = rng.normal(0, 5, (1005, 3)), rng.normal(0, 5, (4, 4))
    together = run(emissions, transitions, [2, 1000, 3])
    alone = everything(emissions[2:-3], transitions, [1000])
    assert together["path"][2:-3].tolist() == alone["path"].tolist()
    np.testing.assert_allclose(together["marginals"][2:-3], alone["marginals"])
    np.testing.assert_allclose(together["log_partition"][1], alone["log_partition"][0])


def test_memory_is_linear_in_tokens_with_one_long_record_among_short_ones():
    lengths = [5000] + [2] * 2500
    emissions = np.random.default_rng(0).normal(size=(sum(lengths), 40))
    tracemalloc.start()
    Chain(emissions, np.zeros((41, 41)), lengths).decode()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * emissions.nbytes


def test_huge_scores_neither_overflow_nor_outweigh_a_ban():
    transitions = np.zeros((3, 3))
    transitions[[0, -1], 1] = IMPOSSIBLE
    found = everything(np.array([[1e5, -1e5], [-1e5, 1e5]]), transitions, [2])
    assert found["path"].tolist() == [0, 0]
    assert all(np.isfinite(value).all() for value in found.values())


SCHEMES = {
    "BIO": (
        ["B-X I-X B-X O B-Y I-Y", "B-X O I-X"],  # One slip does not make it IOB1.
        ["B-X B-X", "B-Y I-Y I-Y B-X", "O"],
        ["I-X", "O I-X", "B-X I-Y"],
    ),
    "IOB1": (
        ["I-X I-X B-X O I-Y", "I-Y B-Y"],
        ["I-X", "O I-X I-Y", "I-X B-X B-X I-X"],
        ["B-X", "O B-X", "I-Y B-X"],
    ),
    "IOBES": (
        ["B-X I-X E-X O S-X S-Y B-Y E-Y"],
        ["S-X S-X", "B-X E-X B-Y E-Y O"],
        ["B-X", "B-X I-X", "B-X O", "E-X", "B-X E-Y", "S-X E-X", "B-X S-X"],
    ),
    "BILOU": (["B-X I-X L-X O U-X"], ["U-X B-X L-X"], ["B-X O", "L-X", "U-X I-X L-X"]),
}


@pytest.mark.parametrize(("train", "possible", "impossible"), SCHEMES.values(), ids=SCHEMES)
def test_the_scheme_of_the_training_data_says_what_is_possible(train, possible, impossible):
    tags = sorted(set(" ".join(train).split()))
    examples = [
        Example(Text(line), np.zeros(0), np.array([tags.index(tag) for tag in line]))
        for line in map(str.split, train)
    ]
    penalties = transition_penalties(Labels("spans", tuple(tags)), examples)
    for line in possible + impossible:
        ids = [tags.index(tag) for tag in line.split()]
        assert (penalties[[-1, *ids], [*ids, -1]].sum() == 0) == (line in possible), line
