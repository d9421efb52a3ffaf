"""Unicode's NFC inside a graph."""

import itertools
import unicodedata

import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from mltagger.layers.strings.composer import Composer, all_characters


@pytest.fixture(scope="module")
def composer():
    return tf.function(Composer(), [tf.TensorSpec([None], tf.string)], autograph=False)


_COMPOSITES = [c for c in all_characters() if unicodedata.decomposition(c)[:1] not in ("", "<")]
_PARTS = sorted(set(unicodedata.normalize("NFD", "".join(_COMPOSITES)[:1100] + "각")))


def test_the_graph_composes_every_character(composer):
    texts = [unicodedata.normalize("NFD", c) for c in all_characters()] + _COMPOSITES
    expected = [unicodedata.normalize("NFC", text) for text in texts]
    assert [text.decode() for text in composer(texts).numpy()] == expected


def test_the_graph_composes_vowel_signs_that_join_each_other(composer):
    # Gurung Khema, Kirat Rai and Tulu-Tigalari, which Python composes from 3.14 on.
    signs = "\U0001611e\U0001611f\U00016129\U00016d63\U00016d67\U0001138b\U000113c2\U000113b8"
    texts = list(map("".join, itertools.product(signs, repeat=4)))
    expected = [unicodedata.normalize("NFC", text) for text in texts]
    assert [text.decode() for text in composer(texts).numpy()] == expected


@settings(max_examples=300)
@given(
    st.lists(
        st.text(st.sampled_from(_PARTS) | st.sampled_from("aeαếᾄ가\u0301\u0323\u0302\u0345\u11a8")),
        min_size=1,
    )
)
def test_the_graph_composes_any_sequence(composer, texts):
    expected = [unicodedata.normalize("NFC", text) for text in texts]
    assert [text.decode() for text in composer(texts).numpy()] == expected
