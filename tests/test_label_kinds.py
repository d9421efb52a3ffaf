from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mltagger
from mltagger.core.example import Example
from mltagger.core.label_kinds import LabelSettings, text_labels
from mltagger.core.record import Record
from mltagger.core.text import Text
from mltagger.training.split import draw_folds, split_off_dev


@pytest.fixture
def train(cli):
    def run(name, content, *flags):
        Path(name).write_text(content)
        given = f"--path_train={name}", "--method=relative_frequency", "--dev_fraction=0"
        return cli("train", *given, *flags)

    return run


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
    assert f"Positive: 3 records; labels {positive.strip()!r}" in outcome.err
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
    assert "--method=pretrained" in outcome.err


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
    assert ("judges only words" in outcome.err) == fits
    assert ("which the model does not know" in outcome.err) != fits


def test_a_new_token_label_is_positive_beside_the_negative_one(train):
    train("data.tsv", "it\tO\nmay\tC\n\nit\tO\nis\tO\n")
    tagger = mltagger.load("runs/data", threshold=0.9)
    assert tagger.evaluate([(["it", "may", "."], ["O", "NEW", "O"])])["tok_0_r"] == 1
    with pytest.raises(mltagger.UserError, match="'i', 'k', which the model does not know"):
        tagger.evaluate([(["it", "may"], ["k", "i"])])


def test_ignored_labels_are_counted_and_never_scored(train):
    outcome = train("data.csv", table("1", "0", "so so,Unsure\n"), "--ignore_labels=unsure")
    assert "left out 1 records with only ignore_labels" in outcome.err
    with pytest.raises(mltagger.UserError, match="judges only words"):
        mltagger.load("runs/data").evaluate("data.csv")


def test_evaluate_takes_a_threshold_of_zero(train):
    train("data.tsv", "it\tO\nmay\tC\n\nit\tO\nis\tO\n")
    tagger = mltagger.load("runs/data", threshold=0.9)
    assert tagger.evaluate("data.tsv", threshold=0)["tok_0_p"] == 1 / 4
    assert tagger.evaluate("data.tsv")["tok_0_p"] == 1


@pytest.mark.parametrize(
    ("cells", "settings", "kind", "names", "none"),
    [
        ("0 1", {}, "any", "1", "0"),
        ("toxic not_toxic", {}, "any", "toxic", "not_toxic"),
        ("late None", {}, "any", "late", "None"),
        ("pos neg", {}, "one", "neg pos", None),
        ("pos neg", {"positive_label": "pos"}, "any", "pos", "neg"),
        ("pos neg neutral", {}, "one", "neutral neg pos", "neutral"),
        ("-1 0 1", {}, "one", "0 -1 1", "0"),
        ("0 1 2", {}, "one", "0 1 2", None),
        ("bag late ok", {"default_label": "ok"}, "one", "ok bag late", "ok"),
        ("bag late ok", {"positive_label": "bag,late"}, "any", "bag|late", "ok"),
        ("a b c", {"positive_label": "a,b", "per_label": True}, "one", "c a b", "c"),
        ("bag late none", {"per_label": False}, "any", "bag|late", "none"),
        ("joy,fear fear", {}, "any", "fear joy", None),
        ("joy fear ,", {}, "any", "fear joy", None),
        ("joy ,", {}, "any", "joy", None),
    ],
)
def test_the_labels_decide_the_kind(cells, settings, kind, names, none):
    records = [Record(Text(["a"]), tuple(filter(None, c.split(",")))) for c in cells.split()]
    labels = text_labels(records, LabelSettings.of(**settings), several=True)
    assert (labels.kind, " ".join(labels.names), labels.none) == (kind, names, none)


def test_a_column_of_ids_is_refused_before_any_download():
    with pytest.raises(mltagger.UserError, match="look like ids"):
        mltagger.train([("a text", f"id{n}") for n in range(100)], encoder="./absent")


def example(token, positive):
    return Example(Text([token]), np.array([positive], np.float32))


@given(
    words=st.lists(st.tuples(st.integers(0, 40), st.booleans()), min_size=1, max_size=80),
    seed=st.integers(0, 9),
)
def test_holding_out_loses_nothing_and_keeps_copies_on_one_side(words, seed):
    examples = [example(f"{'W' if up else 'w'}{n}", n < 4) for n, up in words]
    train, dev = split_off_dev(examples, 0.1, seed)
    assert sorted(map(id, train + dev)) == sorted(map(id, examples))
    assert {e.tokens[0][1:] for e in train}.isdisjoint(e.tokens[0][1:] for e in dev)
    for side in (True, False):
        texts = len({n for n, _ in words if (n < 4) == side})
        assert any(e.targets[0] == side for e in train) == (texts > 0)
        assert any(e.targets[0] == side for e in dev) == (texts > 1)
    folds = draw_folds(examples, 4, seed)
    assert sorted(index for fold in folds for index in fold) == list(range(len(words)))
    assert sum(len({words[i][0] for i in fold}) for fold in folds) == len(dict(words))


def test_a_split_draws_the_same_share_of_each_class_by_its_seed():
    examples = [example(str(n), n < 20) for n in range(1000)]
    devs = [split_off_dev(examples, 0.1, seed)[1] for seed in (1, 2, 1)]
    assert [(len(dev), sum(e.targets[0] for e in dev)) for dev in devs] == [(100, 2)] * 3
    first, second, again = ([e.tokens for e in dev] for dev in devs)
    assert again == first != second
