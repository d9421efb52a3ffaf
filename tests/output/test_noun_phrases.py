import json
import math
from pathlib import Path

import pytest

import mltagger

PENN = {
    "JJ": "linear random good bad dull fine",
    "NN": "function freedom film plot =sum",
    "NNS": "degrees",
    "IN": "of",
    "DT": "the",
    "RB": "very",
    "VBN": "made",
    "VBZ": "is",
    ".": ".",
}
UNIVERSAL = {"ADJ": PENN["JJ"], "NOUN": PENN["NN"] + " degrees", "ADP": "of", "X": "the is ."}


def model_of(dictionary):
    data = [([word], [tag]) for tag, words in dictionary.items() for word in words.split()]
    mltagger.train(data, method="most_frequent", dev_fraction=0, save="model")


@pytest.fixture
def phrases(cli):
    def run(texts, *flags):
        records = [text if isinstance(text, dict) else {"text": text} for text in texts]
        Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        outcome = cli("phrases", "model", "in.jsonl", *flags)
        outcome.rows = [line.split("\t") for line in outcome.out.splitlines()[1:]]
        return outcome

    return run


@pytest.mark.parametrize("dictionary", [PENN, UNIVERSAL])
def test_noun_phrases_come_by_frequency(phrases, dictionary):
    model_of(dictionary)
    texts = [
        "the random linear function is linear.",
        "",
        "degrees of freedom of the linear function",
    ]
    assert phrases(texts).rows == [
        ["linear function", "2"],
        ["degrees of freedom", "1"],
        ["random linear function", "1"],
    ]
    assert phrases(texts, "--min_count=2").rows == [["linear function", "2"]]


def test_phrases_stop_at_lines_and_records_and_are_never_formulas(phrases):
    model_of(PENN)
    outcome = phrases(["linear\nfunction", "linear", "function"])
    assert (outcome.rows, outcome.status) == ([], 0)
    assert "Found no phrases" in outcome.err
    assert phrases([{"tokens": ["=sum", "linear", "plot"]}]).rows == [["linear plot", "1"]]


def test_a_long_run_of_nouns_gives_only_short_phrases(phrases):
    model_of(PENN)
    rows = phrases(["film " * 2000], "--max_words=3").rows
    assert rows == [["film film", "1999"], ["film film film", "1998"]]


def test_turneys_five_patterns(phrases):
    model_of(PENN)
    texts = ["good film", "very bad", "dull linear", "plot fine .", "very made film"]
    third_is_a_noun = ["very dull degrees", "fine random degrees", "film linear degrees"]
    rows = phrases(texts + third_is_a_noun, "--kind=sentiment").rows
    assert {row[0] for row in rows} == {
        *("good film", "very bad", "dull linear", "plot fine", "very made"),
        *("dull degrees", "random degrees", "linear degrees"),
    }


REVIEWS = [
    {"text": "the fine film is good . the fine film is good", "label": "pos"},
    {"text": "the dull plot is bad", "label": "neg"},
    {"text": "the dull plot", "label": "pos"},
    {"text": "the linear function", "label": "neg"},
    {"text": "", "label": "neg"},
]


def test_orientation_is_smoothed_pmi_with_the_seeds(phrases):
    model_of(PENN)
    out = phrases(REVIEWS, "--kind=sentiment", "--window=2", "--json").out
    found = {row["phrase"]: row["orientation"] for row in map(json.loads, out.splitlines())}
    assert found == pytest.approx(
        {"fine film": math.log2(4), "dull plot": -2, "linear function": 0}
    )
    swapped = ["--positive_seeds=Bad", "--negative_seeds=good, fine"]
    assert float(phrases(REVIEWS, "--kind=sentiment", *swapped).rows[0][2]) > 0


def test_each_document_is_labelled_by_its_mean(phrases):
    model_of(PENN)
    outcome = phrases(REVIEWS, "--kind=sentiment", "--documents")
    assert [row[1] for row in outcome.rows] == ["positive", "negative", "negative", "", ""]
    assert "40.00%" in outcome.err


@pytest.mark.parametrize(
    ("dictionary", "flags", "cause"),
    [
        (UNIVERSAL, ["--kind=sentiment"], "--label_column=xpos"),
        ({"B-X": "a", "I-X": "b"}, ["--kind=noun"], "Penn or universal"),
        (PENN, ["--kind=sentiment", "--negative_seeds=awful"], "none of the negative seed"),
        (PENN, ["--kind=sentiment", "--negative_seeds=good"], "both positive and negative"),
        (PENN, ["--documents"], "--kind=sentiment"),
    ],
)
def test_mistakes_are_named(phrases, dictionary, flags, cause):
    model_of(dictionary)
    outcome = phrases(REVIEWS, *flags)
    assert outcome.status > 0
    assert cause in outcome.err
