"""The figures in parity/ were recorded from the original, on sentences written for this project."""

import functools
import json
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import mltagger
from mltagger.core.example import Dataset, texts_of
from mltagger.core.gold import examples_of, teach_words
from mltagger.core.label_kinds import LabelSettings, text_labels
from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings
from mltagger.formats.source import open_file
from mltagger.methods import METHODS
from mltagger.methods.lstm.predictor import Predictor
from mltagger.methods.lstm.sentence_classifier import SentenceClassifier
from mltagger.methods.lstm.settings import ClassifierSettings
from mltagger.storage.original import renamed_weights

PARITY = Path(__file__).parent / "parity"
CASES = sorted(path.stem for path in PARITY.glob("*.json"))


def assert_close(actual, expected, name=""):
    np.testing.assert_allclose(actual, expected, atol=1e-5, rtol=1e-5, err_msg=name)


def set_up(name, method):
    case = json.loads((PARITY / f"{name}.json").read_text())
    config = case["config"] | {"method": method, "extra_vectors": 0, "vocab_keep_private": True}
    config["preload_vectors"] = config["preload_vectors"] and PARITY / config["preload_vectors"]
    settings = ClassifierSettings.among(config)
    file = open_file(PARITY / config["path_train"], Reading(ReadSettings(), labelled=True))
    records = list(file.records)
    labels = text_labels(records, LabelSettings.among(config), several=False)
    data = Dataset(examples_of(records, labels, file.name))
    for example in data.train if settings.word_objective_weight else ():
        teach_words(example, labels)
    model = METHODS[method].new_model(settings, labels)
    learner = model.learner(data)
    weights = renamed_weights(case["weights"], settings)
    preloaded = model.network.arrays()["encoder/words/word_embeddings"]
    assert weights.keys() == model.network.named_weights.keys()
    model.network.assign(weights)
    return case, model, learner, data.train, preloaded


def test_all_cases_are_there():
    assert len(CASES) == 11


@pytest.mark.parametrize("name", CASES)
def test_scores_loss_and_three_steps(name):
    case, model, learner, sentences, _ = set_up(name, "backprop" if name == "last" else "attention")
    assert model.vocabulary.words == case["words"]
    assert model.vocabulary.chars == case["chars"]

    # With no attention, the original scores every token 0, where we use gradients.
    by_attention = functools.partial(SentenceClassifier.call, model.network)
    prediction = Predictor(model.network, by_attention).with_loss(sentences)
    tagged, cost = model.tagged(sentences, prediction.scores), prediction.loss
    assert_close(cost, case["loss"])
    assert_close([result.score for result in tagged], case["sentence_scores"])
    for result, expected in zip(tagged, case["token_scores"], strict=True):
        assert_close(result.scores, expected)
    results = model.summarise(sentences, tagged, cost, start=0)
    for key, expected in case["results"].items():
        assert_close(results[key.removeprefix("test0_")], expected, key)

    rate = model.settings.learningrate
    losses = [learner.step([sentences[i] for i in b], rate).loss for b in case["training_batches"]]
    assert_close(losses, case["training_losses"])
    trained = model.network.arrays()
    for key, expected in renamed_weights(case["weights_after_training"], model.settings).items():
        assert_close(trained[key], expected, key)
    assert learner._compiled_step.experimental_get_tracing_count() == 1


@pytest.mark.parametrize("name", CASES)
def test_gradient_magnitudes(name):
    case, model, _, sentences, _ = set_up(name, "backprop")
    batch = model.vocabulary.encode(texts_of(sentences))
    prediction, magnitudes = model.network.magnitudes(tf.nest.map_structure(tf.constant, batch))
    y = np.repeat(prediction.sentences, batch.lengths)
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
