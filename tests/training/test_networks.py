"""Training real, tiny networks as a user would."""

import errno
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
import tiny
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import mltagger
from mltagger.core.calibration import centred
from mltagger.training.optimiser import Optimiser

TRAIN, DEV = tiny.sentences(40), tiny.sentences(10, seed=1)
SETTINGS = tiny.WORDS_ONLY | {"epochs": 4, "max_batch_size": 8, "learningrate": 0.03}
SETTINGS |= {"model_selector": "dev_cost_sum:low"}
FLAGS = [f"--{key}={value}" for key, value in SETTINGS.items()]
TEXTS = [tokens for tokens, _ in DEV]


def weights(run):
    return dict(np.load(Path(run) / "model" / "weights.npz"))


def files(folder, train=TRAIN, dev=DEV):
    return [
        f"--path_train={tiny.write(folder / 'train.tsv', train)}",
        f"--path_dev={tiny.write(folder / 'dev.tsv', dev)}",
    ]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    paths = dict(flag[2:].split("=") for flag in files(folder))
    tagger = mltagger.train(
        output_dir=folder / "run", path_test=paths["path_dev"], **paths, **SETTINGS
    )
    return tagger, folder / "run"


def test_a_run_holds_its_model_results_settings_and_logs(unbroken):
    tagger, run = unbroken
    results = json.loads((run / "results.json").read_text())
    assert results == tagger.run_results
    assert {"best_epoch", "train_cost_avg", "dev_sent_f", "test0_tok_0_map"} <= results.keys()
    assert results["zero_shot"] is True
    assert results["test0_cost_sum"] == pytest.approx(results["dev_cost_sum"])
    assert "max_batch_size = 8" in (run / "settings.conf").read_text(encoding="utf-8")
    curve = EventAccumulator(str(run / "logs")).Reload().Scalars("dev/cost_sum")
    assert [point.step for point in curve] == [0, 1, 2, 3]
    assert curve[results["best_epoch"]].value == pytest.approx(results["dev_cost_sum"])


def test_token_labels_and_the_way_of_tagging_have_no_say(cli, workspace, unbroken):
    def blurred(pairs):
        return [(tokens, [min(labels)] * len(labels)) for tokens, labels in pairs]

    paths = files(workspace, blurred(TRAIN), blurred(DEV))
    outcome = cli("train", *paths, *FLAGS, "--method=backprop")
    np.testing.assert_equal(weights("runs/train/1"), weights(unbroken[1]))
    assert "dev_sent_f" in outcome.out
    assert "tok_0" not in outcome.out
    assert "mltagger tag runs/train/1 FILE\n" in outcome.err


@pytest.mark.parametrize("composition", ["words", "attention"])
def test_attention_finds_the_cues(composition):
    changes = {"sentence_composition": composition, "epochs": 12}
    results = mltagger.train(tiny.sentences(160), dev=DEV, **SETTINGS | changes).run_results
    assert results["dev_sent_f"] == 1
    assert results["dev_tok_0_map"] > 0.8


def test_evidence_against_the_label_is_not_flagged():
    plain = [(tokens, "C" not in labels) for tokens, labels in tiny.sentences(160)]
    tagger = mltagger.train(plain, **SETTINGS | {"attention_objective_weight": 0})
    (result,) = tagger.tag([["The", "cell", "may", "binds"]])
    assert result.score < 0.1
    assert (
        result.scores[2]
        < centred(0.1, tagger.model.network.arrays()["word_threshold"])
        <= 0.5 + 1e-6
    )


def unsure(count, seed):
    """Only two in five of the sentences with a cue are positive, so even a cue scores under 0.5."""
    pairs = enumerate(tiny.sentences(count, seed))
    return [(tokens[:-1] or ["."], "C" in labels and i % 5 < 2) for i, (tokens, labels) in pairs]


