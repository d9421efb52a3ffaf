"""Run folders and saving, mostly with the method that trains at once."""

import json
import os
import signal
import subprocess
import sys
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


@pytest.mark.parametrize("name", ["model.json", "run.json"])
def test_another_tools_manifest_does_not_make_a_folder_ours(name):
    Path("theirs").mkdir()
    files = {name: '{"format_version": 1, "files": ["results.json"]}', "results.json": "kept"}
    for file, content in files.items():
        Path("theirs", file).write_text(content)
    for key in "save", "output_dir":
        with pytest.raises(mltagger.UserError, match="theirs"):
            mltagger.train(DATA, resume=key == "output_dir", **{key: "theirs"}, **QUICK)
    assert {path.name: path.read_text() for path in Path("theirs").iterdir()} == files


def test_what_save_replaces_moves_into_the_new_run(caplog):
    for threshold in 0.1, 0.2:
        mltagger.train(DATA, threshold=threshold, save="best", **QUICK)
    assert mltagger.load("best").settings.threshold == 0.2
    assert mltagger.load("runs/data/2/replaced/1").settings.threshold == 0.1
    assert "runs/data/2/replaced/1" in caplog.text


def test_saving_over_the_originals_pickle_keeps_it():
    original = (Path(__file__).parents[1] / "parity/paper.model").read_bytes()
    Path("old.model").write_bytes(original)
    mltagger.train(DATA, **QUICK).save("old.model")
    assert Path("old.model.replaced/1").read_bytes() == original


def test_what_a_killed_process_staged_is_swept_but_not_what_a_living_one_has():
    code = "from mltagger.system.files import *\nwith atomic(Path('out/x')) as new:\n"
    code += "    new.write_text('half'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    tagger = mltagger.train(DATA, **QUICK)
    Path("out/.mine.partial").mkdir(parents=True)
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as writer:
        writer.stdout.readline()
        tagger.save("out/first")
        assert len(list(Path("out").glob(".*.partial"))) == 2
        writer.send_signal(signal.SIGKILL)
    tagger.save("out/second")
    assert sorted(path.name for path in Path("out").iterdir()) == [
        ".mine.partial",
        "first",
        "second",
    ]


def test_training_goes_on_when_its_output_closes(workspace):
    tiny.write(workspace / "cues.tsv", DATA)
    command = [sys.executable, "-m", "mltagger", "train", "--path_train=cues.tsv", "--method=crf"]
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run(command, stdout=writer, stderr=writer).returncode == 0
    os.close(writer)
    assert Path("runs/cues/1/results.json").exists()


def test_a_run_is_not_resumed_with_its_labels_swapped():
    mltagger.train([("a", 1), ("b", 0)] * 2, output_dir="run", dev_fraction=0, **QUICK)
    with pytest.raises(mltagger.UserError, match="changed: the data"):
        swapped = [("a", 0), ("b", 1)] * 2
        mltagger.train(swapped, output_dir="run", dev_fraction=0, resume=True, **QUICK)


def test_a_terminal_gets_words_and_a_pipe_gets_keys(cli, workspace, monkeypatch):
    tiny.write(workspace / "cues.tsv", tiny.sentences(40))
    tiny.write(workspace / "test.tsv", [(["may", "bind", "it"], ["C", "C", "O"])])
    command = "train", "--path_train=cues.tsv", "--path_test=test.tsv", "--method=crf", "--epochs=2"
    piped = cli(*command)
    results = json.loads(Path("runs/cues/1/results.json").read_text())
    assert f"test0_tok_0_f: {results['test0_tok_0_f']}" in piped.out.splitlines()
    lines = piped.err.splitlines()
    assert sum(line.startswith("Epoch") for line in lines) == 2
    assert "On test set 0: word accuracy 66.7, word F1 66.7." in lines
    assert "  mltagger tag runs/cues/1 FILE" in lines
    assert cli(*command, "--quiet").err == ""
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli(*command).out == ""
    assert "EPOCH: 1" in cli(*command, "--verbose").out


def test_the_library_prints_nothing(capsys):
    mltagger.train(tiny.sentences(60), method="crf", epochs=1).evaluate(DATA)
    assert capsys.readouterr() == ("", "")
