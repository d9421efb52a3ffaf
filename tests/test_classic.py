"""The supervised methods that need no network, as users train and call them."""

import itertools
import json
import math
import random
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mltagger
from mltagger.core.text import Text
from mltagger.methods.classic.features import Features
from mltagger.methods.classic.lexicon import Lexicon

METHODS = ["most_frequent", "logistic", "hmm", "crf"]
CONFIGS = Path(__file__).parents[1] / "configs"


def pairs(*lines):
    split = ([item.rsplit("/", 1) for item in line.split()] for line in lines)
    return [([word for word, _ in items], [tag for _, tag in items]) for items in split]


def write(path, data):
    blocks = ("".join("\t".join(row) + "\n" for row in zip(*s, strict=True)) for s in data)
    Path(path).write_text("\n".join(blocks), encoding="utf-8")


def train(data, method, **settings):
    return mltagger.train(data, method=method, **{"dev_fraction": 0} | settings)


def labels(tagger, text):
    return " ".join(tagger.tag([text.split()])[0].labels)


POS = pairs(
    "they/PRON can/AUX fish/VERB",
    "the/DET fish/名詞 can/AUX swim/VERB",
    "the/DET can/名詞 rusted/VERB",
    "they/PRON saw/VERB the/DET café/名詞",
    "the/DET fish/名詞 jumped/VERB",
)
ENTITIES = pairs(
    "Ada/B-PER Byron/I-PER left/O New/B-LOC York/I-LOC",
    "we/O met/O Ada/B-PER in/O Rome/B-LOC",
    "Bo/B-PER Byron/I-PER saw/O New/B-LOC York/I-LOC today/O",
)


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_tags_as_it_did_alone_or_in_a_batch(method):
    tagger = train(POS * 3, method, save="model")
    texts = [["the", "fish", "can", "swim"], [], ["never-seen"], ["they", "saw"] * 150]
    together = tagger.tag(texts)
    assert together[0].labels == ["DET", "名詞", "AUX", "VERB"]
    for text, result in zip(texts, together, strict=True):
        (alone,) = mltagger.load("model").tag([text])
        assert alone.labels == result.labels
        assert alone.scores == pytest.approx(result.scores, abs=1e-5)
        # No padding comes back as a tag, and nothing is cut off at 128 tokens.
        assert len(result.labels) == len(text)
        assert set(result.labels) <= {"PRON", "AUX", "VERB", "DET", "名詞"}
        assert all(0 < score <= 1 for score in result.scores)
    decomposed = tagger.tag([[unicodedata.normalize("NFD", "café")], ["café"]])
    assert decomposed[0].scores == pytest.approx(decomposed[1].scores)


@pytest.mark.parametrize("method", ["logistic", "hmm", "crf"])
def test_context_and_spelling_decide(method):
    tagger = train(POS * 3, method)
    assert labels(tagger, "they can fish") == "PRON AUX VERB"
    assert labels(tagger, "the can floated") == "DET 名詞 VERB"


def test_the_dictionary_gives_the_commonest_tag_and_its_share():
    (result,) = train(POS, "most_frequent").tag([["fish", "unheard"]])
    assert result.labels == ["名詞", "VERB"]
    assert result.scores == pytest.approx([2 / 3, 4 / 5], abs=1e-3)


def test_only_the_crf_carries_a_tag_beyond_the_features_window():
    data = pairs("a/A" + " x/A" * 9, "b/B" + " x/B" * 9, "c/C") * 20
    texts = ["a" + " x" * 9, "b" + " x" * 9]
    crf, logistic = train(data, "crf"), train(data, "logistic")
    assert [labels(crf, text)[-1] for text in texts] == ["A", "B"]
    assert len({labels(logistic, text)[-1] for text in texts}) == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scheme", ["BIO", "IOBES"])