def test_a_model_that_is_unsure_of_texts_still_flags_their_cues():
    dev = unsure(200, seed=1)
    given = SETTINGS | {"epochs": 6, "learningrate": 0.01, "max_batch_size": 32}
    tagger = mltagger.train(unsure(800, seed=0), dev=dev, **given)
    results = tagger.tag([tokens for tokens, positive in dev if positive])
    flagged = [[r.tokens[i] for i, score in enumerate(r.scores) if score >= 0.5] for r in results]
    assert sum(map(bool, flagged)) / len(flagged) == pytest.approx(0.65, abs=0.03)
    assert {word for words in flagged for word in words} <= {"may", "Perhaps"}
    assert 0.1 < tagger.model.network.arrays()["word_threshold"] < 0.45


def test_the_word_objective_alone_learns_token_labels():
    weights = {"word_objective_weight": 1, "sentence_objective_weight": 0}
    tagger = mltagger.train(TRAIN, dev=DEV, **SETTINGS | weights | {"epochs": 20})
    assert tagger.tag([["The", "may"]])[0].scores == pytest.approx([0, 1], abs=0.1)
    assert not tagger.zero_shot


def test_lazy_adam_is_adam_but_for_the_rows_that_a_step_does_not_use():
    after = {}
    for kind in ("adam", "lazy_adam"):
        table = tf.Variable(tf.ones([3, 2]))
        optimiser = Optimiser({"table": table}, kind, clip=0)
        for step, rows in enumerate(([0, 1, 0], [0]), 1):
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(tf.gather(table, rows) ** 2)
            optimiser.apply({"table": tape.gradient(loss, table)}, 0.1, step)
        after[kind] = table.numpy()[:, 0]
    assert after["lazy_adam"] == pytest.approx([after["adam"][0], 0.9, 1], abs=1e-5)
    assert after["adam"][1] < 0.85


def test_choosing_by_a_token_score_is_not_zero_shot():
    changes = {"epochs": 1, "model_selector": "dev_tok_0_f:high"}
    assert not mltagger.train(TRAIN, dev=DEV, **SETTINGS | changes).run_results["zero_shot"]


@pytest.mark.parametrize("method", ["attention", "backprop"])
def test_scores_depend_on_neither_the_batch_nor_where_the_model_lies(unbroken, method):
    tagger, run = unbroken
    moved = mltagger.load(shutil.copytree(run / "model", "moved"), method=method)
    alone = [moved.tag([tokens])[0] for tokens in TEXTS]
    together = (tagger if method == "attention" else moved).tag(TEXTS * 150)
    for one, among in zip(alone * 150, together, strict=True):
        assert [one.score, *one.scores] == pytest.approx([among.score, *among.scores], abs=1e-5)


def test_backprop_ranks_the_words_of_a_very_confident_sentence(unbroken):
    tagger = mltagger.load(unbroken[1], method="backprop")
    before = tagger.tag(TEXTS)[1]
    tagger.model.network.assign({"head/logit/bias": np.array([-200.0])})
    after = tagger.tag(TEXTS)[1]
    assert after.score == 0
    assert after.scores == pytest.approx(before.scores, abs=1e-5)
    assert len(set(after.scores)) > 1


def test_a_killed_run_resumes_to_the_same_model(cli, workspace, unbroken):
    arguments = ["train", *files(workspace), *FLAGS]
    stop = "import os, signal, numpy; from mltagger.cli.main import main; save = numpy.savez\n"
    stop += "def dying(*a, **k):\n save(*a, **k)\n"
    stop += (
        " if os.path.exists('runs/train/1/checkpoint.npz'): os.kill(os.getpid(), signal.SIGKILL)\n"
    )
    stop += "numpy.savez = dying; main()"
    assert (
        subprocess.run([sys.executable, "-c", stop, *arguments], capture_output=True).returncode
        == -9
    )
    assert "go on with --resume" in cli("tag", "runs/train", stdin="a b").err
    assert (
        "learningrate (from 0.03 to 0.5)" in cli(*arguments, "--learningrate=0.5", "--resume").err
    )
    assert "at epoch 1" in cli(*arguments, "--resume").err
    np.testing.assert_equal(weights("runs/train/1"), weights(unbroken[1]))
    assert not list(workspace.glob("runs/train/1/.*partial"))


