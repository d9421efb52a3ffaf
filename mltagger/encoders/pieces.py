"""Words to the encoder's pieces, and pieces to windows that the encoder can take."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

# The encoder learnt from running text, in which these have no space before them, or after.
CLOSES = re.compile(r"[.,;:!?%)\]}]+|['’](?:s|m|d|re|ve|ll)", re.IGNORECASE)
NEGATION = re.compile("n['’]t", re.IGNORECASE)
OPENS = frozenset("([{$£")
STAND_IN = " _"  # For a word that yields no piece, such as a lone control character.


class Window(NamedTuple):
    """A stretch of a sentence's pieces, and the part of it whose features are kept."""

    start: int
    stop: int
    keep_start: int
    keep_stop: int


def windows(length: int, size: int) -> Iterator[Window]:
    """Cover `length` pieces, keeping each once, with an eighth of `size` as context each side."""
    margin, done = size // 8, 0
    while done < length:
        start = max(0, min(done - margin, length - size))
        stop = min(length, start + size)
        keep_stop = stop if stop == length else stop - margin
        yield Window(start, stop, done, keep_stop)
        done = keep_stop


def spaced(words: Sequence[str]) -> list[str]:
    """Spells each word as running text would: `do n't .` gives ` don`, `'t` and `.`."""
    spelt: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        if spelt and NEGATION.fullmatch(word):
            spelt[-1] += word[0]
            spelt.append(word[1:])
        else:
            spelt.append(word if before in OPENS or CLOSES.fullmatch(word) else " " + word)
    return spelt


class Splitter:
    """Splits words into pieces, at least one a word."""

    def __init__(self, path: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A user's "</s>" is text.
        self.first, *self._stand_in, self.last = self._tokenizer.encode(STAND_IN).ids

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return, for each sentence, its piece ids and how many of them each word has."""
        texts = [spaced(words) for words in sentences]
        distinct = list({word for text in texts for word in text})
        encoded = self._tokenizer.encode_batch_fast(distinct, add_special_tokens=False)
        ids = {word: e.ids or self._stand_in for word, e in zip(distinct, encoded, strict=True)}
        return [
            (
                np.array([piece for word in text for piece in ids[word]], np.int32),
                np.array([len(ids[word]) for word in text], np.int32),
            )
            for text in texts
        ]
