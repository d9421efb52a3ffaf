"""The sentiment phrases of Turney (2002), with counts from the user's corpus, not the web."""

import math
import statistics
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from mltagger.analysis.documents import tag_documents
from mltagger.core.errors import UserError, listing
from mltagger.core.forms import compose
from mltagger.core.record import Record
from mltagger.methods.model import Model

# Turney's own two, `excellent` and `poor`, are too rare for anything smaller than the web.
POSITIVE = ("good", "nice", "excellent", "positive", "fortunate", "correct", "superior")
NEGATIVE = ("bad", "nasty", "poor", "negative", "unfortunate", "wrong", "inferior")

_NOUNS, _ADVERBS = ("NN", "NNS"), ("RB", "RBR", "RBS")
# The first word, the second, and what the third may not be.
_PATTERNS = [
    (("JJ",), _NOUNS, ()),
    (_ADVERBS, ("JJ",), _NOUNS),
    (("JJ",), ("JJ",), _NOUNS),
    (_NOUNS, ("JJ",), _NOUNS),
    (_ADVERBS, ("VB", "VBD", "VBN", "VBG"), ()),
]
_BARRED = {(a, b): third for first, second, third in _PATTERNS for a in first for b in second}


@dataclass(frozen=True)
class Sentiment:
    """
    Attributes:
        counts: How often each phrase was found.
        orientations: Each phrase's PMI with the positive seeds less its PMI with the negative, in
            bits. It is 0 for a phrase that was near no seed.
        means: Each record's mean orientation; None where it has no phrase.
        labels: Each record's own label, where the input had one.
    """

    counts: Counter[str]
    orientations: dict[str, float]
    means: list[float | None]
    labels: list[str | None]


def sentiment_phrases(
    model: Model,
    records: Iterable[Record],
    positive: Collection[str] = POSITIVE,
    negative: Collection[str] = NEGATIVE,
    window: int = 10,
) -> Sentiment:
    """A seed is near a phrase if it is in it, or within `window` tokens of it in one record."""
    if not {"JJ", "NN"} <= {tag.upper() for tag in model.labels.tags}:
        raise UserError(
            "Sentiment phrases need Penn tags, such as JJ and NN, and this model's are "
            f"{listing(model.labels.tags)}. From CoNLL-U, train with --label_column=xpos."
        )
    seeds = [
        {compose(word).strip().lower() for word in side} - {""} for side in (positive, negative)
    ]
    if both := seeds[0] & seeds[1]:
        raise UserError(f"A seed cannot be both positive and negative: {listing(sorted(both))}.")
    near: list[Counter[str]] = [Counter(), Counter()]
    hits, found, labels = [0, 0], [], []
    for record, words, tags in tag_documents(model, records):
        tokens = list(filter(None, words))
        position = list(accumulate(map(bool, words), initial=0))
        phrases = [(position[i], sys.intern(" ".join(words[i : i + 2]))) for i in _starts(tags)]
        for side in (0, 1):
            before = list(accumulate((token in seeds[side] for token in tokens), initial=0))
            hits[side] += before[-1]
            for at, phrase in phrases:
                start, end = max(at - window, 0), min(at + 2 + window, len(tokens))
                near[side][phrase] += before[end] - before[start]
        found.append([phrase for _, phrase in phrases])
        labels.append(record.labels[0] if record.labels else None)
    for flag, words_of_side, total in zip(("positive", "negative"), seeds, hits, strict=True):
        if not total:
            raise UserError(
                f"The text has none of the {flag} seed words ({listing(sorted(words_of_side))}). "
                f"Give more text, or single words that it does have with --{flag}_seeds."
            )
    counts = Counter(phrase for phrases in found for phrase in phrases)
    orientations = {p: _orientation(near[0][p], near[1][p], *hits) for p in counts}
    means = [statistics.fmean(map(orientations.__getitem__, ps)) if ps else None for ps in found]
    return Sentiment(counts, orientations, means, labels)


def _starts(tags: Sequence[str]) -> Iterator[int]:
    for start, (first, second, third) in enumerate(zip(tags, tags[1:], tags[2:], strict=False)):
        if (first, second) in _BARRED and third not in _BARRED[first, second]:
            yield start


def _orientation(near_positive: int, near_negative: int, positives: int, negatives: int) -> float:
    """One further neighbour, shared as the seeds are, keeps a rare phrase near 0."""
    extra = 1 / (positives + negatives)
    return math.log2((near_positive / positives + extra) / (near_negative / negatives + extra))