@pytest.mark.parametrize(
    ("fault", "at_write"),
    [(KeyboardInterrupt(), 3), (OSError(errno.ENOSPC, "No space left on device"), 5)],
    ids=["Ctrl-C in a checkpoint", "a full disk in the model"],
)
def test_a_broken_write_resumes_to_the_same_model(
    cli, workspace, unbroken, monkeypatch, fault, at_write
):
    writes, save = [], np.savez

    def failing(*arguments, **keywords):
        writes.append(save(*arguments, **keywords))
        if len(writes) == at_write:
            raise fault

    monkeypatch.setattr(np, "savez", failing)
    broken = cli("train", *files(workspace), *FLAGS)
    assert broken.status != 0
    assert "--resume" in broken.err
    assert not Path("runs/train/1/model").exists()
    assert "the data" in cli("train", *files(workspace, TRAIN[1:]), *FLAGS, "--resume").err
    assert cli("train", *files(workspace), *FLAGS, "--resume").status == 0
    np.testing.assert_equal(weights("runs/train/1"), weights(unbroken[1]))


def test_load_without_training_data_only_tests(cli, workspace, unbroken):
    tagger, run = unbroken
    outcome = cli("train", f"--load={run}", f"--path_test={tiny.write(workspace / 'dev.tsv', DEV)}")
    assert "EPOCH" not in outcome.out
    assert f"test0_tok_0_map: {tagger.run_results['test0_tok_0_map']}" in outcome.out


def test_load_goes_on_from_the_models_weights(unbroken):
    tagger, run = unbroken
    further = mltagger.train(tiny.sentences(20, seed=2), load=run, epochs=1, learningrate=1e-6)
    assert further.model.vocabulary.words == tagger.model.vocabulary.words
    before, after = (t.model.network.arrays()["head/logit/kernel"] for t in (tagger, further))
    assert 0 < abs(after - before).max() < 1e-4


def test_a_last_model_tags_by_its_gradients():
    tagger = mltagger.train(TRAIN, **SETTINGS | {"epochs": 1, "sentence_composition": "last"})
    assert tagger.settings.method == "backprop"
    assert len(set(tagger.tag(TEXTS)[1].scores)) > 1


def test_the_supervised_network_learns_any_tags():
    def by_case(pairs):
        return [
            (tokens, ["ÜP" if t[0].isupper() else "low" for t in tokens]) for tokens, _ in pairs
        ]

    given = tiny.read_by("supervised", SETTINGS | tiny.NETWORK) | {
        "method": "supervised",
        "model_selector": "auto",
        "epochs": 8,
    }
    tagger = mltagger.train(by_case(TRAIN), dev=by_case(DEV), **given)
    assert tagger.tag([["Perhaps", "cell"]])[0].labels == ["ÜP", "low"]
    assert not tagger.zero_shot


def test_a_huge_record_and_a_huge_token_are_trained_on_and_tagged_whole():
    long, wide = ["cell", "may"] * 1_500, ["a" * 10_000, "cell"]
    data = [(long, 1), (wide, 0), *((tokens, "C" in labels) for tokens, labels in TRAIN)]
    tagger = mltagger.train(data, epochs=1, dev_fraction=0, **tiny.NETWORK)
    tagged = tagger.tag([long, ["may"], wide, ["may"]])
    assert [len(result.scores) for result in tagged] == [3_000, 1, 2, 1]
    assert tagged[1].scores == pytest.approx(tagged[3].scores, abs=1e-5)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: (model / "weights.npz").write_bytes(b"PK\x03\x04cut"), "damaged"),
        (lambda model: (model / "vocabulary.json").unlink(), "damaged"),
        (lambda model: np.savez(model / "weights.npz", other=[1]), "damaged"),
        (lambda model: (model / "model.json").write_text('{"format_version": 99}'), "Upgrade"),
    ],
)
def test_a_damaged_or_newer_model_gets_a_message(cli, unbroken, damage, message):
    damage(Path(shutil.copytree(unbroken[1] / "model", "model")))
    outcome = cli("tag", "model", stdin="It may be.")
    assert outcome.status == 1
    assert message in outcome.err
