from itertools import accumulate, chain

import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from mltagger.encoders.passages import passages_of

TEXTS = st.lists(st.lists(st.sampled_from(["a", "b", "B", ".", "?!", '"']), max_size=9), max_size=4)


def read(texts, whole=0):
    """Each passage's words, and each word's source."""
    tokens = list(chain.from_iterable(texts))
    inputs = tf.constant(tokens, tf.string), tf.constant(list(map(len, texts)), tf.int32)
    start, stop, source = (part.numpy().tolist() for part in passages_of(*inputs, whole))
    return [" ".join(tokens[a:b]) for a, b in zip(start, stop, strict=True)], source


@pytest.mark.parametrize(
    "parted",
    [
        "It binds . | it does not ! ! | Why ? :(",
        'He said " go . " | She went',
        "Ask Dr . Who about E . coli",
        "好 。 | 不 好 ！",
        "Is it plan B ? | Yes",
    ],
)
def test_a_text_is_read_by_sentences_unless_it_is_short_enough(parted):
    tokens = parted.replace("|", "").split()
    assert read([tokens], whole=len(tokens) - 1)[0] == parted.split(" | ")
    assert read([tokens], whole=len(tokens))[0] == [" ".join(tokens)]


@given(TEXTS, st.integers(1, 3))
def test_neither_other_texts_nor_repeating_it_changes_how_a_text_is_read(texts, times):
    repeated = [text * times for text in texts]
    passages, source = read(repeated)
    assert passages == [passage for text in texts for passage in read([text])[0]]

    expected, units = [], []
    for text, first in zip(repeated, accumulate(map(len, repeated), initial=0), strict=False):
        size = len(text)
        period = next((n for n in range(1, size) if text[:n] * (size // n) == text), size)
        expected += [first + place % period for place in range(size)]
        units += text[:period]
    assert (source, " ".join(passages).split()) == (expected, units)
