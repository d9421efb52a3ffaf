"""Words and characters to ids."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import chain, count, repeat
from typing import NamedTuple, Self

import numpy as np

from mltagger.core.forms import compose, distinct_forms
from mltagger.core.text import Sentence
from mltagger.settings import Settings

UNKNOWN_WORD, UNKNOWN_CHAR = "<unk>", "<cunk>"
_DIGIT = re.compile(r"\d")


class Batch(NamedTuple):
    """Sentences as ids, flat and unpadded. Each distinct token, or *form*, is spelt out once.

    Attributes:
        lengths: `[sentences]`, the tokens in each sentence.
        forms: `[tokens]`, each token's form, sentence after sentence.
        words: `[forms]`, each form's word id.
        char_lengths: `[forms]`, the characters in each form.
        chars: `[characters]`, their ids, form after form.
    """

    lengths: np.ndarray
    forms: np.ndarray
    words: np.ndarray
    char_lengths: np.ndarray
    chars: np.ndarray


def fold(text: str, settings: Settings) -> str:
    """Lower-cases and replaces digits, each character by itself, as an exported graph can."""
    if settings.lowercase:
        text = text.replace("Σ", "σ").lower()  # str.lower would look at Σ's neighbours.
    return _DIGIT.sub("0", text) if settings.replace_digits and not text.isalpha() else text


def word_key(token: str, settings: Settings) -> str:
    """The form in which a token is looked up."""
    return fold(compose(token), settings)


def count_tokens(sentences: Iterable[Sentence]) -> Counter[str]:
    return Counter(chain.from_iterable(sentence.tokens for sentence in sentences))


def count_words(tokens: Counter[str], settings: Settings) -> Counter[str]:
    words: Counter[str] = Counter()
    for token, times in tokens.items():
        words[word_key(token, settings)] += times
    return words


class Vocabulary:
    """Id 0 is the unknown. `extra_words` have frozen vectors, and ids after those of `words`."""

    def __init__(
        self, words: list[str], chars: list[str], extra_words: list[str], settings: Settings
    ) -> None:
        self.words, self.chars, self.extra_words = words, chars, extra_words
        self.settings = settings
        self.word_ids = dict(zip(chain(words, extra_words), count()))
        self._char_ids = dict(zip(chars, count()))

    @classmethod
    def build(
        cls,
        tokens: Counter[str],
        settings: Settings,
        embedded: Container[str] = (),
        extra_words: Sequence[str] = (),
    ) -> Self:
        """Ids go by falling frequency, with ties in order of first appearance."""
        chars: Counter[str] = Counter()
        for token, times in tokens.items():
            for char in compose(token):
                chars[char] += times
        words = [
            word
            for word, times in count_words(tokens, settings).most_common()
            if word != UNKNOWN_WORD
            and times >= settings.min_word_freq
            and (word in embedded or not settings.vocab_only_embedded)
        ]
        chars_by_id = [UNKNOWN_CHAR, *(char for char, _ in chars.most_common())]
        return cls([UNKNOWN_WORD, *words], chars_by_id, list(extra_words), settings)

    def encode(self, sentences: Sequence[Sentence]) -> Batch:
        spellings, forms = distinct_forms(sentences)
        words = [self.word_ids.get(fold(spelling, self.settings), 0) for spelling in spellings]
        if self.settings.allowed_word_length > 0:
            spellings = [spelling[: self.settings.allowed_word_length] for spelling in spellings]
        return Batch(
            lengths=np.array([len(sentence.tokens) for sentence in sentences], np.int32),
            forms=forms.astype(np.int32),
            words=np.array(words, np.int32),
            char_lengths=np.fromiter(map(len, spellings), np.int32),
            chars=np.fromiter(map(self._char_ids.get, "".join(spellings), repeat(0)), np.int32),
        )
