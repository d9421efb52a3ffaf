"""The manual's round, run as it is written."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd
import tiny
import tiny_encoder

from mltagger.methods.pretrained import model

PAGE = Path(__file__).parent.parent / "docs" / "round.md"


def test_train_list_correct_train_again_distil_and_export(cli, workspace, monkeypatch):
    encoder = str(tiny_encoder.write(workspace / "encoder", layers=1))
    monkeypatch.setattr(model, "choose_encoder", lambda *_: (encoder, "it is small"))
    pd.DataFrame(tiny.moods(150), columns=["text", "label"]).to_excel("tickets.xlsx")
    pd.DataFrame({"text": [text for text, _ in tiny.moods(100, seed=1)]}).to_csv("all.csv")
    correction = {"text": "a bad cell", "text_labels": ["anger"], "spans": [[2, 5, "anger"]]}
    Path("corrections.jsonl").write_text(json.dumps(correction))

    printed = {}
    for line in re.findall(r"^mltagger ([^>\n]*)", PAGE.read_text("utf-8"), re.MULTILINE):
        outcome = cli(*shlex.split(line))
        assert outcome.status == 0, outcome.err
        printed[line.split()[0]] = outcome.out
    assert list(printed) == ["train", "phrases", "tag", "distil", "export"]
    assert re.search(r"^anger\tbad\t", printed["phrases"], re.MULTILINE)
    assert "Download" in printed["tag"]
    assert json.loads(Path("runs/tickets/2/results.json").read_text())["zero_shot"] is False
    assert Path("served/1/saved_model.pb").exists()
