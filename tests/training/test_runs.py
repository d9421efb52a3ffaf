"""Run folders, saving and `compare`, mostly with the method that trains at once."""

import json
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import tiny

import mltagger

QUICK = {"method": "relative_frequency"}
DATA = tiny.sentences(8)


def test_runs_started_together_get_a_folder_each():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: mltagger.train(DATA, **QUICK), range(4)))
    assert sorted(p.parent.name for p in Path("runs/data").glob("*/results.json")) == list("1234")


def test_a_name_stands_for_its_newest_finished_run():
    for threshold in 0.1, 0.2:
        mltagger.train(DATA, threshold=threshold, **QUICK)
    Path("runs/data/3").mkdir()
    assert mltagger.load("runs/data").settings.threshold == 0.2


@pytest.mark.parametrize("key", ["output_dir", "save"])
def test_a_folder_of_other_things_is_left_alone(key):
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("kept")
    with pytest.raises(mltagger.UserError, match="mine"):
        mltagger.train(DATA, **{key: "mine"}, **QUICK)
    assert [path.name for path in Path("mine").iterdir()] == ["notes.txt"]


def test_save_replaces_a_model():
    for threshold in 0.1, 0.2:
        mltagger.train(DATA, threshold=threshold, save="best", **QUICK)
    assert mltagger.load("best").settings.threshold == 0.2


def test_training_ends_with_the_scores_of_the_epoch_that_it_kept(capsys):
    test = [(["may", "bind", "it"], ["C", "C", "O"])]
    given = {"method": "crf", "epochs": 2, "model_selector": "dev_tok_0_f:high"}
    mltagger.train(tiny.sentences(40), dev=DATA, test=test, **given)
    results = json.loads(Path("runs/data/1/results.json").read_text())
    assert results["test0_tok_0_f"] < results["dev_tok_0_f"] == 1
    lines = capsys.readouterr().err.splitlines()
    assert lines[-5] == "Kept epoch 0."
    assert lines[-4].startswith("On dev: Token F1 100.0%.")
    assert lines[-3].startswith(f"On test0: Token F1 {results['test0_tok_0_f']:.1%}.")


def test_relative_frequency_is_the_geometric_mean_over_known_ngrams():
    tagger = mltagger.train([("a b", 1), ("A c", 0), ("b b", 1)], dev_fraction=0, **QUICK)
    first, second = tagger.tag(["a b", "new b"])
    # For `a`: itself and `<S> a` are positive half the time, and three more n-grams always.
    assert first.scores == pytest.approx([math.pow(0.5 * 0.5, 1 / 5), 1])
    assert second.scores == [0, 1]


@pytest.fixture
def config(workspace):
    tiny.write(workspace / "train.tsv", tiny.sentences(16))
    tiny.write(workspace / "test.tsv", DATA)
    keys = tiny.NETWORK | {"path_train": "train.tsv", "path_test": "test.tsv", "epochs": 1}
    Path("cues.conf").write_text("[config]\n" + "".join(f"{k} = {v}\n" for k, v in keys.items()))
    return "cues.conf"


def test_compare_prints_the_papers_table_and_keeps_finished_runs(cli, config):
    first = cli("compare", config, "--seeds=1")
    assert first.err.count("Training runs/") == 4
    assert [line.split("|")[1].strip() for line in first.out.splitlines()[2:]] == [
        "Relative freq",
        "LSTM-LAST-BP",
        "LSTM-ATTN-BP",
        "LSTM-ATTN-SW",
        "Supervised",
        "Tag every token",
    ]
    assert Path("runs/cues-compare/comparison.md").read_text(encoding="utf-8") == first.out
    before = json.loads(Path("runs/cues-compare/comparison.json").read_text())
    assert before["LSTM-ATTN-BP"]["test0_sent_f"] == before["LSTM-ATTN-SW"]["test0_sent_f"]
    share = 4 / sum(len(tokens) for tokens, _ in DATA)
    everything = before["Tag every token"]["test0_tok_0_f"]["mean"]
    assert everything == pytest.approx(2 * share / (1 + share))

    second = cli("compare", config, "--seeds=2", "--methods=lstm-attn-sw")
    assert second.err.count("Training runs/") == 1
    assert " ± " in second.out
    after = json.loads(Path("runs/cues-compare/comparison.json").read_text())
    maps = after["LSTM-ATTN-SW"]["test0_tok_0_map"]
    assert maps["values"][0] == before["LSTM-ATTN-SW"]["test0_tok_0_map"]["mean"]
    assert maps["std"] == pytest.approx(abs(maps["values"][0] - maps["values"][1]) / math.sqrt(2))
    assert maps["std"] > 0


def test_compare_does_not_mix_runs_of_other_settings(cli, config):
    flags = ["--seeds=1", "--methods=relative_frequency"]
    assert cli("compare", config, *flags).status == 0
    assert "threshold (from 0.5 to 0.3)" in cli("compare", config, *flags, "--threshold=0.3").err
    assert "Choose from" in cli("compare", config, "--methods=atention").err
