"""From flagged words to the phrase that a person would quote, with no grammar but word counts."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from mltagger.analysis.function_words import FunctionWords
from mltagger.analysis.passages import Passage

type Words = tuple[str, ...]
type Bounds = tuple[int, int]

_LONGEST = 6
_BRIDGE = 2  # The function words that may stand between two others, as in `lost all my bags`.
# A lone word takes in a neighbour that it has this often. A phrase takes in only its usual one.
_SOMETIMES, _USUALLY = 0.01, 0.6


class Phrasebook:
    """Learns from one label's passages which words go together.

    Where `bag` is flagged in "they lost my bag again", it grows to `lost my bag` if other passages
    have that too, and more of them than chance would give.
    """

    def __init__(
        self, passages: Sequence[Passage], counts: Counter[str], function_words: FunctionWords
    ) -> None:
        self._function_words, self._is_function = function_words, function_words.has
        self._counts, self._total = counts, max(counts.total(), 1)
        seen = Counter(words for passage in passages for words in _around_flags(passage))
        self._seen = Counter({words: count for words, count in seen.items() if count > 1})

    def phrases(self, passage: Passage) -> list[Bounds]:
        words, runs = passage.words, list(self._runs(passage))
        if cores := [core for run in runs if (core := self._trimmed(words, *run))]:
            found = [self._grown(words, *self._shortened(passage, *core)) for core in cores]
        else:
            found = [phrase for run in runs if (phrase := self._with_neighbour(words, *run))]
        return [self._finished(words, *phrase) for phrase in found]

    def _runs(self, passage: Passage) -> Iterator[Bounds]:
        """Of flagged words, and the function words between them."""
        start, end = None, 0
        for i, (word, score) in enumerate(zip(passage.words, passage.scores, strict=True)):
            if score:
                start, end = i if start is None else start, i + 1
            elif start is not None and (i - end >= _BRIDGE or not self._is_function(word)):
                yield start, end
                start = None
        if start is not None:
            yield start, end

    def _trimmed(self, words: Words, start: int, end: int) -> Bounds | None:
        content = [i for i in range(start, end) if not self._is_function(words[i])]
        return (content[0], content[-1] + 1) if content else None

    def _shortened(self, passage: Passage, start: int, end: int) -> Bounds:
        """What no other passage has is cut to the part of it that some have."""
        words = passage.words
        if end - start == 1 or self._seen[words[start:end]]:
            return start, end
        content = [i for i in range(start, end) if not self._is_function(words[i])]
        peak = max(content, key=passage.scores.__getitem__)
        near = [i for i in content if abs(i - peak) < _LONGEST]
        parts = [(a, b + 1) for a in near for b in near if a <= peak <= b < a + _LONGEST]
        shared = [part for part in parts if self._seen[words[slice(*part)]]]
        return max(shared or parts, key=lambda part: sum(passage.scores[slice(*part)]))

    def _grown(self, words: Words, start: int, end: int) -> Bounds:
        while True:
            count = self._seen[words[start:end]]
            least = count * (_SOMETIMES if end - start == 1 else _USUALLY)
            options = [
                (times, bounds)
                for bounds, added in self._neighbours(words, start, end)
                if (times := self._seen[words[slice(*bounds)]]) >= least
                and self._beats_chance(times, count, added)
            ]
            if not options:
                return start, end
            _, (start, end) = max(options)

    def _with_neighbour(self, words: Words, start: int, end: int) -> Bounds | None:
        """Function words are never a phrase by themselves."""
        options = [bounds for bounds, _ in self._neighbours(words, start, end)]
        return max(options, key=lambda b: (self._seen[words[slice(*b)]], b), default=None)

    def _neighbours(self, words: Words, start: int, end: int) -> Iterator[tuple[Bounds, str]]:
        """The phrase as far as the next content word on either side, and that word."""
        for side in (range(start - 1, -1, -1), range(end, len(words))):
            for i in side[: _BRIDGE + 1]:
                if not self._is_function(words[i]):
                    bounds = min(start, i), max(end, i + 1)
                    if words[i] and bounds[1] - bounds[0] <= _LONGEST:
                        yield bounds, words[i]
                    break

    def _beats_chance(self, times: int, trials: int, word: str) -> bool:
        expected = trials * self._counts[word] / self._total
        return times >= 2 * expected + 3 * math.sqrt(expected) + 1

    def _finished(self, words: Words, start: int, end: int) -> Bounds:
        """With its negation, without which it says the opposite, or else a word that it needs."""
        for i in range(start - 1, -1, -1)[: _BRIDGE + 1]:
            if words[i] in self._function_words.negations:
                return i, end
            if not self._is_function(words[i]):
                break
        for i in (start - 1, end):
            if 0 <= i < len(words) and words[i] in self._function_words.binding:
                longer = min(start, i), max(end, i + 1)
                if self._seen[words[slice(*longer)]] >= max(
                    3, _USUALLY * self._seen[words[start:end]]
                ):
                    return longer
        return start, end


def _around_flags(passage: Passage) -> Iterator[Words]:
    """Every stretch that has a flagged word, and could be a phrase."""
    words, scores = passage.words, passage.scores
    for start in range(len(words)):
        flagged = False
        for end in range(start, min(start + _LONGEST, len(words))):
            if not words[end]:
                break
            if flagged := flagged or scores[end] > 0:
                yield words[start : end + 1]
