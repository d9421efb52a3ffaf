"""Our transformer against values that `transformers` computed, and checkpoints that are refused."""

import http.server
import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import httpx2
import huggingface_hub
import numpy as np
import pytest
import tensorflow as tf
import tiny
import tiny_encoder
from huggingface_hub import errors
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, processors

import mltagger
from mltagger.core.text import Text
from mltagger.encoders import choice, encoder
from mltagger.encoders.checkpoint import Checkpoint
from mltagger.encoders.windows import cover
from mltagger.layers import onednn
from mltagger.layers.transformer import Kernels

RECORDED = Path(__file__).parents[1] / "reference" / "encoders"
WORDS = ["may", "perhaps", "good", "bad", *["may", "good"] * 8]


def states(folder, layer):
    run = encoder.Encoder(Checkpoint.find(str(folder)), [[layer]], exact=True)
    return run.then(lambda features, lengths: (features, lengths))([["bad"], WORDS])[0][1:]


@pytest.mark.parametrize("stock", [False, True], ids=["quickest", "stock"])
@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "xlm-roberta", "mpnet"])
def test_hidden_states_are_those_of_transformers(family, stock, workspace, monkeypatch):
    if stock:
        monkeypatch.setattr(encoder, "quickest", lambda width, epsilon, exact: Kernels(epsilon))
    folder = tiny_encoder.write(workspace / "encoder")
    shutil.copytree(RECORDED / family, folder, dirs_exist_ok=True)
    expected = json.loads((folder / "states.json").read_text())
    np.testing.assert_allclose(states(folder, 2), expected, atol=1e-4)


def test_roberta_is_trained_and_run_with_a_second_mark_before_the_first_word(workspace):
    folder = tiny_encoder.write(workspace / "encoder")
    shutil.copytree(RECORDED / "roberta", folder, dirs_exist_ok=True)
    # With `may` as the opening mark, a text can spell the second one out.
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    marks = [{"ids": [4]}, {"seq": "A"}, {"ids": [3]}]
    tokenizer.post_processor = processors.TemplateProcessing(marks)
    tokenizer.save(str(folder / "tokenizer.json"))
    mltagger.train(tiny.sentences(8), encoder="encoder", head_epochs=1, output_dir="run")
    model = mltagger.load("run").model
    plain = encoder.Encoder(model.checkpoint, model.groups).then(lambda *both: both)
    expected = model.head(plain([["may", "good", "bad"]])[0][1:], [2])[0]
    np.testing.assert_allclose(model.score([Text(["good", "bad"])]).words, expected, atol=1e-5)


@pytest.mark.skipif(not onednn.is_available(), reason="TensorFlow has no oneDNN here")
@pytest.mark.parametrize("kernels", [onednn.Bytes, onednn.PairedBytes])
def test_bytes_give_nearly_the_features_of_floats(kernels, workspace, monkeypatch):
    monkeypatch.setattr(tiny_encoder, "WIDTH", 64)
    folder = tiny_encoder.write(workspace / "encoder")
    exact = states(folder, 3)
    monkeypatch.setattr(encoder, "quickest", lambda width, epsilon, _: kernels(width, epsilon))
    assert 0 < np.abs(states(folder, 3) - exact).mean() < 0.03 * exact.std()


@pytest.mark.skipif(not onednn.is_available(), reason="TensorFlow has no oneDNN here")
def test_the_largest_bytes_do_not_overflow():
    multiply = onednn.PairedBytes(64, 1e-5).after_attention(np.ones((16, 64)), np.zeros(16))
    sums = tf.function(multiply, autograph=False)(tf.ones((8, 64)))
    np.testing.assert_allclose(sums, 64, rtol=0.01)


@pytest.mark.parametrize(
    "change",
    [{"model_type": "gpt2"}, {"hidden_act": "mish"}, {"position_embedding_type": "relative_key"}],
)
def test_what_is_not_implemented_is_refused_by_name(workspace, change):
    config = tiny_encoder.write(workspace / "encoder") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    ((key, value),) = change.items()
    with pytest.raises(mltagger.UserError, match=f"{key}='{value}'"):
        mltagger.train(tiny.sentences(8), encoder="encoder")


@given(st.lists(st.integers(0, 200), min_size=1, max_size=3), st.integers(8, 64))
def test_windows_keep_each_piece_once_with_context(lengths, size):
    bounds = np.cumsum([0, *lengths], dtype=np.int32)
    windows = cover(tf.constant(bounds[:-1]), tf.constant(bounds[1:]), size)
    cuts = list(zip(*(field.numpy() for field in windows), strict=True))
    assert [i for _, _, start, stop in cuts for i in range(start, stop)] == list(range(bounds[-1]))
    for start, stop, keep_start, keep_stop in cuts:
        first, last = bounds[bounds <= keep_start][-1], bounds[bounds >= keep_stop][0]
        assert first <= start <= max(first, keep_start - size // 8)
        assert min(last, keep_stop + size // 8) <= stop <= min(last, start + size)


def refusal(kind):
    return kind("No", response=httpx2.Response(403, request=httpx2.Request("GET", "http://mock")))


@pytest.mark.parametrize(
    ("file", "error", "cure"),
    [
        ("tokenizer.json", errors.LocalEntryNotFoundError("Offline"), "--method=attention"),
        ("config.json", refusal(errors.GatedRepoError), "hf auth login"),
        ("model.safetensors", refusal(errors.RemoteEntryNotFoundError), "save_pretrained"),
    ],
    ids=["offline", "gated", "no safetensors"],
)
def test_a_download_that_fails_gets_its_cure(workspace, monkeypatch, file, error, cure):
    folder = tiny_encoder.write(workspace / "hub")

    def download(name, wanted, revision=None, dry_run=False):
        if wanted == file:
            raise error
        plan = type("Plan", (), {"file_size": 1, "will_download": True})
        return plan if dry_run else folder / wanted

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    named = {} if file == "tokenizer.json" else {"encoder": "some/encoder"}
    with pytest.raises(mltagger.UserError, match=cure):
        mltagger.train(tiny.sentences(8), **named)


def test_a_timeout_that_means_never_still_reaches_the_hub(workspace, monkeypatch):
    class EmptyHub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

        do_GET = do_HEAD

    with http.server.HTTPServer(("127.0.0.1", 0), EmptyHub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1500000000")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        command = ["-m", "mltagger", "train", "--corpus=sample", "--encoder=some/encoder"]
        done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
        server.shutdown()
    assert "no public model on Hugging Face" in done.stderr


@pytest.mark.parametrize(
    ("words", "categories", "chosen"),
    [
        ("Good , perhaps bad tissue may 12", False, choice.ENGLISH),
        ("Good , perhaps bad tissue may 12", True, choice.ENGLISH_CATEGORIES),
        ("Vielleicht ist es may", False, choice.MULTILINGUAL),
        ("Может быть good", True, choice.MULTILINGUAL_CATEGORIES),
    ],
)
def test_the_words_and_labels_choose_the_encoder(workspace, monkeypatch, words, categories, chosen):
    tokenizer = tiny_encoder.write(workspace / "english") / "tokenizer.json"
    monkeypatch.setattr(choice, "tokenizer_of", lambda name: tokenizer)
    assert choice.choose_encoder([words.split()], categories)[0] == chosen
