"""A result beside its gold labels, in a form that a page can judge again at any threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from mltagger.core.example import Example
from mltagger.core.spans import OUTSIDE, Span, spans_of
from mltagger.core.tagged import Tagged
from mltagger.evaluation.words import has_marked_words

_NEVER, _ALWAYS = -1.0, 2.0  # Beyond every threshold.
_NEAR_MISSES = 5  # How many more labels a lower threshold can bring to a text.


class Candidate(NamedTuple):
    """A label that applies at thresholds up to `level`."""

    label: str
    level: float
    score: float


class Check(NamedTuple):
    """The result is right at thresholds above `low` and up to `high`.

    Of two mistakes, the one of more `weight` is worse.
    """

    low: float
    high: float
    weight: float

    def fails(self, threshold: float) -> bool:
        return not self.low < threshold <= self.high


@dataclass(slots=True)
class Judged:
    """
    Attributes:
        candidates: The strongest first.
        gold_labels, gold_tags: Those of the text and of its tokens, where they are known.
    """

    result: Tagged
    candidates: list[Candidate]
    gold_labels: list[str] | None = None
    gold_tags: list[str | None] | None = None
    text_check: Check | None = None
    word_check: Check | None = None

    @classmethod
    def each(cls, results: Sequence[Tagged], golds: Sequence[Example | None]) -> list[Self]:
        """The results are one model's."""
        judged = [cls(result, _candidates(result)) for result in results]
        pairs = [(j, gold) for j, gold in zip(judged, golds, strict=True) if gold and gold.tokens]
        if pairs:
            labels = results[0].label_set
            marked = not labels.flags_words or has_marked_words([g for _, g in pairs], labels)
            for one, gold in pairs:
                if labels.flags_words:
                    one._check_text(gold)
                if marked and any(gold.gold_tags or ()):
                    one._check_words(gold.gold_tags or [])
        return judged

    @property
    def text_threshold(self) -> float:
        """With no score of its own, a text has the labels of its flagged words."""
        return self.result.threshold if self.result.text_scores is None else 0.5

    @property
    def applying(self) -> list[Candidate]:
        return [c for c in self.candidates if c.level >= self.text_threshold]

    @property
    def standing(self) -> float:
        """The text's score; failing that, its highest word's, or its least sure tag's."""
        result = self.result
        if result.score is not None:
            return result.score
        return (max if result.label_set.flags_words else min)(result.scores, default=0.0)

    @property
    def text_is_wrong(self) -> bool:
        return bool(self.text_check and self.text_check.fails(self.text_threshold))

    @property
    def words_are_wrong(self) -> bool:
        return bool(self.word_check and self.word_check.fails(self.result.threshold))

    @property
    def badness(self) -> float:
        """0 where nothing is known to be wrong. Confident mistakes count for more."""
        checks = (self.text_check, self.text_is_wrong), (self.word_check, self.words_are_wrong)
        return max((check.weight for check, wrong in checks if check and wrong), default=0)

    @property
    def gold_spans(self) -> list[Span]:
        return spans_of([tag or OUTSIDE for tag in self.gold_tags or ()])

    def _check_text(self, gold: Example) -> None:
        labels = self.result.label_set
        names = [labels.names[column] for column in np.flatnonzero(gold.targets)]
        self.gold_labels = wanted = [n for n in names if n != labels.none] + list(gold.strangers)
        levels = {candidate.label: candidate.level for candidate in self.candidates}
        low = max((level for name, level in levels.items() if name not in wanted), default=_NEVER)
        high = min((levels.get(name, _NEVER) for name in wanted), default=_ALWAYS)
        doubt = max(low, 1 - max(high, 0))
        if labels.kind == "one" and self.result.text_scores is not None:
            doubt = 1 - float(gold.targets @ self.result.text_scores)
        self.text_check = Check(low, high, 1 + doubt)

    def _check_words(self, tags: list[str | None]) -> None:
        result, self.gold_tags = self.result, tags
        rows = [row for row in zip(tags, result.labels, result.scores, strict=True) if row[0]]
        if result.label_set.flags_words:
            outside = result.label_set.outside
            low = max((score for tag, _, score in rows if tag == outside), default=_NEVER)
            high = min((score for tag, _, score in rows if tag != outside), default=_ALWAYS)
            self.word_check = Check(_exact(low), _exact(high), min(max(low, 1 - high, 0.01), 1))
            return
        weight = sum(1 + score for wanted, given, score in rows if wanted != given)
        if result.label_set.kind == "spans" and self.gold_spans == result.spans:
            weight = 0  # The same spans, in another scheme of tags.
        self.word_check = Check(_ALWAYS if weight else _NEVER, _ALWAYS, weight)


def _candidates(result: Tagged) -> list[Candidate]:
    labels = result.label_set
    if not result.tokens:
        return []
    if not labels.flags_words:
        found = result.labels if labels.kind == "tags" else (span.label for span in result.spans)
        return [Candidate(label, _ALWAYS, 1) for label in dict.fromkeys(found)]
    scores = np.array(result.text_scores or np.max(result.word_scores, 0))  # type: ignore[arg-type]
    none = labels.columns.get(labels.none or "")
    most = int((scores >= 0.5).sum()) + _NEAR_MISSES if labels.kind == "any" else 1
    order = [c for c in np.argsort(-scores, kind="stable")[: most + 1].tolist() if c != none]
    levels = scores
    if labels.kind == "one" and result.text_scores is not None:
        # The best label's only rival is none, which it beats at even odds.
        levels = scores / np.maximum(scores + (0 if none is None else scores[none]), 1e-30)
    return [Candidate(labels.names[c], _exact(levels[c]), float(scores[c])) for c in order[:most]]


def _exact(score: float) -> float:
    """0.7 for the float32 nearest to it, so that it meets a threshold as it did in the model."""
    return float(str(np.float32(score)))
