import json
import subprocess
import sys
from pathlib import Path

import pytest
import tiny

import mltagger
from mltagger.methods import METHODS
from mltagger.workflows.config_file import format_config, read_config
from mltagger.workflows.settings import Experiment

ROOT = Path(__file__).parent.parent
CONFIG = "[config]\nmethod = relative_frequency\npath_train = train.tsv\nlowercase = True\n"


@pytest.fixture(autouse=True)
def data(workspace):
    tiny.write(workspace / "train.tsv", tiny.sentences(6))


def train(cli, config, *flags):
    Path("my.conf").write_bytes(config.encode())
    return cli("train", "my.conf", *flags)


@pytest.mark.parametrize("flag", ["--header=False", "--noheader", "--header=false"])
def test_a_flag_beats_the_file_which_beats_the_default(cli, flag):
    printed = train(cli, CONFIG + "header = True\nthreshold = 0.3\n", flag).out.splitlines()
    assert {"header: False", "threshold: 0.3", "random_seed: 100"} <= set(printed)


def test_a_config_may_hold_other_methods_keys_and_one_line_names_them(cli):
    outcome = train(cli, CONFIG + "adagrad_rate = 1\n")
    assert outcome.status == 0
    assert "relative_frequency passes over the config's lowercase, adagrad_rate." in outcome.err
    assert "lowercase" not in outcome.out


@pytest.mark.parametrize(
    ("method", "flag", "readers"),
    [
        ("crf", "--learningrate=1", "attention, backprop, supervised, bilstm_crf"),
        ("pretrained", "--word_objective_weight=1", "attention, backprop"),
        ("attention", "--per_label", "pretrained"),
        ("hmm", "--feature_columns=2", "logistic, crf"),
        ("crf", "--corrections=train.tsv", "pretrained, attention, backprop"),
    ],
)
def test_a_flag_that_the_method_does_not_read_names_those_that_do(cli, method, flag, readers):
    outcome = train(cli, CONFIG, f"--method={method}", flag)
    assert outcome.status == 1
    assert f"only {readers}" in outcome.err
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("config", "flags", "method"),
    [
        (None, {}, "pretrained"),
        (None, {"epochs": 2, "random_seed": 1, "default_label": "x"}, "pretrained"),
        ({}, {}, "attention"),
        (None, {"word_recurrent_size": 8}, "attention"),
        (None, {"sentence_composition": "last"}, "backprop"),
        ({"lowercase": True}, {"method": "pretrained"}, "pretrained"),
    ],
)
def test_the_default_method(config, flags, method):
    assert Experiment.of(config, flags).model.method == method


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("text_column = ticket #", "ticket #"),
        ("path_train = part #2.csv", "part #2.csv"),
        ("path_train = a;b.csv", "a;b.csv"),
        ("path_train = train.tsv # the data", "train.tsv"),
        ("save = best   # a second copy", "best"),
        ('save = "run # 2" # quoted', "run # 2"),
        ("epochs = 3 #few", 3),
        ("path_dev = # none", None),
    ],
)
def test_a_value_may_hold_a_hash_and_a_line_a_comment(line, value):
    Path("my.conf").write_text(f"[config]\n{line}\n")
    assert list(read_config("my.conf").values()) == [value]
    Path("again.conf").write_text(format_config(read_config("my.conf")))
    assert read_config("again.conf") == read_config("my.conf")


@pytest.mark.parametrize("value", [r"C:\data\test.tsv", r"train.tsv:C:\data\test.tsv"])
def test_a_windows_path_is_not_split_at_its_drive(cli, value):
    assert r"there is no file C:\data\test.tsv " in train(cli, CONFIG, f"--path_test={value}").err


def test_a_loaded_model_keeps_its_settings_but_for_those_given():
    mltagger.train(path_train="train.tsv", method="crf", adagrad_rate=0.3, epochs=1, save="first")
    tagger = mltagger.train(load="first", path_test="train.tsv", threshold=0.2)
    assert (tagger.settings.adagrad_rate, tagger.settings.threshold) == (0.3, 0.2)
    with pytest.raises(mltagger.UserError, match="crf does not read encoder"):
        mltagger.load("first", encoder="any")


