"""Words and characters to ids."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Sequence
from functools import partial
from itertools import chain, count, repeat
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import tensorflow as tf

from mltagger.core.forms import compose, distinct_forms
from mltagger.core.privacy import is_private, shareable
from mltagger.core.text import Text
from mltagger.methods.lstm.settings import LSTMSettings
from mltagger.system.files import read_json, write_json

UNKNOWN_WORD, UNKNOWN_CHAR = "<unk>", "<cunk>"
_LISTS, _HASHES = "vocabulary.json", "hashed_words.npy"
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

    lengths: Any
    forms: Any
    words: Any
    char_lengths: Any
    chars: Any


def fold(text: str, settings: LSTMSettings) -> str:
    """Lower-cases and replaces digits, each character by itself, as an exported graph can."""
    if settings.lowercase:
        text = text.replace("Σ", "σ").lower()  # str.lower would look at Σ's neighbours.
    return _DIGIT.sub("0", text) if settings.replace_digits and not text.isalpha() else text


def word_key(token: str, settings: LSTMSettings) -> str:
    """The form in which a token is looked up."""
    return fold(compose(token), settings)


def count_words(texts: Iterable[Text], settings: LSTMSettings) -> Counter[str]:
    words: Counter[str] = Counter()
    for token, times in _count_tokens(texts).items():
        words[word_key(token, settings)] += times
    return words


def hashes(words: tf.Tensor | list[bytes]) -> tf.Tensor:
    """FarmHash, which an exported graph can compute, and TensorFlow promises never to change."""
    return tf.raw_ops.StringToHashBucketFast(input=words, num_buckets=2**63 - 1)


class Vocabulary:
    """Id 0 is the unknown. Then come the rest of `words`, `hashed_words` and `extra_words`.

    Attributes:
        hashed_words: The words that may not be stored readable, by their `hashes`.
        extra_words: Words from outside the data, whose pretrained vectors are frozen.
        learned: How many words have an embedding that training may move.
    """

    def __init__(
        self,
        settings: LSTMSettings,
        words: list[str],
        chars: list[str],
        extra_words: Sequence[str] = (),
        hashed_words: Sequence[int] = (),
    ) -> None:
        self.settings, self.words, self.chars = settings, words, chars
        self.extra_words, self.hashed_words = extra_words, hashed_words
        self.learned = len(words) + len(hashed_words)
        self.word_ids = dict(chain(zip(words, count()), zip(extra_words, count(self.learned))))
        self.hash_ids = dict(zip(hashed_words, count(len(words))))
        self._char_ids = dict(zip(chars, count()))

    @classmethod
    def build(
        cls,
        texts: Sequence[Text],
        settings: LSTMSettings,
        embedded: Container[str] = (),
        extra_words: Sequence[str] = (),
    ) -> Self:
        """Ids go by falling frequency."""
        counts, chars = count_words(texts, settings), _count_chars(texts)
        words = [
            word
            for word, times in counts.most_common()
            if word != UNKNOWN_WORD
            and times >= settings.min_word_freq
            and (word in embedded or not settings.vocab_only_embedded)
        ]
        if settings.vocab_keep_private:
            by_id = [char for char, _ in chars.most_common()]
            return cls(settings, [UNKNOWN_WORD, *words], [UNKNOWN_CHAR, *by_id], extra_words)
        shared = shareable(texts, partial(word_key, settings=settings))
        hidden = [word for word in words if word not in shared and not _is_secret(word, settings)]
        return cls(
            settings,
            [UNKNOWN_WORD, *_ranked(shared.intersection(words), counts)],
            [UNKNOWN_CHAR, *_ranked(_shared_chars(texts), chars)],
            [word for word in extra_words if not is_private(word)],
            sorted(set(hashes_of(hidden))),
        )

    @classmethod
    def read(cls, folder: Path, settings: LSTMSettings, version: int) -> Self:
        hashed_words = np.load(folder / _HASHES).tolist() if version >= 3 else []
        return cls(settings, **read_json(folder / _LISTS), hashed_words=hashed_words)

    def write(self, folder: Path) -> None:
        lists = {"words": self.words, "chars": self.chars, "extra_words": self.extra_words}
        write_json(folder / _LISTS, lists, indent=None)
        np.save(folder / _HASHES, np.array(self.hashed_words, np.int64))

    def ids(self, words: Sequence[str]) -> np.ndarray:
        """Takes words as `word_key` gives them."""
        ids = np.fromiter(map(self.word_ids.get, words, repeat(0)), np.int32, len(words))
        if self.hash_ids and (missing := np.flatnonzero(ids == 0).tolist()):
            found = hashes_of([words[index] for index in missing])
            ids[missing] = list(map(self.hash_ids.get, found, repeat(0)))
        return ids

    def encode(self, texts: Sequence[Text]) -> Batch:
        spellings, forms = distinct_forms(texts)
        words = self.ids([fold(spelling, self.settings) for spelling in spellings])
        if self.settings.allowed_word_length > 0:
            spellings = [spelling[: self.settings.allowed_word_length] for spelling in spellings]
        return Batch(
            lengths=np.array([len(text.tokens) for text in texts], np.int32),
            forms=forms.astype(np.int32),
            words=words,
            char_lengths=np.fromiter(map(len, spellings), np.int32),
            chars=np.fromiter(map(self._char_ids.get, "".join(spellings), repeat(0)), np.int32),
        )


def _count_tokens(texts: Iterable[Text]) -> Counter[str]:
    return Counter(chain.from_iterable(text.tokens for text in texts))


def _count_chars(texts: Iterable[Text]) -> Counter[str]:
    chars: Counter[str] = Counter()
    for token, times in _count_tokens(texts).items():
        for char in compose(token):
            chars[char] += times
    return chars


def _shared_chars(texts: Iterable[Text]) -> list[str]:
    """Those of two different texts: one character can be a whole token, as in Chinese."""
    different = {text.identity(): text.tokens for text in texts}.values()
    counts = Counter(chain.from_iterable(set(compose(" ".join(tokens))) for tokens in different))
    return [char for char, times in counts.items() if times > 1]


def _ranked(items: Collection[str], counts: Counter[str]) -> list[str]:
    """Ties go by spelling, since the order of first appearance would retell the first texts."""
    return sorted(filter(counts.get, items), key=lambda item: (-counts[item], item))


def _is_secret(word: str, settings: LSTMSettings) -> bool:
    """Such a word is left out, since its hash could be guessed. Mere zeros tell nothing."""
    return is_private(word.replace("0", "x") if settings.replace_digits else word)


def hashes_of(words: Sequence[str]) -> list[int]:
    encoded = [word.encode(errors="surrogatepass") for word in words]
    return hashes(encoded).numpy().tolist() if words else []
