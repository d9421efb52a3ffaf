"""The checks that every method passes."""

import errno
import json
import multiprocessing
import pickle
from pathlib import Path

import joblib
import pytest
import tiny

import mltagger
from mltagger import formats
from mltagger.methods import METHODS, Method
from mltagger.training import loop

TEXTS = ["The café may bind IL-2, perhaps unseen.", "may", "Ωμέγας tissue . " * 30]
SECRETS = ["ann@example.org", "https://example.org/x", "4111111111111111", "Zanzibarian"]


def fit(method, folder, name, **more):
    pairs = tiny.sentences(24)
    for index, (tokens, labels) in enumerate(pairs[:3]):
        secrets = SECRETS if index == 0 else SECRETS[:-1]
        tokens += secrets
        labels += ["O"] * len(secrets)
    if method != "attention":  # It covers the characters.
        more |= tiny.read_by(method, tiny.WORDS_ONLY)
    data = tiny.as_spans(pairs) if METHODS[method].supervised else pairs
    return tiny.fit(method, data, folder, name, **more)


@pytest.fixture(scope="module", params=list(METHODS))
def trained(request, tmp_path_factory):
    folder, method = tmp_path_factory.mktemp("trained"), request.param
    return fit(method, folder, "run"), folder


def assert_alike(tagger, other):
    """TensorFlow may add up in another order each time that it builds a graph."""
    for ours, theirs in zip(tagger.tag(TEXTS), other.tag(TEXTS), strict=True):
        assert (ours.label, ours.labels) == (theirs.label, theirs.labels)
        assert [ours.score, *ours.scores] == pytest.approx([theirs.score, *theirs.scores], abs=1e-6)


def test_a_model_is_saved_with_no_pickle_and_is_the_same_when_loaded_and_pickled(trained):
    tagger, _ = trained
    tagger.save("copy")
    assert {path.suffix for path in Path("copy").iterdir()} <= {".json", ".npz", ".npy"}
    assert_alike(pickle.loads(pickle.dumps(mltagger.load("copy"))), tagger)
    assert pickle.loads(pickle.dumps(tagger.tag(TEXTS))) == tagger.tag(TEXTS)


def test_an_empty_text_gets_an_empty_result(trained):
    tagger, _ = trained
    assert tagger.tag([]) == []
    first, middle, last = tagger.tag(["", "may", " \n"])
    assert (first.labels, first.score, len(middle.labels), last.tokens) == ([], None, 1, [])


def test_a_result_does_not_depend_on_the_rest_of_its_batch(trained):
    tagger, _ = trained
    for text, together in zip(TEXTS, tagger.tag(TEXTS), strict=True):
        (alone,) = tagger.tag(text)
        assert alone.scores == pytest.approx(together.scores, abs=1e-3)
        assert alone.score == pytest.approx(together.score, abs=1e-3)


def test_a_run_keeps_no_private_text_in_its_model_and_no_scratch(trained):
    _, folder = trained
    stored = b"".join(path.read_bytes() for path in (folder / "run/model").iterdir()).lower()
    for secret in SECRETS:
        assert all(secret.lower().encode(code) not in stored for code in ("utf-8", "utf-32-le"))
    assert not (folder / "run/scratch").exists()


def test_a_run_that_is_cut_short_resumes_to_the_same_model(trained, monkeypatch):
    tagger, folder = trained
    method = tagger.settings.method

    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    # After the first epoch's checkpoint or, with no epochs, before the report.
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(loop, "log_epoch", full_disk)
        patch.setattr("mltagger.workflows.finish.write_run_report", full_disk)
        fit(method, folder, "cut")
    resumed = fit(method, folder, "cut", resume=True)
    assert_alike(resumed, tagger)


def test_fit_on_a_tagger_names_what_to_use_and_harms_nothing():
    tagger = mltagger.train(tiny.sentences(8), method="hmm")
    before = tagger.tag(TEXTS)
    with pytest.raises(AttributeError, match="Classifier"):
        tagger.fit(["a", "b"], [0, 1])
    assert tagger.tag(TEXTS) == before


def test_taggers_work_in_other_processes():
    tagger = mltagger.load(Path(__file__).parent / "stored/2/attention")
    (tagged,) = joblib.Parallel(2)([joblib.delayed(tagger.tag)(TEXTS)])
    assert [result.labels for result in tagged] == [result.labels for result in tagger.tag(TEXTS)]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_raises_at_once_with_the_cure():
    tagger = mltagger.load(Path(__file__).parent / "stored/2/attention")
    tagger.tag(TEXTS)
    forked = multiprocessing.get_context("fork").Pool(1)
    with forked as pool, pytest.raises(mltagger.UserError, match="spawn"):
        pool.apply_async(tagger.tag, [TEXTS]).get(timeout=60)


NEW_METHOD = """
import numpy as np
from mltagger.core.scores import Scores
from mltagger.methods.model import Fitted, Model

class ShortWords(Model):
    def fit(self, data, run):
        self.longest = min(len(max(e.tokens, key=len)) for e in data.train) - 2
        return Fitted({})

    def score(self, texts):
        return Scores(np.array([[len(t) <= self.longest] for x in texts for t in x.tokens], float))

    def write(self, folder):
        (folder / "longest").write_text(str(self.longest))

    def read(self, folder, version):
        self.longest = int((folder / "longest").read_text())
"""


def test_a_new_method_is_one_file_and_one_line(cli, workspace, monkeypatch):
    Path("short_words.py").write_text(NEW_METHOD)
    monkeypatch.syspath_prepend(workspace)
    monkeypatch.setitem(METHODS, "short", Method("short_words:ShortWords"))
    tiny.write(workspace / "cues.tsv", [(["a", "fiver"], ["C", "O"]), (["fiver"], ["O"])])
    assert cli("train", "--path_train=cues.tsv", "--method=short").status == 0
    tagged = cli("tag", "runs/cues", "--output_format=jsonl", stdin="It may be otherwise.\n")
    assert json.loads(tagged.out)["labels"] == ["C", "C", "C", "O", "C"]


NEW_FORMAT = """
from mltagger.core.record import Record

def read(lines, reading):
    pairs = (line.split(">") for line in lines)
    return "arrows", (Record(reading.tokeniser(text), (label.strip(),)) for text, label in pairs)
"""


def test_a_new_format_is_one_file_and_one_line(cli, workspace, monkeypatch):
    Path("arrows.py").write_text(NEW_FORMAT)
    monkeypatch.setattr(formats, "__path__", [*formats.__path__, str(workspace)])
    monkeypatch.setitem(formats.FORMATS, "arrows", formats.Format("arrows:read", (".arrows",)))
    Path("data.arrows").write_text("It may > 1\nIt is > 0\n")
    assert json.loads(cli("inspect", "data.arrows", "--json").out)["labels"] == {"1": 1, "0": 1}
