"""The figures in parity/ were recorded from the original, on sentences written for this project."""

import json
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import mltagger
from mltagger.data.loading import infer_labels, prepare, read_splits
from mltagger.formats.reading import Reading
from mltagger.methods import tagger_class
from mltagger.settings import Settings
from mltagger.storage.original import renamed_weights

PARITY = Path(__file__).parent / "parity"
CASES = sorted(path.stem for path in PARITY.glob("*.json"))


def assert_close(actual, expected, name=""):
    np.testing.assert_allclose(actual, expected, atol=1e-5, rtol=1e-5, err_msg=name)


def set_up(name, method):
    case = json.loads((PARITY / f"{name}.json").read_text())
    config = case["config"] | {"method": method, "extra_vectors": 0}
    for key in ("path_train", "preload_vectors"):
        config[key] = config[key] and PARITY / config[key]
    settings = Settings.of(**config)
    data, input_format = read_splits(settings, {}, Reading(settings, labelled=True))
    settings = settings.replace(input_format=input_format)
    tagset, label_map = infer_labels(data.train, settings)
    data = prepare(data, settings, label_map)
    tagger = tagger_class(method)(settings, tagset, label_map)
    learner = tagger.learner(data)
    weights = renamed_weights(case["weights"], settings)
    preloaded = tagger.network.arrays()["encoder/words/word_embeddings"]
    assert weights.keys() == tagger.network.named_weights.keys()
    tagger.network.assign(weights)
    return case, tagger, learner, data.train, preloaded


def test_all_cases_are_there():
    assert len(CASES) == 11


@pytest.mark.parametrize("name", CASES)
def test_scores_loss_and_three_steps(name):
    case, tagger, learner, sentences, _ = set_up(name, "attention")
    assert tagger.vocabulary.words == case["words"]
    assert tagger.vocabulary.chars == case["chars"]

    tagged, cost = tagger.tag_with_cost(sentences)
    assert_close(cost, case["loss"])
    assert_close([result.score for result in tagged], case["sentence_scores"])
    for result, expected in zip(tagged, case["token_scores"], strict=True):
        assert_close(result.scores, expected)
    results = tagger.summarise(tagged, cost, start=0)
    assert {f"test0_{key}" for key in results} == {*case["results"], "test0_time"}
    for key, expected in case["results"].items():
        assert_close(results[key.removeprefix("test0_")], expected, key)

    rate = tagger.settings.learningrate
    losses = [learner.step([sentences[i] for i in b], rate).loss for b in case["training_batches"]]
    assert_close(losses, case["training_losses"])
    trained = tagger.network.arrays()
    for key, expected in renamed_weights(case["weights_after_training"], tagger.settings).items():
        assert_close(trained[key], expected, key)
    assert learner._compiled_step.experimental_get_tracing_count() == 1


@pytest.mark.parametrize("name", CASES)
def test_gradient_magnitudes(name):
    case, tagger, _, sentences, _ = set_up(name, "backprop")
    batch = tagger.vocabulary.encode(sentences)
    prediction, magnitudes = tagger.network.magnitudes(tf.nest.map_structure(tf.constant, batch))
    y = np.repeat(prediction.sentence_scores, batch.lengths)
    assert_close(2 * y * y * (1 - y) * magnitudes, np.concatenate(case["gradient_magnitudes"]))


def test_preloaded_vectors_are_the_originals():
    case, *_, preloaded = set_up("paper", "attention")
    same = np.isclose(preloaded, case["weights"]["word_embeddings"]).all(axis=1)
    listed = {line.split()[0].lower() for line in (PARITY / "vectors.txt").read_text().splitlines()}
    assert same.sum() >= 2
    assert {word for word, kept in zip(case["words"], same, strict=True) if kept} >= (
        listed & set(case["words"])
    )


@pytest.mark.parametrize("name", ["paper", "peepholes"])
def test_the_originals_models_print_the_same(name, cli):
    printed = cli("tag", PARITY / f"{name}.model", PARITY / "mixed.tsv").out
    expected = (PARITY / f"{name}.printed.txt").read_text()
    for ours, theirs in zip(printed.splitlines(), expected.splitlines(), strict=True):
        (line, *scores), (their_line, *their_scores) = ours.split("\t"), theirs.split("\t")
        assert line == their_line
        assert_close(list(map(float, scores)), list(map(float, their_scores)))


def test_a_pickle_that_asks_for_code_is_refused(workspace):
    (workspace / "odd.model").write_bytes(b"cbuiltins\nprint\n(S'ran'\ntR.")
    with pytest.raises(mltagger.UserError, match=r"builtins\.print"):
        mltagger.load("odd.model")
