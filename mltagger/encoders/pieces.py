"""Words to the encoder's pieces. `pieces_graph` does the same inside a TensorFlow graph."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, models

from mltagger.encoders.clauses import clauses, shared_out

# The encoder learnt from running text, in which these have no space before them, or after.
CLOSING_MARKS = ".,;:!?%)]}"
OPENS = frozenset("([{$£")
STAND_IN = " _"  # For a word that yields no piece, such as a lone control character.
# Splitting costs the square of a word's length, so a longer one is split this much at a time.
STRETCH = 256

_CACHED_WORDS = 1 << 17
_LONGEST_CACHED = 64


def _spellings(*clitics: str) -> frozenset[str]:
    """In every letter case, and with either apostrophe."""
    choices = ([("'’" if c == "'" else c + c.upper()) for c in clitic] for clitic in clitics)
    return frozenset("".join(spelt) for each in choices for spelt in itertools.product(*each))


CLITICS = _spellings("'s", "'m", "'d", "'re", "'ve", "'ll")
NEGATIONS = _spellings("n't")


def spaced(words: Sequence[str]) -> list[str]:
    """Spells each word as running text would: `do n't .` gives ` don`, `'t` and `.`."""
    spelt: list[str] = []
    before = ""
    for word in words:
        if word in NEGATIONS and spelt:
            spelt[-1] += word[0]
            spelt.append(word[1:])
        elif before in OPENS or word in CLITICS or (word and not word.strip(CLOSING_MARKS)):
            spelt.append(word)
        else:
            spelt.append(" " + word)
        before = word
    return spelt


class Splitter:
    """Splits words into pieces, at least one a word unless it lies within a piece of its clause.

    Attributes:
        joins: Whether `clauses` are split whole. A Unigram tokenizer needs that, since it puts
            a space before all that it is given.
        first, last: The ids that the encoder expects before and after a text's pieces.
        stand_in: The ids for a word that yields none.
    """

    def __init__(self, source: Path | bytes, joins: bool = False) -> None:
        """`source` is a tokenizer.json, or what it holds."""
        spec = source if isinstance(source, bytes) else source.read_bytes()
        self.tokenizer = Tokenizer.from_str(spec.decode())
        self.joins = joins and isinstance(self.tokenizer.model, models.Unigram)
        self._compiled = self.tokenizer.compile()
        # A user's "</s>" is text.
        self._encode = functools.partial(
            self._compiled.encode, encode_special_tokens=True, padding=None, truncation=None
        )
        self.first, *self.stand_in, self.last = self._encode(STAND_IN).ids
        self._recent = functools.lru_cache(_CACHED_WORDS)(self._pieces)

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return, for each sentence, its piece ids and how many of them each word has."""
        return [self.flat([words]) for words in sentences]

    def flat(self, sentences: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        """The same for all the sentences together, end to end."""
        by_word = self._by_clause if self.joins else lambda words: map(self._of, spaced(words))
        words = list(itertools.chain.from_iterable(map(by_word, sentences)))
        ids = np.fromiter(itertools.chain.from_iterable(words), np.int32)
        return ids, np.fromiter(map(len, words), np.int32, len(words))

    def _by_clause(self, words: Sequence[str]) -> Iterator[list[int]]:
        spelt = spaced(words)
        for clause in clauses(words):
            first, *others = spelt[clause]
            if not others:
                yield self._of(first)
                continue
            ids = self._of(first + "".join(word.removeprefix(" ") for word in others))
            pieces = [self._compiled.id_to_token(piece) or "" for piece in ids]
            counts = shared_out(pieces, words[clause])
            bounds = itertools.pairwise(itertools.accumulate(counts, initial=0))
            yield from (ids[start:stop] for start, stop in bounds)

    def _of(self, word: str) -> list[int]:
        return self._recent(word) if len(word) <= _LONGEST_CACHED else self._pieces(word)

    def _pieces(self, word: str) -> list[int]:
        # Half a surrogate pair, as in a tweet cut short, has no UTF-8 form.
        word = word.encode(errors="replace").decode()
        stretches = (word[start : start + STRETCH] for start in range(0, len(word), STRETCH))
        encoded = (self._encode(stretch, add_special_tokens=False) for stretch in stretches)
        return [piece for encoding in encoded for piece in encoding.ids] or self.stand_in
