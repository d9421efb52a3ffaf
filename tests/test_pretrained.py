import importlib.util
import json
import shutil
from pathlib import Path

import huggingface_hub
import keras_hub
import numpy as np
import pytest
import tiny
import tiny_encoder
from hypothesis import given
from hypothesis import strategies as st

import mltagger
from mltagger.pretrained import features
from mltagger.encoders.encoder import Encoder
from mltagger.methods.pretrained.learner import HeadLearner
from mltagger.encoders.pieces import Splitter, windows
from mltagger.methods.pretrained.spreading import spread

TRAIN, DEV = tiny.sentences(120), tiny.sentences(40, seed=1)
TEXTS = [tokens for tokens, _ in DEV]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    encoder = tiny_encoder.write(tmp_path_factory.mktemp("tiny") / "encoder")
    quick = {"head_epochs": 8, "head_rate": 0.02, "encoder_bfloat16": False}
    return {"method": "pretrained", "encoder": encoder, **quick}


@pytest.fixture(scope="module")
def trained(tmp_path_factory, settings):
    """A tagger, its run, and the cache that it filled."""
    folder = tmp_path_factory.mktemp("pretrained")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLTAGGER_CACHE", str(folder / "cache"))
        tagger = mltagger.train(TRAIN, dev=DEV, output_dir=folder / "run", **settings)
    return tagger, folder / "run", folder / "cache"


@pytest.fixture
def cached(trained, monkeypatch):
    """Everything must come from the first run's cache."""
    monkeypatch.setenv("MLTAGGER_CACHE", str(trained[2]))
    monkeypatch.setattr(Encoder, "__init__", None)


def assert_same_model(run, other):
    ours, theirs = (dict(np.load(Path(r) / "model" / "weights.npz")) for r in (run, other))
    np.testing.assert_equal(ours, theirs)


def test_it_finds_the_words_that_carry_the_label(trained):
    results = trained[0].run_results
    assert results["zero_shot"] is True
    assert results["dev_sent_f"] == results["dev_tok_0_map"] == 1
    assert results["dev_tok_0_f"] > 0.85


def test_token_labels_have_no_say_and_a_second_run_encodes_nothing(trained, settings, cached):
    train, dev = ([(tokens, min(labels)) for tokens, labels in data] for data in (TRAIN, DEV))
    mltagger.train(train, dev=dev, output_dir="run", **settings)
    assert_same_model("run", trained[1])


def test_the_papers_config_leaves_the_recipe_as_it_is(trained, settings, cached):
    config = Path(__file__).parent.parent / "configs" / "conll10.conf"
    mltagger.train(config, train=TRAIN, dev=DEV, corpus=None, output_dir="run", **settings)
    assert_same_model("run", trained[1])


def test_a_resumed_run_ends_as_an_unbroken_one(trained, settings, cached, monkeypatch):
    train_epoch = HeadLearner.train_epoch

    def interrupted(self, epoch, rate):
        if epoch == 3:
            raise KeyboardInterrupt
        return train_epoch(self, epoch, rate)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(HeadLearner, "train_epoch", interrupted)
        mltagger.train(TRAIN, dev=DEV, output_dir="run", **settings)
    mltagger.train(TRAIN, dev=DEV, output_dir="run", resume=True, **settings)
    assert_same_model("run", trained[1])


def test_interrupted_encoding_keeps_what_it_finished(settings, monkeypatch, capsys):
    call, calls = Encoder.__call__, []

    def once(self, sentences):
        if calls:
            raise KeyboardInterrupt
        calls.append(sum(map(len, sentences)))
        return call(self, sentences)

    monkeypatch.setattr(features, "_SAVE_EVERY_TOKENS", 200)
    monkeypatch.setattr(Encoder, "__call__", once)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            mltagger.train(TRAIN, **settings)
    lines = capsys.readouterr().err.splitlines()
    first, second = (int(line.split()[1]) for line in lines if line.startswith("Encoding"))
    assert first - second == calls[0]


