import json
import subprocess
import sys
from pathlib import Path

import pytest
import tiny
from mltagger.settings import Settings

from mltagger.workflows.config_file import format_config, read_config

ROOT = Path(__file__).parent.parent
CONFIG = "[config]\nmethod = relative_frequency\npath_train = train.tsv\nlowercase = True\n"


@pytest.fixture(autouse=True)
def data(workspace):
    tiny.write(workspace / "train.tsv", tiny.sentences(6))


def train(cli, config, *flags):
    Path("my.conf").write_bytes(config.encode())
    return cli("train", "my.conf", *flags)


@pytest.mark.parametrize("flag", ["--lowercase=False", "--nolowercase", "--lowercase=false"])
def test_a_flag_beats_the_file_which_beats_the_default(cli, flag):
    printed = train(cli, CONFIG + "clip = 5\n", flag).out.splitlines()
    assert {"lowercase: False", "clip: 5.0", "replace_digits: True"} <= set(printed)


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
        ("model_selector = dev_sent_f", ":high or :low"),
        ("path_test = train.tsv:absent.tsv", "there is no file absent.tsv"),
        ("preload_vectors = absent.txt", "there is no file absent.txt"),
        ("save = train.tsv", "holds something besides a model"),
        ("lowercase = False", "'lowercase' in section 'config' already exists"),
    ],
)
def test_a_mistake_is_reported_before_any_run_starts(cli, line, message):
    outcome = train(cli, CONFIG + line)
    assert outcome.status == 1
    assert message in outcome.err
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("method", "selector", "rate"),
    [("attention", "dev_sent_f:high", 1), ("crf", "auto", 0.2), ("pretrained", "auto", 0.001)],
)
def test_the_papers_config_serves_each_method_with_its_own_rate(method, selector, rate):
    settings = Settings.of(**read_config(ROOT / "configs/conll10.conf") | {"method": method})
    assert (settings.model_selector, settings.learningrate) == (selector, rate)


def test_the_rate_that_is_printed_and_recorded_is_the_one_used(cli):
    flags = ["--method=crf", "--epochs=1", "--adagrad_rate=0.3", "--output_dir=run"]
    printed = train(cli, CONFIG + "learningrate = 1\n", *flags).out.splitlines()
    assert {"learningrate: 0.3", "current_learningrate: 0.3"} <= set(printed)
    assert read_config("run/settings.conf")["learningrate"] == 0.3


def test_a_method_without_an_lstm_leaves_onednn_to_the_next(monkeypatch):
    monkeypatch.delenv("TF_ENABLE_ONEDNN_OPTS")
    code = "import mltagger, os; mltagger.train(path_train='train.tsv', method='hmm');"
    code += "print(os.environ.get('TF_ENABLE_ONEDNN_OPTS'))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed.splitlines()[-1] == "None"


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
    settings = Settings.of(**read_config(path))
    Path("settings.conf").write_text(format_config(settings), encoding="utf-8")
    assert Settings.of(**read_config("settings.conf")) == settings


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
