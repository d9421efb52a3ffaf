import random
import unicodedata
from itertools import product

import pytest
import re2
from hypothesis import given
from hypothesis import strategies as st

from mltagger.core.tokeniser import PATTERN, Tokeniser

tokenise = Tokeniser()


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("IL-2 doesn't bind.", "IL-2 does n't bind ."),
        ("It's CD4+, I'd've said; CAN'T you?", "It 's CD4+ , I 'd 've said ; CA N'T you ?"),
        ("It’s o'clock, don’t", "It ’s o'clock , do n’t"),
        ("do n't it 's", "do n't it 's"),
        ("(p<0.05) of $1,000 at 10:30, e.g. 3.5%", "( p < 0.05 ) of $ 1,000 at 10:30 , e.g. 3.5 %"),
        ("@ann: #no_way!", "@ann : #no_way !"),
        (
            "(https://a.example/b?c=1), me@a.example.",
            "( https://a.example/b?c=1 ) , me@a.example .",
        ),
        ("wait...what--no :-) <3", "wait ... what -- no :-) <3"),
        ("👍🏽👩\u200d💻🇩🇪🇫🇷❤️", "👍🏽 👩\u200d💻 🇩🇪 🇫🇷 ❤️"),
        ("我喜欢DNA。", "我 喜 欢 DNA 。"),
        ("面白いゲーム", "面 白 い ゲーム"),
        ("ดีมาก", "ดี ม า ก"),
        ("नमस्ते, مرحبا 한국어", "नमस्ते , مرحبا 한국어"),
        ("cafe\u0301s", "cafe\u0301s"),
        ("\ufeffa\xa0b\tc\u200bd\r\ne", "a b c d e"),
        ("cut \ud83d", "cut \ud83d"),
    ],
    ids=ascii,
)
def test_text_splits_as_the_corpora_do(text, tokens):
    assert tokenise(text).tokens == tokens.split(" ")


pieces = st.sampled_from(["n't", "'s", "http://", "@", "#", "a", "1", ",", ".", "-", " ", "\n"])
texts = st.lists(pieces | st.characters(exclude_categories=["Cs"]), max_size=90).map("".join)


@given(texts)
def test_tokens_are_the_text_at_their_offsets_and_only_blanks_lie_between(text):
    sentence, between, position = tokenise(text), "", 0
    for token, (start, end) in zip(sentence.tokens, sentence.offsets, strict=True):
        assert position <= start < end
        assert text[start:end] == token
        between, position = between + text[position:start], end
    for character in between + text[position:]:
        assert unicodedata.category(character) in ("Zs", "Zl", "Zp", "Cc") or (
            character in "\u200b\ufeff"
        )


@given(texts)
def test_the_pattern_alone_gives_the_same_tokens(text):
    """An export runs the pattern over whole texts, with no splitting at spaces."""
    groups = [group for match in re2.findall(PATTERN, text) for group in match]
    assert list(filter(None, groups)) == tokenise(text).tokens


def test_words_between_marks_split_as_the_pattern_has_them():
    regex = re2.compile(PATTERN)
    opening, closing = ["", *'("#@:[“*$'], ["", "'s", "’s", *')".,:;!?]*”%']
    words, rng = ["D", "1", "www", "n", "a-1/b"], random.Random(0)
    for text in map("".join, rng.sample(list(product(opening, words, *3 * [closing])), 15_000)):
        groups = [group for match in regex.findall(text) for group in match]
        assert list(filter(None, groups)) == tokenise(text).tokens
