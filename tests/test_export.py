import json
import random
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
import tiny

import mltagger
from mltagger.layers.strings.composer import all_characters

METHODS = ["attention", "backprop", "supervised", "bilstm_crf", "pretrained", "student"]
TEXTS = [
    "The café doesn't bind IL-2 (n=42), perhaps. ΩΜΈΓΑΣ İZ ٤٢",
    unicodedata.normalize("NFD", "  café Ωμέγας 한국\tmay\n"),
    "#tag @name https://example.org/a?b=1, 👩‍🔬🇳🇴 :-) 中文\x01\x00a\ufeffb",
    "Good.<br />Bad<BR>may</br><b>",
    "",
    " \u00a0",
    "x",
]
_draw = random.Random(0)
_POOLS = [all_characters(), *[list("".join(TEXTS))] * 4]
RANDOM = ["".join(_draw.choice(_draw.choice(_POOLS)) for _ in range(40)) for _ in range(200)]
TOKENS = [["The", "cafe\u0301", "may", "New York"], [], ["."]]
REQUESTS = {
    "texts": ("serving_default", TEXTS + RANDOM),
    "tokens": ("tokens", ["\t".join(tokens) for tokens in TOKENS]),
    "no records": ("serving_default", []),
    "only empty": ("serving_default", [""]),
    "not utf-8": ("serving_default", [b"caf\xe9 may \xff\xfe"]),
    "many characters": ("serving_default", ["a" * 2_000_001]),
    "many cells": ("serving_default", ["a " * 2_000] + ["a"] * 60),
    "long": ("serving_default", ["may bind " * 3_000]),
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Each method's tagger, and what its export answered in a process of its own."""
    folder = tmp_path_factory.mktemp("export")
    flags = tiny.sentences(24)
    spans = [(tokens, [x.replace("C", "B-CUE") for x in labels]) for tokens, labels in flags]
    taggers = {}
    for method, data in ("attention", flags), ("supervised", flags), ("bilstm_crf", spans):
        more = {"allowed_word_length": 5} if method == "attention" else {"char_embedding_size": 0}
        taggers[method] = tiny.fit(method, data, folder, method, epochs=1, **more)
    moods = tiny.fit("pretrained", tiny.moods(60), folder, "teacher", head_rate=0.03)
    taggers |= {"pretrained": moods, "student": tiny.fit("student", flags, folder, "student")}
    taggers["backprop"] = mltagger.load(folder / "attention", method="backprop", threshold=0.3)
    versions = [taggers[method].export(folder / "versions") for method in METHODS]
    requests = [
        (signature, [(r if isinstance(r, bytes) else r.encode()).hex() for r in records])
        for signature, records in REQUESTS.values()
    ]
    command = [sys.executable, Path(__file__).with_name("served.py"), *versions]
    process = subprocess.run(command, input=json.dumps(requests), text=True, capture_output=True)
    assert process.returncode == 0, process.stderr[-3000:]
    results = dict(zip(METHODS, json.loads(process.stdout), strict=True))
    for method, version in zip(METHODS, versions, strict=True):
        answers = dict(zip(REQUESTS, results[method]["answers"], strict=True))
        results[method] |= answers | {"tagger": taggers[method], "version": version}
    return results


def assert_same(answer, tagged):
    longest = max(len(result.tokens) for result in tagged)
    assert answer["lengths"] == [len(result.tokens) for result in tagged]
    for row, result in enumerate(tagged):
        padding = longest - len(result.tokens)
        assert answer["tokens"][row] == result.tokens + [""] * padding
        assert answer["labels"][row] == result.labels + [""] * padding
        np.testing.assert_allclose(answer["scores"][row], result.scores + [0] * padding, atol=1e-4)
        if result.offsets is not None:
            offsets = list(zip(answer["starts"][row], answer["ends"][row], strict=True))
            assert offsets == result.offsets + [(0, 0)] * padding
        if "score" in answer or result.score is not None:
            assert answer["score"][row] == pytest.approx(result.score or 0, abs=1e-4)
            assert list(filter(None, answer["text_labels"][row])) == result.text_labels
            by_label = dict(
                zip(answer["label_names"][row], answer["label_scores"][row], strict=True)
            )
            assert not result.tokens or by_label == pytest.approx(result.label_scores, abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_the_graph_answers_as_python_does(served, method):
    model = served[method]
    assert_same(model["texts"], model["tagger"].tag(TEXTS + RANDOM))
    assert_same(model["tokens"], model["tagger"].tag(TOKENS))
    assert_same(model["long"], model["tagger"].tag(REQUESTS["long"][1]))
    assert ("score" in model["texts"]) == (method not in ("supervised", "bilstm_crf"))


@pytest.mark.parametrize("method", METHODS)
def test_odd_requests_get_a_result_or_a_clear_error(served, method):
    model = served[method]
    assert model["no records"]["lengths"] == []
    assert_same(model["only empty"], model["tagger"].tag([""]))
    assert_same(model["not utf-8"], model["tagger"].tag(["caf\ufffd may \ufffd\ufffd"]))
    assert "too large: its characters" in model["many characters"]["error"]
    assert "too large: its records times" in model["many cells"]["error"]


@pytest.mark.parametrize("method", METHODS)
def test_it_warms_up_and_holds_only_stock_cpu_kernels(served, method):
    model = served[method]
    assert [len(answer["lengths"]) for answer in model["warm_up"]] == [2, 2]
    assert "MatMul" in model["ops"]
    assert not [op for op in model["ops"] if re.search("Cudnn|PyFunc|Xla|Mkl|^_", op)]
    assert not model["xla"]


def test_versions_count_up_and_a_failed_export_leaves_nothing(served, monkeypatch):
    folder = served["attention"]["version"].parent
    assert [served[method]["version"].name for method in METHODS] == list("123456")

    def full_disk(model, path, *rest):
        assert not Path(path).name.isdecimal()
        Path(path).mkdir()
        raise OSError("No space left on device")

    monkeypatch.setattr(tf.saved_model, "save", full_disk)
    with pytest.raises(OSError, match="No space"):
        served["attention"]["tagger"].export(folder)
    assert sorted(path.name for path in folder.iterdir()) == list("123456")


def test_other_methods_say_that_they_do_not_export(cli):
    mltagger.train(tiny.sentences(8), method="relative_frequency", output_dir="run")
    outcome = cli("export", "run", "versions")
    assert outcome.status == 1
    assert "cannot be exported" in outcome.err


def test_tensorflows_own_c_loader_opens_and_runs_an_export(served):
    model = served["attention"]
    command = [sys.executable, Path(__file__).with_name("c_loader.py"), model["version"]]
    request = json.dumps(model["names"] | {"text": TEXTS[0]})
    process = subprocess.run(command, input=request, text=True, capture_output=True)
    assert process.returncode == 0, process.stderr[-3000:]
    expected = model["tagger"].tag(TEXTS[0])[0].scores
    assert json.loads(process.stdout) == pytest.approx(expected, abs=1e-5)
