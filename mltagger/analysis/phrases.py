"""What lies behind each label: the phrases that its flagged words stand in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

from mltagger.analysis.function_words import function_words
from mltagger.analysis.passages import Passage, fold, passages_of
from mltagger.analysis.phrasebook import Bounds, Phrasebook, Words
from mltagger.core.tagged import Tagged

# These bound memory.
_SAMPLE = 400_000  # Words in the passages that phrases are learned from, for all labels together.
_COUNTED = 500_000  # Tokens that say which words are common.
_KEPT = 20_000  # Different phrases of a label, or of every five labels if there are more.

_LONGEST_EXAMPLE = 400


class Phrase(NamedTuple):
    """`count` is of the texts that have it flagged, and `example` is from one of them."""

    label: str
    phrase: str
    count: int  # type: ignore[assignment]
    example: str


@dataclass(slots=True)
class _Tally:
    """`records` is kept only where the caller wants it."""

    records: list[int]
    count: int = 0
    last_record: int = -1
    merit: float = -1
    phrase: str = ""
    example: str = ""

    def add(self, passage: Passage, start: int, end: int) -> None:
        self.count += 1
        self.last_record = passage.record
        # The example is one that the model is sure of, and that is quick to read.
        merit = max(passage.scores[start:end]) / (1 + abs(len(passage.source) - 80) / 400)
        if merit > self.merit:
            first, last = passage.places[start][0], passage.places[end - 1][1]
            self.merit, self.phrase = merit, " ".join(passage.source[first:last].lower().split())
            self.example = passage.source
            if len(self.example) > _LONGEST_EXAMPLE:
                self.example = self.example[max(first - 80, 0) : last + 80]


def list_phrases(results: Iterable[Tagged], most: int | None = 20) -> list[Phrase]:
    """Each label's commonest phrases, from any number of results in bounded memory."""
    return list(_commonest(results, most, with_records=False))


def main_phrases(results: Sequence[Tagged], most: int = 10) -> dict[Phrase, list[int]]:
    """Each label's commonest phrases, and the indices of the results that hold each."""
    return _commonest(results, most, with_records=True)


def _commonest(
    results: Iterable[Tagged], most: int | None, with_records: bool
) -> dict[Phrase, list[int]]:
    tallies: defaultdict[str, dict[Words, _Tally]] = defaultdict(dict)
    for passage, (start, end) in _mentions(results):
        own, words = tallies[passage.label], passage.words[start:end]
        if words not in own:
            if len(own) >= _KEPT * 5 // max(len(tallies), 5):
                own = tallies[passage.label] = dict(_ranked(own)[: len(own) // 2])
            own[words] = _Tally([])
        if (tally := own[words]).last_record != passage.record:
            tally.add(passage, start, end)
            tally.records += [passage.record] * with_records
    return {
        Phrase(label, tally.phrase, tally.count, tally.example): tally.records
        for label in sorted(tallies)
        for _, tally in _ranked(tallies[label])[:most]
    }


def _ranked(tallies: dict[Words, _Tally]) -> list[tuple[Words, _Tally]]:
    return sorted(tallies.items(), key=lambda item: (-item[1].count, -item[1].merit, item[0]))


def _mentions(results: Iterable[Tagged]) -> Iterator[tuple[Passage, Bounds]]:
    """A label's passages wait until there are enough to learn its phrases from."""
    counts: Counter[str] = Counter()
    flagged: Counter[str] = Counter()
    waiting: defaultdict[str, list[Passage]] = defaultdict(list)
    sizes: Counter[str] = Counter()
    books: dict[str, Phrasebook] = {}
    counted = 0

    def found_in(label: str) -> Iterator[tuple[Passage, Bounds]]:
        passages = waiting.pop(label)
        if label not in books:
            books[label] = Phrasebook(passages, counts, function_words(counts, flagged))
        return ((p, bounds) for p in passages for bounds in books[label].phrases(p))

    for record, result in enumerate(results):
        labels = result.label_set
        if not labels.flags_words:
            yield from ((passage, (0, 1)) for passage in passages_of(result, record))
            continue
        if counted < _COUNTED:
            counted += len(words := list(map(fold, result.tokens)))
            counts.update(filter(str.isalnum, words))
            flagged.update(compress(words, map(labels.outside.__ne__, result.labels)))
        for passage in passages_of(result, record):
            label = passage.label
            waiting[label].append(passage)
            sizes[label] += len(passage.words)
            if sizes[label] >= _SAMPLE // max(len(labels.flagging), 3):
                yield from found_in(label)
    for label in list(waiting):
        yield from found_in(label)
