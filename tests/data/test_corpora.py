"""The converters, on tiny files in the official formats, and downloads from a loopback server."""

import hashlib
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from mltagger.corpora import conll10
from mltagger.system import download

SPLITS = ("train", "dev", "test")


def write(files, folder="official/nested"):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        Path(folder, name).write_text(content, encoding="utf-8")


def prepared(split):
    return Path(f"out/{split}.tsv").read_text(encoding="utf-8")


def xml(sentences):
    body = "".join(f'<sentence id="S1">{sentence}</sentence>\n' for sentence in sentences)
    return f'\ufeff<?xml version="1.0"?><!DOCTYPE A SYSTEM "absent.dtd"><A><B>{body}</B></A>'


HEDGED = (
    "It <xcope><cue>may</cue> bind <xcope><cue>either</cue> A &amp; B "
    "<cue>or</cue> IL-2</xcope></xcope>."
)
CONLL10 = dict(
    zip(
        conll10.SHA256,
        [xml(f"Abstract {n}" for n in range(15)), xml(["Article"] * 5), xml([HEDGED, " "])],
        strict=True,
    )
)


def test_conll10_labels_the_tokens_inside_cues(cli):
    write(CONLL10)
    outcome = cli("prepare", "conll10", "out", "--corpus_source=official")
    assert "train_sentences: 18\ndev_sentences: 2\ntest_sentences: 1\n" in outcome.out
    assert prepared("test") == (
        "It\tO\nmay\tC\nbind\tO\neither\tC\nA\tO\n&\tO\nB\tO\nor\tC\nIL-2\tO\n.\tO\n\n"
    )


def test_a_cut_xml_file_is_named(cli):
    write(CONLL10 | {"task2_eval_rev.xml": xml([HEDGED])[:-9]})
    outcome = cli("prepare", "conll10", "out", "--corpus_source=official")
    assert "task2_eval_rev.xml is not whole XML" in outcome.err


def test_fce_keeps_bare_quotes_and_names_its_negative_label(cli):
    content = '"\tc\nHe\tc\ngo\ti\n\n"Why\tc\n\n'
    write({f"fce-public.{split}.original.tsv": content for split in SPLITS})
    assert "default_label: c" in cli("prepare", "fce", "out", "--corpus_source=official").out
    assert prepared("dev") == content


PHRASES = (
    "1\t9\t0\t0\tpositive\tLovely\\u002c  but so cold &amp; wet\n"
    "1\t9\t3\t4\tnegative\tLovely\\u002c  but so cold &amp; wet\n"
)
TWEETS = (
    '1\t9\t"positive"\tLovely\\u002c  but so cold &amp; wet\n'
    '2\t9\tobjective-OR-neutral\tIt\\u2019s \\"#noon\\"\n'
    "3\t9\tpositive\tTwo minds\n3\t9\tnegative\tTwo minds\n"
)
SEMEVAL = {
    **dict.fromkeys(["twitter-train-cleansed-A.txt", "twitter-dev-gold-A.tsv"], PHRASES),
    **dict.fromkeys(["twitter-train-B.txt", "twitter-dev-gold-B.tsv"], TWEETS),
    "twitter-test-gold-A.tsv": PHRASES,
    "twitter-test-gold-B.tsv": TWEETS,
}


@pytest.mark.parametrize(
    ("corpus", "positive", "labels"),
    [("semeval13_neg", False, "O O O NEG NEG O O"), ("semeval13_pos", True, "POS POS O O O O O")],
)
def test_semeval_takes_sentence_labels_apart_from_phrases(cli, read, corpus, positive, labels):
    write(SEMEVAL)
    cli("prepare", corpus, "out", "--corpus_source=official")
    first, second = read("again.tsv", prepared("test"))
    assert first.tokens == ["Lovely", ",", "but", "so", "cold", "&", "wet"]
    assert (first.labels, first.tags) == ((f"{positive:d}",), labels.split())
    assert (second.labels, second.tokens) == (("0",), ["It", "’s", '"', "#noon", '"'])