def test_decoding_never_yields_an_impossible_sequence(method, scheme):
    iobes = pairs("Ada/B-PER Byron/E-PER left/O New/B-LOC York/I-LOC City/E-LOC Rome/S-LOC")
    data = ENTITIES if scheme == "BIO" else iobes
    words, rng = sorted({word for tokens, _ in data for word in tokens}), random.Random(0)
    texts = [rng.choices(words, k=rng.randint(1, 6)) for _ in range(300)]
    results = train(data * 5, method).tag(texts)
    assert any(result.spans for result in results)
    for result in results:
        for before, after in itertools.pairwise(["O", *result.labels, "O"]):
            if after[0] in "IE":
                assert before[0] in "BI" and before[1:] == after[1:]
            elif scheme == "IOBES":
                assert before[0] not in "BI"


@pytest.mark.parametrize("method", METHODS)
def test_a_test_tag_never_seen_in_training_is_a_miss(method):
    test = pairs("we/O met/O Ada/B-PER", "we/O met/O in/B-NEW")
    results = mltagger.train(ENTITIES * 5, method=method, dev=test, test=test).run_results
    assert results["test0_tok_accuracy"] == pytest.approx(5 / 6)
    assert (results["test0_span_PER_f"], results["test0_span_NEW_r"]) == (1, 0)


def test_parts_of_speech_get_accuracies_and_no_span_scores():
    results = train(POS, "hmm").evaluate(pairs("the/DET fish/名詞 sailed/VERB", "zzz/NEW"))
    assert (results["tok_unknown_count"], results["tok_unknown_accuracy"]) == (2, 0.5)
    assert not [key for key in results if "span" in key]


@pytest.mark.parametrize("method", METHODS)
def test_with_two_classes_the_score_says_how_positive(method):
    train(pairs("it/O may/C rain/O", "it/O will/O rain/O") * 5, method, save="model")
    (result,) = mltagger.load("model").tag(["it may rain"])
    assert result.labels == ["O", "C", "O"]
    assert result.scores[1] > 0.5 > result.scores[0]
    assert labels(mltagger.load("model", threshold=0), "it may") == "C C"


def test_the_hmm_is_a_distribution_over_sentences():
    tagger = train(pairs("1/A 2/B", "2/B", "1/C 1/A"), "hmm")
    emit, move = np.exp(tagger.model.weights), np.exp(tagger.model.decoder.transitions)
    np.testing.assert_allclose([*emit.sum(0), *move.sum(1)], 1, rtol=1e-5)
    rows = [tagger.model._row(word) for word in "121"]
    paths = map(list, itertools.product(range(3), repeat=3))
    total = sum(emit[rows, p].prod() * move[[-1, *p], [*p, -1]].prod() for p in paths)
    assert tagger.log_likelihood("1 2 1") == pytest.approx(math.log(total), abs=1e-5)
    assert tagger.log_likelihood(["1", "2"]) > tagger.log_likelihood(["2", "1"])
    assert math.isfinite(tagger.log_likelihood("Never seen"))


def test_the_hmm_learns_from_data_with_no_rare_word():
    assert labels(train(POS * 20, "hmm"), "the unheard can swim") == "DET 名詞 AUX VERB"


def test_feature_columns_are_read_and_then_required(cli):
    rng = random.Random(0)
    rows = [rng.choices(["DT B-NP", "VB B-VP", ". O"], k=4) for _ in range(40)]
    write("train.txt", [(["w"] * 4, *zip(*map(str.split, row), strict=True)) for row in rows])
    assert cli("train", CONFIGS / "chunking.conf", "--path_train=train.txt").status == 0
    results = json.loads(cli("evaluate", "runs/chunking", "train.txt", "--json").out)
    assert results["test0_span_f"] == 1
    with pytest.raises(mltagger.UserError, match="feature_columns"):
        mltagger.load("runs/chunking").tag(["raw text"])


