import gzip
import struct
import sys
from pathlib import Path

import numpy as np
import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st

import mltagger
from mltagger.methods.lstm import vectors
from mltagger.methods.lstm.settings import ClassifierSettings
from mltagger.methods.lstm.vector_files import read_vectors

ROWS = {"The": [1, 2], "the": [9, 9], "no\u00a0break": [3, 4], "il-7": [5, 6], "elsewhere": [7, 8]}
TEXT = "".join(f"{word} {x} {y}\n" for word, (x, y) in ROWS.items()).encode()
BINARY = b"5 2\n" + b"".join(w.encode() + b" " + struct.pack("<2f", *v) for w, v in ROWS.items())


def load(name, content=None):
    if content is not None:
        Path(name).write_bytes(content)
    found = vectors.load_vectors(ClassifierSettings.of(preload_vectors=name, word_embedding_size=2))
    return {word: found.matrix[row].tolist() for word, row in found.rows.items()}


@pytest.mark.parametrize(
    ("name", "content"),
    {
        "glove.txt": TEXT,
        "windows.txt": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n") + b"\r\n",
        "tabs.txt": TEXT.replace(b" ", b"\t"),
        "gaps.txt": b"\n" + TEXT.replace(b"\n", b"\n\n").replace(b" ", b"  "),
        "word2vec.vec": b"5 2\n" + TEXT.replace(b"\n", b" \n"),
        "word2vec.bin": BINARY,
        "glove.txt.gz": gzip.compress(TEXT, mtime=0),
        "word2vec.bin.gz": gzip.compress(BINARY, mtime=0),
    }.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_format_gives_the_first_row_of_each_normalised_word(name, content):
    expected = {"the": [1, 2], "no\u00a0break": [3, 4], "il-0": [5, 6], "elsewhere": [7, 8]}
    assert load(name, content) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2 3\n", "size 3, but word_embedding_size is 2"),
        (b"a 1 2\nb 1\nc 1 2\n", r"line 2 \('b'\)"),
        (b"a 1 2\nb 1 x\n", r"line 2 \('b'\)"),
        (b"a 1 2\n\nb 1 2 3\n", r"line 3 \('b'\)"),
        (b"2 2\na 1\nb 1\n", r"line 2 \('a'\)"),
        (b"a 1 2\nb\nc 1 2\n", r"line 2 \('b'\)"),
        (b"a 1 2\nb 1 2e\nc 1 2\n", r"line 2 \('b'\)"),
        (BINARY, "end its name in .bin"),
        (b"3 2\na 1 2\n", "promises 3 words"),
        (b"", "neither a header nor a word"),
        (b"a 1 2\nb 1e99 2\n", "'b' holds NaN or infinity"),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_a_bad_file_is_named_with_its_fault(content, message):
    with pytest.raises(mltagger.UserError, match=f"bad.txt.*{message}"):
        load("bad.txt", content)


WORDS = st.text(st.characters(codec="utf-8", exclude_characters=" \t\n\r\v\f\ufeff"), min_size=1)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False, width=32)


@given(st.lists(st.tuples(WORDS, NUMBERS, NUMBERS), min_size=1), st.booleans())
def test_any_words_and_numbers_come_back_from_a_text_file(rows, header):
    lines = [f"{len(rows)} 2"] * header + [" ".join(map(str, row)) for row in rows]
    Path("v.txt").write_bytes("\n".join(lines).encode())
    words, matrix = read_vectors(Path("v.txt"), 2)
    assert [(word, *numbers) for word, numbers in zip(words, matrix.tolist(), strict=True)] == rows


def test_a_file_is_parsed_once_and_again_when_it_changes(caplog):
    caplog.set_level("INFO", "mltagger")
    assert load("v.txt", b"a 1 2\n") == load("v.txt") == {"a": [1, 2]}
    assert caplog.text.count("Parsing") == 1
    assert load("v.txt", b"a 3 4\n") == {"a": [3, 4]}


def test_extra_vectors_are_frozen_uncounted_and_saved(caplog):
    caplog.set_level("INFO", "mltagger")
    Path("v.txt").write_bytes(TEXT + b"later 1 1\n")
    sizes = tiny.WORDS_ONLY | {"word_embedding_size": 2}
    chosen = {"preload_vectors": "v.txt", "extra_vectors": 2, "epochs": 1, "save": "model"}
    trained = mltagger.train(tiny.sentences(12), **sizes, **chosen)
    assert f"n_words: {trained.model.vocabulary.learned}\n" in caplog.text
    Path("v.txt").unlink()
    tagger = mltagger.load("model")
    assert tagger.model.vocabulary.extra_words == ["no\u00a0break", "elsewhere"]
    extra = tagger.model.network.arrays()["encoder/words/extra_vectors"]
    np.testing.assert_array_equal(extra, [[3, 4], [7, 8]])
    known = tagger.tag("elsewhere")[0].score
    tagger.model.network.assign({"encoder/words/extra_vectors": -extra})
    assert tagger.tag("elsewhere")[0].score != known


def test_a_file_that_gensim_wrote_is_read_without_it():
    """gensim 4.4 wrote it, under Python 3.13, with `save_word2vec_format(binary=True)`."""
    found = load("v.bin", (Path(__file__).parent / "reference/word2vec.bin").read_bytes())
    assert found == {"the": [1, 2], "café": [-0.5, 0.25], "il-0": [5, 6]}


def test_a_word_may_hold_a_space():
    assert load("v.txt", b"a 1 2\nnew york 3 4\nroute 66 0.5 1.5\n") == {
        "a": [1, 2],
        "new york": [3, 4],
        "route 00": [0.5, 1.5],
    }


def test_a_fasttext_model_needs_gensim_and_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(mltagger.UserError, match="needs the extra `gensim`"):
        load("v.bin", struct.pack("<ii", 793712314, 12))
