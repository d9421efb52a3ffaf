import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mltagger
from mltagger.core.sentences import sentence_bounds
from mltagger.core.tokeniser import Tokeniser

split = Tokeniser()


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. Lee paid 3.50 at shop.example, e.g. today. ", "Why?! ", 'He said "no." ', "Fine"],
        ["it is dull . ", "( very dull . ) ", "so"],
        ["A line that\nwraps.\n", "A heading\n\n", "More."],
        ["no stops\n", "at all"],
        ["很好。", "太差了！"],
    ],
)
def test_sentences(sentences):
    text = split("".join(sentences))
    assert [text.stretch(*b) for b in sentence_bounds(text)] == [s.strip() for s in sentences]


@given(st.text('aA .!\n")。'))
def test_every_token_is_in_one_sentence(raw):
    text = split(raw)
    covered = [i for start, end in sentence_bounds(text) for i in range(start, end)]
    assert covered == list(range(len(text.tokens)))


REVIEW = "We went. It was vile. The end was vile, so vile! Some fun. We left."


def test_each_label_gets_its_strongest_sentences(tag):
    sentences = json.loads(tag("moods", [{"text": REVIEW}], "--sentences=3").out)["sentences"]
    assert [(s["label"], REVIEW[s["start_char"] : s["end_char"]]) for s in sentences] == [
        ("anger", "The end was vile, so vile!"),
        ("anger", "It was vile."),
        ("joy", "Some fun."),
    ]
    assert mltagger.load("moods").tag(REVIEW)[0].telling_sentences() == sentences


def test_a_text_with_no_label_has_none(word_list):
    results = mltagger.load("moods").tag(["We went. We left.", ""])
    assert [result.telling_sentences() for result in results] == [[], []]


def test_sentences_need_jsonl_and_flagged_words(tag):
    assert "jsonl" in tag("moods", REVIEW, "--sentences=1", "--output_format=csv").err
    assert "flags words" in tag("parts", REVIEW, "--sentences=1").err