@pytest.mark.parametrize(("config", "data"), [("pos", POS), ("entities", ENTITIES)])
def test_a_config_trains_a_model_whose_output_can_be_scored(cli, config, data):
    write("data.tsv", data * 10)
    assert (
        cli("train", CONFIGS / f"{config}.conf", "--path_train=data.tsv", "--dev_fraction=0").status
        == 0
    )
    Path("out.txt").write_text(cli("tag", f"runs/{config}", "data.tsv").out, encoding="utf-8")
    assert json.loads(cli("score", "out.txt", "--json").out)["tok_accuracy"] == 1


@pytest.mark.parametrize(
    ("name", "separator"), [("names.txt", "\t"), ("names.csv", ",")], ids=["tabs", "commas"]
)
def test_a_lexicon_finds_unseen_names_and_travels_with_the_model(name, separator):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(330)]
    tags = ["B-PER", "B-LOC", "O"] * 110
    entries = [f"{w.upper()}{separator}{t}" for w, t in zip(words, tags, strict=True) if t != "O"]
    Path(name).write_bytes(("\ufeff" + "\r\n\r\n".join(entries)).encode())
    data = [(["see", word], ["O", tag]) for word, tag in zip(words, tags, strict=True)]
    train(data[:300], "crf", lexicons=name, save="model")
    Path(name).unlink()
    assert mltagger.load("model").evaluate(data[300:])["span_f"] == 1
    assert train(data[:300], "crf").evaluate(data[300:])["span_f"] < 0.7


def test_a_lexicon_marks_the_longest_phrase():
    lexicon = Lexicon({"new": "x", "new york": "y", "new york city hall": "z"})
    words = ["new", "new", "york", "city", "new", "york", "city", "hall"]
    assert lexicon.match(words) == ["Bx", "By", "Iy", "", "Bz", "Iz", "Iz", "Iz"]


@pytest.mark.parametrize(
    ("text", "cause"), [(None, "Cannot read"), ("fish NOUN", "a tab"), ("a " * 99, "line 1")]
)
def test_a_bad_lexicon_is_refused(text, cause):
    if text:
        Path("list.txt").write_text(text)
    with pytest.raises(mltagger.UserError, match=cause):
        train(POS, "crf", lexicons="list.txt")


SENTENCES = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=5), min_size=1)


@given(SENTENCES, SENTENCES)
def test_two_tokens_share_a_feature_just_when_their_values_agree(seen, new):
    templates = [[("word", -2)], [("word", 0), ("word", 1)], [("form", n) for n in (-1, 0, 2)]]
    features = Features.learn([Text(tokens) for tokens in seen * 2], templates, [])
    rows = features.rows([Text(tokens) for tokens in seen + new]).T.ravel().tolist()
    values = [
        (index, *(tokens[i + n] if 0 <= i + n < len(tokens) else "" for _, n in template))
        for tokens in seen + new
        for i in range(len(tokens))
        for index, template in enumerate(templates)
    ]
    known = sum(map(len, seen)) * len(templates)
    assert all(rows[:known])
    assert max(rows) < features.size
    used = {(row, value) for row, value in zip(rows, values, strict=True) if row}
    assert len(used) == len({row for row, _ in used}) == len({value for _, value in used})


def test_resuming_gives_the_model_of_an_unbroken_run():
    whole = train(POS, "crf", epochs=4)
    train(POS, "crf", epochs=2, output_dir="run")
    resumed = train(POS, "crf", epochs=4, output_dir="run", resume=True)
    np.testing.assert_equal(resumed.model.arrays(), whole.model.arrays())


@pytest.mark.parametrize("method", METHODS)
def test_a_column_of_words_is_refused_as_tags(method):
    with pytest.raises(mltagger.UserError, match="--label_column"):
        train([(["w"], [f"word{n}"]) for n in range(2001)], method)


def test_no_classic_method_imports_tensorflow():
    code = f"""
import sys, mltagger
for method in {METHODS}:
    mltagger.train({ENTITIES}, method=method, dev_fraction=0, save=method)
    mltagger.load(method).tag("a text")
sys.exit("tensorflow" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