def test_an_empty_semeval_file_is_named(cli):
    write(SEMEVAL | {"twitter-test-gold-A.tsv": ""})
    outcome = cli("prepare", "semeval13_pos", "out", "--corpus_source=official")
    assert "twitter-test-gold-A.tsv has no positive rows" in outcome.err


def test_a_bad_semeval_row_is_named(cli):
    write(SEMEVAL | {"twitter-dev-gold-B.tsv": TWEETS + "4\t9\tpositive\n"})
    outcome = cli("prepare", "semeval13_pos", "out", "--corpus_source=official")
    assert "twitter-dev-gold-B.tsv, line 5 is not a SemEval row" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "missing"),
    [
        (["fce"], "fce-public.train.original.tsv"),
        (["semeval13_neg"], "twitter-train-B.txt"),
        (["conll10", "--corpus_source=."], "task2_eval_rev.xml"),
    ],
)
def test_missing_files_are_named_with_the_flag_that_takes_them(cli, arguments, missing):
    outcome = cli("prepare", arguments[0], "out", *arguments[1:])
    assert outcome.status == 1
    assert missing in outcome.err and "--corpus_source" in outcome.err


def test_the_sample_has_cues_and_shares_no_sentence_between_splits(cli, read):
    cli("prepare", "sample", "out")
    splits = [read("again.tsv", prepared(split)) for split in SPLITS]
    texts = [sentence.text.identity() for split in splits for sentence in split]
    assert len(set(texts)) == len(texts) > 500
    for split in splits:
        assert 0.3 < sum("C" in sentence.tags for sentence in split) / len(split) < 0.7


class Handler(SimpleHTTPRequestHandler):
    cut_short = False

    def copyfile(self, source, target):
        target.write(source.read(10 if self.cut_short else -1))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def point_at(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    sums = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in CONLL10.items()}
    monkeypatch.setattr(conll10, "SHA256", sums)
    return lambda port: monkeypatch.setattr(conll10, "BASE_URL", f"http://127.0.0.1:{port}/")


@pytest.fixture
def served(point_at):
    """The folder that the corpus is downloaded from."""
    write(CONLL10, "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory="served")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        point_at(server.server_port)
        yield Path("served")
        server.shutdown()


def test_a_corpus_is_downloaded_once(cli, served):
    first = cli("prepare", "conll10", "out")
    assert first.err.count("Downloading") == 3
    served.rename("gone")
    second = cli("prepare", "conll10", "out")
    assert (second.status, second.out, second.err) == (0, first.out, "")


@pytest.mark.parametrize(
    ("fault", "cause"), [("changed", "checksum"), ("missing", "404"), ("cut", "Could not")]
)
def test_a_failed_download_gives_a_cure_and_poisons_no_cache(
    cli, served, monkeypatch, fault, cause
):
    file = served / next(iter(CONLL10))
    if fault == "changed":
        file.write_text(xml(["Another"]), encoding="utf-8")
    elif fault == "missing":
        file.unlink()
    monkeypatch.setattr(Handler, "cut_short", fault == "cut")
    outcome = cli("prepare", "conll10", "out")
    assert outcome.status == 1
    assert all(part in outcome.err for part in (cause, *CONLL10, "--corpus_source"))
    write(CONLL10, "served")
    Handler.cut_short = False
    assert cli("prepare", "conll10", "out").status == 0


@pytest.mark.parametrize(("listens", "cause"), [(False, "ConnectionError"), (True, "Timeout")])
def test_a_server_that_does_not_answer_is_given_up(cli, point_at, monkeypatch, listens, cause):
    monkeypatch.setattr(download, "_TIMEOUT_SECONDS", (5, 0.1))
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        point_at(silent.getsockname()[1])
        outcome = cli("prepare", "conll10", "out")
    assert outcome.status == 1
    assert cause in outcome.err and "--corpus_source" in outcome.err


def test_prepare_replaces_no_file_that_holds_something_else(cli):
    assert [cli("prepare", "sample", "out").status for _ in range(2)] == [0, 0]
    Path("out/train.tsv").unlink()
    Path("out/test.tsv").write_text("mine")
    assert "test.tsv holds something else" in cli("prepare", "sample", "out").err
    assert Path("out/test.tsv").read_text() == "mine"
    assert not Path("out/train.tsv").exists()
