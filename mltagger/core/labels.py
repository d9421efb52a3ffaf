"""Which of the user's labels are positive."""

import functools
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

from mltagger.console import listing
from mltagger.core.text import Sentence
from mltagger.core.spans import OUTSIDE
from mltagger.core.errors import UserError
from mltagger.settings import Settings

_USUAL_PAIRS = [
    ("0", "1"),
    ("-1", "1"),
    ("false", "true"),
    ("f", "t"),
    ("no", "yes"),
    ("n", "y"),
    ("neg", "pos"),
    ("negative", "positive"),
]
USUAL = {label: bool(side) for pair in _USUAL_PAIRS for side, label in enumerate(pair)}


@functools.lru_cache(maxsize=4096)
def canonical(label: str) -> str:
    """One spelling for `Yes` and `yes `, and for `1`, `1.0` and `1,0`."""
    label = label.strip().casefold()
    try:
        number = float(label.replace(",", "."))
    except ValueError:
        return label
    return str(int(number)) if number.is_integer() else label


def count_labels(sentences: Iterable[Sentence]) -> Counter[str]:
    """The labels that decide the sentences' classes: their own, or else their tokens'."""
    return Counter(
        chain.from_iterable(s.labels or () if s.label is None else (s.label,) for s in sentences)
    )


@dataclass(frozen=True)
class LabelMap:
    """Sorts labels into negative and positive. A model stores the map that it was trained with.

    Attributes:
        negatives, positives: The labels of each class, as the training data wrote them.
        others: The class of a token label that is in neither list.
        of_tokens: Whether these were the labels of tokens, not of whole records.
    """

    negatives: tuple[str, ...]
    positives: tuple[str, ...]
    others: bool = True
    of_tokens: bool = True

    @classmethod
    def infer(cls, sentences: Sequence[Sentence], settings: Settings) -> Self:
        spellings: dict[str, str] = {}
        for label, _ in count_labels(sentences).most_common():
            spellings.setdefault(canonical(label), label)
        positive = _positive_labels(spellings, settings)
        names = sorted(spellings.items())
        return cls(
            negatives=tuple(name for key, name in names if key not in positive),
            positives=tuple(name for key, name in names if key in positive),
            others=settings.positive_label is None,
            of_tokens=all(sentence.label is None for sentence in sentences),
        )

    @property
    def names(self) -> tuple[str, str]:
        """What the model calls the negative and the positive class."""
        negative = "|".join(self.negatives) if len(self.negatives) < 4 else "other"
        positive = "|".join(self.positives) if len(self.positives) < 4 else "flagged"
        return negative or OUTSIDE, positive or "flagged"

    def apply(self, sentences: Sequence[Sentence], source: str) -> None:
        """Sets each sentence's `positive` and `flags`, and refuses labels that do not fit."""
        of_records = {s.label for s in sentences if s.label is not None}
        of_tokens = set(chain.from_iterable(s.labels or () for s in sentences))
        record_class = self._classes(of_records, source, tokens=False)
        token_class = self._classes(of_tokens, source, tokens=True)
        for sentence in sentences:
            if sentence.labels is not None:
                sentence.flags = [token_class[label] for label in sentence.labels]
            if sentence.label is not None:
                sentence.positive = record_class[sentence.label]
            elif sentence.positive is None and sentence.flags is not None:
                sentence.positive = any(sentence.flags)

    def _classes(self, labels: Collection[str], source: str, tokens: bool) -> dict[str, bool]:
        known = {canonical(label): False for label in self.negatives}
        known |= {canonical(label): True for label in self.positives}
        found = {canonical(label) for label in labels}
        if tokens and not self.of_tokens and canonical(OUTSIDE) in found - known.keys():
            return {label: canonical(label) != canonical(OUTSIDE) for label in labels}
        # A new token label is safe to place only beside the one that the user named.
        if tokens and any(known.get(key) is (not self.others) for key in found):
            return {label: known.get(canonical(label), self.others) for label in labels}
        understands_usual = all(USUAL.get(key) is side for key, side in known.items())
        if (self.of_tokens or understands_usual) and _are_usual(found):
            known = USUAL | known
        if strangers := sorted(label for label in labels if canonical(label) not in known):
            raise UserError(
                f"{source} has the labels {listing(strangers)}, which the model does not know. "
                f"Its negative labels are {listing(self.negatives)} and its positive labels "
                f"{listing(self.positives)}. Relabel the file, or name --label_column."
            )
        return {label: known[canonical(label)] for label in labels}


def _are_usual(keys: Collection[str]) -> bool:
    # With -1, 0 and 1, the 0 is a third class.
    return set(keys) <= USUAL.keys() and not {"-1", "0"} <= set(keys)


def _positive_labels(spellings: dict[str, str], settings: Settings) -> set[str]:
    found = f"The labels found are {listing(spellings.values())}."
    if settings.positive_label is not None:
        wanted = set(map(canonical, settings.positive_label.split(",")))
        if missing := sorted(wanted - spellings.keys()):
            raise UserError(f"No training label is positive_label {listing(missing)}. {found}")
        return wanted
    negative = canonical(settings.default_label)
    # A lone label is reported later, as data with one class.
    if negative in spellings or len(spellings) < 2:
        return spellings.keys() - {negative}
    if settings.default_label != OUTSIDE:
        raise UserError(f"No training label is default_label {settings.default_label!r}. {found}")
    if _are_usual(spellings):
        return {key for key in spellings if USUAL[key]}
    raise UserError(
        f"Cannot tell which labels are positive. {found} Name the one negative label with "
        "--default_label, or the labels to find with --positive_label."
    )
