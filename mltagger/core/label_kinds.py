"""Deciding from the training data what kind of labels it has."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from mltagger.core.errors import UserError, listing
from mltagger.core.labels import USUAL, Labels, are_usual, canonical
from mltagger.core.record import Record
from mltagger.core.settings import Settings, setting
from mltagger.core.spans import OUTSIDE, are_span_tags, split_tag

MAX_LABELS = 1000
# Labels that say that none of the others applies. The first that the data has is taken.
_NOTHING = ("none", "neutral", "neu", "other", "no", "false")
_OPPOSITES = {"neg", "pos", "negative", "positive"}
_NEGATION = re.compile(r"(?:not|non|no)[-_ ]*(.+)")
_FEW_LABELS = 30  # So few are never taken for ids.

type Spellings = dict[str, str]  # Each label's canonical form, and its commonest spelling.


@dataclass(frozen=True)
class LabelSettings(Settings):
    """Labels"""

    default_label: str = setting("O", "The label that means none, and so flags no word.")
    positive_label: str | None = setting(
        None, "The labels to find, joined by commas; every other label means none."
    )
    per_label: bool | None = setting(
        None, "Keep the labels to find apart, or join them into one; blank lets the data decide."
    )
    ignore_labels: str | None = setting(
        None, "Records that have only these labels, joined by commas, are left out."
    )

    @property
    def ignored(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, (self.ignore_labels or "").split(","))))


def count_labels(records: Iterable[Record]) -> Counter[str]:
    """The labels that decide the texts' classes: their own, or else their tokens'."""
    own = (record.tags or () if record.labels is None else record.labels for record in records)
    return Counter(filter(None, chain.from_iterable(own)))


def token_labels(train: Sequence[Record], settings: LabelSettings) -> Labels:
    """For a method that learns from the labels of tokens."""
    spelt = _spellings(_count_tags(train))
    tags = sorted(_count_tags(train))
    if len(tags) < 2:
        raise UserError(f"Every training token has the same label, {listing(tags)}.")
    two_classes = len(spelt) == 2 and (
        canonical(settings.default_label) in spelt or are_usual(spelt)
    )
    if settings.positive_label is None and (are_span_tags(tags) or not two_classes):
        return Labels("spans" if are_span_tags(tags) else "tags", tuple(tags))
    return _binary(spelt, _negatives(spelt, settings) or set(), settings, of_tokens=True)


def text_labels(train: Sequence[Record], settings: LabelSettings, several: bool) -> Labels:
    """For a method that learns from the labels of texts. Unless `several`, they become one."""
    spelt = _spellings(count_labels(train))
    of_tokens = all(record.labels is None for record in train)
    lists = any(len(set(record.labels)) != 1 for record in train if record.labels is not None)
    if not of_tokens and (tags := _tags_behind_verdicts(train, settings)):
        return _binary(tags, _negatives(tags, settings) or set(), settings, of_tokens=True)
    negatives = _negatives(spelt, settings)
    if negatives is None and len(spelt) == 1:
        negatives = set()  # Either it may be absent, or the data is refused as having one class.
    wanted = {key: name for key, name in spelt.items() if key not in (negatives or ())}
    if of_tokens and are_span_tags(wanted.values()):
        wanted = _spellings(Counter(split_tag(tag)[1] or "flagged" for tag in wanted.values()))
    _check_number(wanted, len(train))

    apart = several and settings.per_label is not False
    apart &= bool(settings.per_label) or settings.positive_label is None
    if apart and spelt.keys() <= _OPPOSITES and len(spelt) == 2 and _is_unnamed(settings):
        negatives, wanted = None, spelt
    if apart and len(wanted) > 1:
        silent = tuple(spelt[key] for key in sorted(negatives or ()))
        none = _joined(silent, "other") or None
        names = tuple(wanted[key] for key in sorted(wanted))
        if lists or of_tokens:
            return Labels("any", names, none, silent, of_tokens=of_tokens)
        return Labels("one", (none, *names) if none else names, none, silent, of_tokens=False)
    named = not _is_unnamed(settings) or canonical(OUTSIDE) in spelt or settings.per_label is False
    if negatives is None or (len(wanted) > 1 and not named and not are_usual(spelt)):
        raise UserError(
            f"Cannot tell which labels are positive. The labels found are "
            f"{listing(spelt.values())}. Name the one negative label with --default_label, or the "
            "labels to find with --positive_label; or keep them apart with --method=pretrained."
        )
    return _binary(spelt, negatives, settings, of_tokens)


def _count_tags(records: Iterable[Record]) -> Counter[str]:
    return Counter(filter(None, chain.from_iterable(record.tags or () for record in records)))


def _spellings(counts: Counter[str]) -> Spellings:
    spelt: Spellings = {}
    for label, _ in counts.most_common():
        spelt.setdefault(canonical(label), label)
    return spelt


def _is_unnamed(settings: LabelSettings) -> bool:
    return settings.positive_label is None and settings.default_label == OUTSIDE


def _tags_behind_verdicts(train: Sequence[Record], settings: LabelSettings) -> Spellings:
    """Where a `# label = 1` line says whether a sentence has what its tags mark, those name it."""
    verdicts = {canonical(label) for record in train for label in record.labels or ()}
    if not are_usual(verdicts) or any(r.spans is not None or not r.tags for r in train):
        return {}
    tags = _spellings(_count_tags(train))
    named = (settings.positive_label or settings.default_label).split(",")
    return tags if len(tags) > 1 and set(map(canonical, named)) <= tags.keys() else {}


def _negatives(spelt: Spellings, settings: LabelSettings) -> set[str] | None:
    """The labels that mean none, or None if no label is known to."""
    found = f"The labels found are {listing(spelt.values())}."
    if settings.positive_label is not None:
        wanted = set(map(canonical, settings.positive_label.split(",")))
        if missing := sorted(wanted - spelt.keys()):
            raise UserError(f"No training label is positive_label {listing(missing)}. {found}")
        return spelt.keys() - wanted
    if (default := canonical(settings.default_label)) in spelt:
        return {default}
    if settings.default_label != OUTSIDE and len(spelt) > 1:
        raise UserError(f"No training label is default_label {settings.default_label!r}. {found}")
    if are_usual(spelt):
        return {key for key in spelt if not USUAL[key]}
    if spelt.keys() == {"-1", "0", "1"}:
        return {"0"}
    denials = (k for k in spelt if (m := _NEGATION.fullmatch(k)) and spelt.keys() == {k, m[1]})
    return next(({key} for key in chain(denials, _NOTHING) if key in spelt), None)


def _binary(
    spelt: Spellings, negative: Collection[str], settings: LabelSettings, of_tokens: bool
) -> Labels:
    negatives = tuple(spelt[key] for key in sorted(spelt) if key in negative)
    positives = tuple(spelt[key] for key in sorted(spelt) if key not in negative)
    name = _joined(positives, "flagged") or "flagged"
    if of_tokens and are_span_tags(positives) and settings.positive_label is None:
        types = sorted({split_tag(tag)[1] for tag in positives})
        name = (types[0] or "flagged") if len(types) == 1 else name
    none = _joined(negatives, "other") or None
    others = settings.positive_label is None
    return Labels("any", (name,), none, negatives, positives, others, of_tokens)


def _joined(labels: Sequence[str], many: str) -> str:
    return "|".join(labels) if len(labels) < 4 else many


def _check_number(wanted: Spellings, records: int) -> None:
    if len(wanted) > MAX_LABELS:
        fault = f"and the limit is {MAX_LABELS:,}"
    elif len(wanted) > max(_FEW_LABELS, records // 2):
        fault = f"for only {records:,} texts, so they look like ids or measurements"
    else:
        return
    raise UserError(
        f"The training data has {len(wanted):,} different labels "
        f"({listing(wanted.values(), most=5)}), {fault}. Name the right one with --label_column."
    )
