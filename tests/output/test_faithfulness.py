import json
from pathlib import Path

import pytest

from mltagger.analysis.faithfulness import faithfulness
from mltagger.core.errors import UserError
from mltagger.core.text import Text


def measure(model, *texts):
    return faithfulness(model, map(model.tokeniser, texts))


def test_the_flagged_word_matters_and_a_random_one_of_four_does_a_quarter_of_the_time(word_list):
    texts = ["it is so vile"] * 1000 + ["nothing to explain", ""]
    results = measure(word_list("toxic"), *texts)
    fall = 0.9 - 0.125
    assert results == pytest.approx(
        {
            "comprehensiveness": fall,
            "comprehensiveness_random": fall / 4,
            "sufficiency": 0,
            "sufficiency_random": fall * 3 / 4,
        },
        abs=0.03,
    )
    assert results == measure(word_list("toxic"), *texts)
    assert results != measure(word_list("toxic", random_seed=1), *texts)


@pytest.mark.parametrize(
    ("model", "fall"),
    [("toxic", 0.9), ("mood", 0.9 / 1.525), ("sides", 0.9 / 1.025 - 0.5)],
)
def test_a_text_emptied_of_words_has_no_label_or_each_alike(word_list, model, fall):
    results = measure(word_list(model), "vile vile")
    assert list(results.values()) == pytest.approx([fall, fall, 0, 0])


def test_only_the_strongest_labels_words_are_removed(word_list):
    model, seen = word_list("moods"), []
    score = model.score
    model.score = lambda texts: seen.extend(texts) or score(texts)
    assert measure(model, "fun,\nvile, isn't it")["comprehensiveness"] == pytest.approx(0.775)
    assert (seen[1].raw, seen[3].raw) == ("fun,\n, isn't it", "vile")
    for text in seen:
        assert [text.raw[start:end] for start, end in text.offsets] == text.tokens


def test_a_label_with_no_flagged_word_counts_against_the_model(word_list):
    results = faithfulness(word_list("toxic", threshold=0.95), [Text(["so", "vile"])])
    assert (results["comprehensiveness"], results["sufficiency"]) == (0, 0.9)


def test_it_says_when_no_text_has_a_label(word_list, caplog):
    assert set(measure(word_list("toxic"), "fine").values()) == {0}
    assert "nothing to measure" in caplog.text


def test_a_model_with_no_score_for_texts_is_refused(word_list):
    with pytest.raises(UserError, match="scores only words"):
        measure(word_list("names"), "Ann")


def test_evaluate_adds_it_and_needs_no_word_labels(word_list, cli):
    Path("test.csv").write_text("text,label\nso vile,1\nfine,0\n")
    results = json.loads(cli("evaluate", "toxic", "test.csv", "--faithfulness", "--json").out)
    assert results["test0_comprehensiveness"] == pytest.approx(0.775)
