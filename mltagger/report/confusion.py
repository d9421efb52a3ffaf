"""What was given against what was wanted: each label's scores, and the confusion matrix."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from mltagger.core.labels import Labels
from mltagger.evaluation.counts import Results, precision_recall
from mltagger.report.judged import Judged
from mltagger.report.markup import none_name

_MOST_LABELS = 18  # A larger matrix cannot be read.
_MOST_PAIRS = 12

type Answer = tuple[
    frozenset[str], frozenset[str]
]  # The gold labels of something, and those given.


class LabelScores(NamedTuple):
    name: str
    scores: Results
    total: int
    given: int


class Confusion(NamedTuple):
    """
    Attributes:
        unit: What has the labels: "text", "word" or "span".
        pairs: How often each gold label met each given one.
        shown: The labels that the matrix has room for.
    """

    unit: str
    labels: list[LabelScores]
    pairs: Counter[tuple[str, str]]
    shown: list[str]

    def row_total(self, gold: str) -> int:
        return sum(count for (wanted, _), count in self.pairs.items() if wanted == gold)

    @property
    def commonest(self) -> list[tuple[tuple[str, str], int]]:
        mistakes = Counter({pair: n for pair, n in self.pairs.items() if pair[0] != pair[1]})
        return mistakes.most_common(_MOST_PAIRS)


def confusion_of(judged: Sequence[Judged], labels: Labels) -> Confusion:
    unit = {"spans": "span", "tags": "word"}.get(labels.kind, "text")
    if unit == "text" and judged[0].result.text_scores is None and any(j.gold_tags for j in judged):
        unit = "word"
    none = frozenset([none_name(labels)])
    totals: Counter[str] = Counter()
    found: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    answers = Counter(answer for one in judged for answer in _answers(one, unit))
    for (gold, given), times in answers.items():
        totals.update(dict.fromkeys(gold or none, times))
        found.update(dict.fromkeys(given or none, times))
        met = [(name, name) for name in (gold or none) & (given or none)]
        if gold != given:
            met += product(gold - given or none, given - gold or none)
        pairs.update(dict.fromkeys(met, times))

    names = sorted(totals | found, key=lambda name: (name in none, -totals[name], name))
    rows = [
        LabelScores(n, precision_recall(pairs[n, n], found[n], totals[n]), totals[n], found[n])
        for n in names
        if unit != "span" or n not in none
    ]
    shown = [n for place, n in enumerate(names) if place < _MOST_LABELS or n in none]
    return Confusion(unit, rows, Counter(dict(sorted(pairs.items()))), shown)


def _answers(judged: Judged, unit: str) -> Iterator[Answer]:
    result, labels = judged.result, judged.result.label_set
    if unit == "text" and judged.gold_labels is not None:
        yield frozenset(judged.gold_labels), frozenset(c.label for c in judged.applying)
    elif unit == "word" and judged.gold_tags:
        silent = {labels.outside} if labels.flags_words else set()
        for wanted, tag in zip(judged.gold_tags, result.labels, strict=True):
            if wanted:
                yield frozenset({wanted} - silent), frozenset({tag} - silent)
    elif unit == "span" and judged.gold_tags:
        gold = {span[:2]: [span.label] for span in judged.gold_spans}
        given = {span[:2]: [span.label] for span in result.spans}
        for place in gold | given:
            yield frozenset(gold.get(place, ())), frozenset(given.get(place, ()))