@pytest.mark.parametrize(
    "config",
    [
        "\ufeff" + CONFIG.replace("\n", "\r\n"),
        "# A title\n\n" + CONFIG.replace("\n", "\n\n  "),
        CONFIG.replace("[config]", "[Config]").replace("method", "METHOD").replace("True", "yes"),
        CONFIG.replace(" = ", ":").replace("train.tsv", '"train.tsv"  # the data'),
    ],
)
def test_ways_of_typing_a_config_read_alike(config):
    Path("typed.conf").write_bytes(config.encode())
    expected = {"method": "relative_frequency", "path_train": "train.tsv", "lowercase": True}
    assert read_config("typed.conf") == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "lerningrate = 1",
            "line 5: There is no setting 'lerningrate'. Did you mean 'learningrate'",
        ),
        ("epochs = many", "epochs must be a whole number"),
        ("epochs = 2.5", "epochs must be a whole number"),
        ("dropout_input = 1.5", "at most 1"),
        ("learningrate = nan", "learningrate must be a number"),
        ("opt_strategy = rmsprop", "one of adadelta, adam, lazy_adam, sgd"),
        ("model_selector = test0_sent_f:high", "Only dev results may choose"),
        ("model_selector = dev_span_f", ":high or :low"),
        ("path_test = train.tsv:absent.tsv", "there is no file absent.tsv"),
        ("save = run # 2", "Put the value in quotes"),
        ("save = train.tsv", "holds something besides an mltagger model"),
        ("lowercase = False", "'lowercase' in section 'config' already exists"),
    ],
)
def test_a_mistake_is_reported_before_any_run_starts(cli, line, message):
    outcome = train(cli, CONFIG + line, "--method=crf")
    assert outcome.status == 1
    assert message in outcome.err
    assert not Path("runs").exists()


@pytest.mark.parametrize("method", [name for name in METHODS if not METHODS[name].distilled])
def test_the_papers_config_serves_each_method(method):
    settings = Experiment.of(read_config(ROOT / "configs/conll10.conf"), {"method": method}).model
    selector = "auto" if METHODS[method].supervised else "dev_sent_f:high"
    assert settings.as_dict().get("model_selector", selector) == selector


def test_the_rate_that_is_printed_and_recorded_is_the_one_used(cli):
    flags = ["--method=crf", "--epochs=1", "--adagrad_rate=0.3", "--output_dir=run"]
    printed = train(cli, CONFIG + "learningrate = 1\n", *flags).out.splitlines()
    assert {"adagrad_rate: 0.3", "current_learningrate: 0.3"} <= set(printed)
    assert read_config("run/settings.conf")["adagrad_rate"] == 0.3


def test_an_unknown_flag_gets_the_nearest(cli):
    outcome = train(cli, CONFIG, "--epoch=3")
    assert (outcome.status, outcome.out) == (2, "")
    assert "Did you mean --epochs?" in outcome.err


def test_all_the_originals_keys_are_taken():
    original = json.loads((ROOT / "tests/parity/paper.json").read_text())["config"]
    lines = [f"{key} = {'' if value is None else value}" for key, value in original.items()]
    Path("original.conf").write_text("\n".join(["[config]", *lines]))
    assert len(read_config("original.conf")) == 55


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.conf")), ids=lambda path: path.stem)
def test_shipped_configs_come_back_from_a_runs_record_of_them(path):
    settings = Experiment.of(read_config(path), {}).as_dict()
    Path("settings.conf").write_text(format_config(settings), encoding="utf-8")
    assert Experiment.of(read_config("settings.conf"), {}).as_dict() == settings


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["train", "--help"], ["train", "--epochs=x"], ["prepare", "sample", "out"]],
    ids=" ".join,
)
def test_light_commands_leave_tensorflow_alone(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "mltagger", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True).stderr
    assert "mltagger.cli" in imports
    assert "tensorflow" not in imports


def test_tagging_with_an_encoder_leaves_keras_alone(monkeypatch):
    monkeypatch.chdir(ROOT / "tests/stored/5")
    code = "import atexit, sys; atexit.register(lambda: print('keras' in sys.modules))\n"
    command = [sys.executable, "-c", f"{code}from mltagger.cli.main import main; main()"]
    done = subprocess.run([*command, "tag", "pretrained"], input=b"It may", capture_output=True)
    assert (done.returncode, done.stdout.split()[-1]) == (0, b"False")
