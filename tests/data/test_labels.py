from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mltagger
from mltagger.core.text import Sentence
from mltagger.training.split import split_off_dev


def table(positive, negative, extra=""):
    rows = [f'good film {n},"{positive}"\nbad film {n},"{negative}"\n' for n in range(3)]
    return "text,label\n" + "".join(rows) + extra


def flagged_words():
    (result,) = mltagger.load("runs/data", threshold=0.9).tag([["x", "good", "x", "bad", "x"]])
    return [result.text_of(span) for span in result.spans]


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        ("1", "0"),
        ("1.0", "0.0"),
        ("1,0", "0,0"),
        ("+1", "-1"),
        ("TRUE", "false"),
        ("Yes ", " no"),
        ("pos", "NEG"),
        ("Positive", "Negative"),
        ("C", "O"),
    ],
)
def test_usual_labels_need_no_setting(train, positive, negative):
    outcome = train("data.csv", table(positive, negative))
    assert f"Positive: 3 records; labels {positive.strip()!r} (3)" in outcome.err
    assert flagged_words() == ["good"]


def test_spellings_of_one_label_are_one_label(train):
    assert "Positive: 5 records" in train("data.csv", table("yes", "no", "a,YES\nb,Yes\n")).err


@pytest.mark.parametrize(
    ("content", "listed"),
    [
        (table("spam", "ham"), "'spam', 'ham'"),
        (table("2", "1"), "'2', '1'"),
        (table("pos", "neg", "so so,neutral\n"), "'pos', 'neg', 'neutral'"),
        (table("1", "-1", "so so,0\n"), "'1', '-1', '0'"),
    ],
)
def test_other_labels_are_listed_and_asked_about(train, content, listed):
    outcome = train("data.csv", content)
    assert outcome.status == 1
    assert all(part in outcome.err for part in (listed, "--default_label", "--positive_label"))


@pytest.mark.parametrize(
    ("flag", "word"),
    [("--default_label=HAM", "good"), ("--positive_label=ham", "bad")],
)
def test_a_setting_says_which_side_to_find(train, flag, word):
    train("data.csv", table("spam", "ham"), flag)
    assert flagged_words() == [word]


@pytest.mark.parametrize("key", ["default_label", "positive_label"])
def test_a_named_label_must_be_in_the_data(train, key):
    outcome = train("data.csv", table("spam", "ham"), f"--{key}=eggs")
    assert f"No training label is {key} 'eggs'" in outcome.err


@pytest.mark.parametrize("labels", [("1", "1"), ("0", "0.0"), ("no", "0"), ("spam", "spam")])
def test_data_of_one_class_is_an_error(train, labels):
    outcome = train("data.csv", table(*labels))
    assert outcome.status == 1
    assert "Every training sentence has the same label" in outcome.err


@pytest.mark.parametrize(
    ("flags", "labels", "fits"),
    [
        ([], ("POS", "Neg"), True),
        ([], ("1", "0"), True),
        ([], ("spam", "ham"), False),
        ([], ("pos", "neutral"), False),
        (["--positive_label=neg"], ("1", "0"), False),
    ],
)
def test_evaluate_refuses_labels_that_the_mapping_does_not_fit(train, cli, flags, labels, fits):
    train("data.csv", table("pos", "neg"), *flags)
    Path("test.csv").write_text(table(*labels))
    outcome = cli("evaluate", "runs/data", "test.csv")
    assert outcome.status == (0 if fits else 1)
    assert ("which the model does not know" in outcome.err) != fits


def test_a_new_token_label_is_positive_beside_the_negative_one(train):
    train("data.tsv", "it\tO\nmay\tC\n\nit\tO\nis\tO\n")
    tagger = mltagger.load("runs/data", threshold=0.9)
    assert tagger.evaluate([(["it", "may", "."], ["O", "NEW", "O"])])["tok_0_r"] == 1
    with pytest.raises(mltagger.UserError, match="'i', 'k', which the model does not know"):
        tagger.evaluate([(["it", "may"], ["k", "i"])])


@given(
    words=st.lists(st.tuples(st.integers(0, 40), st.booleans()), min_size=1, max_size=80),
    seed=st.integers(0, 9),
)
def test_a_split_loses_nothing_and_keeps_copies_on_one_side(words, seed):
    sentences = [Sentence([f"{'W' if up else 'w'}{n}"], positive=n < 4) for n, up in words]
    train, dev = split_off_dev(sentences, 0.1, seed)
    assert sorted(map(id, train + dev)) == sorted(map(id, sentences))
    assert (train, dev) == split_off_dev(sentences, 0.1, seed)
    assert {s.tokens[0][1:] for s in train}.isdisjoint(s.tokens[0][1:] for s in dev)
    for side in (True, False):
        texts = len({n for n, _ in words if (n < 4) == side})
        assert any(s.positive == side for s in train) == (texts > 0)
        assert any(s.positive == side for s in dev) == (texts > 1)


def test_a_split_draws_the_same_share_of_each_class_by_its_seed():
    sentences = [Sentence([str(n)], positive=n < 20) for n in range(1000)]
    devs = [split_off_dev(sentences, 0.1, seed)[1] for seed in (1, 2)]
    assert [(len(dev), sum(s.positive for s in dev)) for dev in devs] == [(100, 2)] * 2
    assert devs[0] != devs[1]
