"""Scores, against scikit-learn and against values worked out by hand."""

import numpy as np
import pytest
from sklearn import metrics

import mltagger
from mltagger.core.gold import examples_of
from mltagger.core.labels import Labels
from mltagger.core.record import CharSpan, Record
from mltagger.core.scores import Scores
from mltagger.core.tagged import Tagged
from mltagger.core.text import Text
from mltagger.evaluation.results import score_results
from mltagger.evaluation.texts import beats_chance
from mltagger.formats.memory import records_from
from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings

ONE = Labels("one", ("none", "a", "b", "c"), "none", ("none",), of_tokens=False)
ANY = Labels("any", ("a", "b", "c"), of_tokens=False)


def results(records, labels, words, texts):
    scores = Scores(None if words is None else np.array(words), np.array(texts))
    tagged = Tagged.each([record.text for record in records], scores, labels, 0.5)
    return score_results(examples_of(records, labels, "The data"), tagged)


@pytest.mark.parametrize("seed", range(5))
def test_one_of_several_is_scored_without_none_and_with_unseen_labels(seed):
    rng = np.random.default_rng(seed)
    gold, scores = rng.choice([*ONE.names, "new"], 80), rng.dirichlet(np.ones(4), 80)
    found = results([Record(Text(["w"]), (str(x),)) for x in gold], ONE, None, scores)
    given = np.array(ONE.names)[scores.argmax(1)]
    assert found["sent_accuracy"] == pytest.approx(metrics.accuracy_score(gold, given))
    for average in "macro", "micro":
        wanted = metrics.f1_score(gold, given, labels=["a", "b", "c", "new"], average=average)
        assert found[f"sent_{average}_f"] == pytest.approx(wanted)


@pytest.mark.parametrize("seed", range(5))
def test_any_of_several_needs_all_its_labels_right(seed):
    rng = np.random.default_rng(seed)
    gold, scores = rng.random((60, 3)) < 0.3, rng.random((60, 3))
    records = [Record(Text(["w"]), tuple(np.array(ANY.names)[row].tolist())) for row in gold]
    found = results(records, ANY, None, scores)
    assert found["sent_accuracy"] == pytest.approx(metrics.accuracy_score(gold, scores >= 0.5))
    for average in "macro", "micro":
        wanted = metrics.f1_score(gold, scores >= 0.5, average=average)
        assert found[f"sent_{average}_f"] == pytest.approx(wanted)


@pytest.mark.parametrize("seed", range(5))
def test_auprc_ranks_the_words_of_the_predicted_label(seed):
    rng = np.random.default_rng(seed)
    marked, words = rng.random((12, 6)) < 0.2, rng.integers(0, 4, (12, 6, 3)) / 4
    texts = rng.random((12, 3))
    records = [Record(Text(["w"] * 6), ("a",), np.where(m, "a", "O").tolist()) for m in marked]
    each = [
        metrics.average_precision_score(gold, scores[:, text.argmax()])
        for gold, scores, text in zip(marked, words, texts, strict=True)
        if gold.any()
    ]
    found = results(records, ANY, words.reshape(-1, 3), texts)
    assert found["tok_auprc"] == pytest.approx(np.mean(each))


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([CharSpan(3, 10, "a")], 1),
        ([CharSpan(3, 10)], 1),
        ([CharSpan(3, 10, "b")], 0),
        ([CharSpan(0, 6, "a")], 2 * 3 / (6 + 7)),
    ],
)
def test_character_f_is_a_mean_over_texts_and_a_label_must_match(spans, expected):
    rows = [
        {
            "text": "an odd cat",
            "labels": ["a"],
            "spans": [[*span][: 2 + bool(span[2])] for span in spans],
        },
        {"text": "fine", "labels": [], "spans": []},
    ]
    records = list(records_from(rows, Reading(ReadSettings(), labelled=True)))
    words = [[0, 0, 0], [1, 0, 0], [1, 0, 0], [0, 0, 0]]
    found = results(records, ANY, words, [[1, 0, 0], [0, 0, 0]])
    assert found["char_f"] == pytest.approx((expected + 1) / 2)


def test_luck_seldom_beats_chance_and_skill_does():
    rng = np.random.default_rng(0)
    gold = rng.integers(0, 4, 200)
    examples = examples_of([Record(Text(["w"]), (ONE.names[i],)) for i in gold], ONE, "")
    assert sum(beats_chance(examples, rng.random((200, 4)), ONE) for _ in range(100)) <= 3
    assert beats_chance(examples, rng.random((200, 4)) + 0.4 * np.eye(4)[gold], ONE)


def test_a_token_with_no_label_is_not_scored():
    tagger = mltagger.train(
        [(["a", "b"], ["X", "Y"]), (["c"], ["Z"])], method="hmm", dev_fraction=0
    )
    assert tagger.evaluate([(["a", "b"], ["X", None])])["tok_accuracy"] == 1