def test_a_moved_model_scores_alike_in_any_batch_and_leaves_no_trace(trained, settings, workspace):
    tagger, run, _ = trained
    shutil.copytree(settings["encoder"], "copy")
    moved = mltagger.load(shutil.copytree(run / "model", "moved"), encoder="copy")
    for tokens, result in zip(TEXTS, tagger.tag(TEXTS), strict=True):
        assert moved.tag([tokens])[0].scores == pytest.approx(result.scores, abs=2e-3)
    assert not (workspace / ".cache").exists()


def test_a_model_refuses_another_encoder(trained, workspace):
    with pytest.raises(mltagger.UserError, match="was trained on the encoder"):
        mltagger.load(trained[1], encoder=tiny_encoder.write(workspace / "other", seed=1))


def test_text_past_the_window_and_words_with_no_piece_get_scores(trained):
    tokens = ["cell", "\x01", "[SEP]", "binds"] * 60
    tokens[201] = "may"
    (result,) = trained[0].tag([tokens])
    assert len(result.scores) == len(tokens)
    assert np.argmax(result.scores) == 201


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 3e-3), ("bfloat16", 5e-2)])
def test_features_are_those_of_keras_hubs_own_layers(settings, dtype, tolerance):
    folder, words = settings["encoder"], ["It", "may", "bind"]
    split = Splitter(folder / "tokenizer.json")
    ids = np.array([[split.first, *split([words])[0][0], split.last]])
    inputs = {"token_ids": ids, "segment_ids": 0 * ids, "padding_mask": ids > 0}
    pieces = keras_hub.models.Backbone.from_preset(str(folder))(inputs)["sequence_output"][0]
    expected = [np.mean(pieces[start:stop], 0) for start, stop in ((1, 3), (3, 4), (4, 8))]
    found = dict(Encoder(folder, [[3]], dtype)([["padded", "to", "this", "length"], words]))
    np.testing.assert_allclose(found[1], expected, atol=tolerance)


@given(st.integers(1, 400), st.integers(8, 64))
def test_windows_keep_each_piece_once_with_context(length, size):
    cuts = list(windows(length, size))
    assert [i for cut in cuts for i in range(cut.keep_start, cut.keep_stop)] == list(range(length))
    for cut in cuts:
        assert 0 <= cut.start <= max(0, cut.keep_start - size // 8)
        assert min(length, cut.keep_stop + size // 8) <= cut.stop <= cut.start + size


def test_a_score_spreads_within_its_sentence_only():
    scores = np.array([[0.0], [1], [0], [1], [0], [0], [1]])
    found = spread(scores, np.array([4, 2, 1]), forward=0.3, back=0.1)
    assert found[:, 0] == pytest.approx([0.1, 1, 1 - 0.7 * 0.9, 1, 0, 0, 1])


def test_per_label_gives_each_word_the_label_that_it_supports(cli, settings):
    moods = [("good", "pos"), ("bad", "neg"), ("cell", "neutral")] * 40
    pairs = zip(tiny.sentences(120), moods, strict=True)
    rows = [f"{tokens[0]} {word} {tokens[-1]}\t{label}" for (tokens, _), (word, label) in pairs]
    Path("moods.tsv").write_text("\n".join(["text\tlabel", *rows]), encoding="utf-8")
    flags = [f"--{key}={value}" for key, value in settings.items()]
    outcome = cli("train", "--path_train=moods.tsv", "--per_label", *flags)
    assert "dev_sent_accuracy: 1.0" in outcome.out
    tagged = cli("tag", "runs/moods", stdin="The good cell binds a bad protein\nThe cell binds\n")
    both, neither = map(json.loads, tagged.out.splitlines())
    assert [(span["text"], span["label"]) for span in both["spans"]] == [
        ("good", "pos"),
        ("bad", "neg"),
    ]
    assert (neither["label"], neither["spans"]) == ("neutral", [])


def test_without_the_extra_it_says_what_to_install(settings, monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name: name != "keras_hub" and find(name)
    )
    with pytest.raises(mltagger.UserError, match=r"pip install .*\[pretrained\]"):
        mltagger.train(TRAIN, **settings)


def test_offline_it_says_what_to_fetch(monkeypatch):
    def offline(*arguments, **keywords):
        raise huggingface_hub.errors.LocalEntryNotFoundError("No connection")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(mltagger.UserError, match=r"hf download FacebookAI/roberta-base"):
        mltagger.train(TRAIN, method="pretrained")
