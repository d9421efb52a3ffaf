import json
import math
from pathlib import Path

import pytest
import tiny

import mltagger

DATA = tiny.sentences(8)


@pytest.fixture
def config(workspace):
    tiny.write(workspace / "train.tsv", tiny.sentences(16))
    tiny.write(workspace / "test.tsv", DATA)
    keys = tiny.WORDS_ONLY | {"path_train": "train.tsv", "path_test": "test.tsv", "epochs": 1}
    Path("cues.conf").write_text("[config]\n" + "".join(f"{k} = {v}\n" for k, v in keys.items()))
    return "cues.conf"


def test_compare_prints_the_papers_table_and_keeps_finished_runs(cli, config):
    first = cli("compare", config, "--seeds=1", "--sentence_composition=words")
    for run, composition in ("attention", "words"), ("last", "last"):
        settings = mltagger.load(f"runs/cues-compare/{run}/seed-100").settings
        assert settings.sentence_composition == composition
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

    second = cli(
        "compare", config, "--seeds=2", "--methods=lstm-attn-sw", "--sentence_composition=words"
    )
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
    assert "does not read encoder" in cli("compare", config, *flags, "--encoder=x").err
