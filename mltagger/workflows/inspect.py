"""What is read from a data file, and what looks wrong."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

from mltagger.core.errors import UserError, listing
from mltagger.core.gold import examples_of
from mltagger.core.label_kinds import LabelSettings, text_labels
from mltagger.core.labels import canonical
from mltagger.core.record import Record
from mltagger.core.spans import are_span_tags, spans_of
from mltagger.formats.settings import ReadSettings
from mltagger.formats.source import open_any_source
from mltagger.workflows.dataset import label_counts
from mltagger.workflows.records import usable

_MOST_LABELS_SHOWN = 50
_RARE_CLASS = 0.05
_LONG_RECORD = 5_000
_LONG_TOKEN = 200
_KINDS = {"one": "one of several", "any": "any of several"}
# A replacement character, or UTF-8 that was once read as Windows-1252.
_GARBLED = re.compile("\ufffd|Ã[\xa1-\xbf]|â€")


class Inspection:
    """Reads `file`, and compares its texts with those of `earlier` files.

    Attributes:
        facts: Numbers, text, and counts by label.
    """

    def __init__(
        self,
        file: str,
        reading: ReadSettings,
        labels: LabelSettings,
        earlier: Sequence[Inspection] = (),
    ) -> None:
        source, why_unlabelled = open_any_source(file, reading)
        records = list(source.records)
        sentences = [record for record in records if record.tokens]
        self.name = source.name
        self.texts = Counter(sentence.text.identity() for sentence in sentences)
        self.words = Counter(chain.from_iterable(sentence.tokens for sentence in sentences))
        self.warnings: list[str] = []
        self.facts: dict[str, Any] = {
            "file": source.name,
            "format": source.format,
            "layout": source.layout,
            "records": len(records),
        }
        self.warnings += [f"Left out {n:,} {cause}." for cause, n in source.left_out.items()]
        self._count("empty_records", len(records) - len(sentences), "have no text")
        if not sentences:
            self.warnings.append("It holds no text.")
            return
        self._describe_texts(sentences)
        for other in earlier:
            self._compare(other)
        labelled = [s for s in sentences if s.is_labelled]
        if not labelled:
            self.warnings.append(f"No labels to train on. {why_unlabelled or ''}".rstrip())
            return
        self._count("unlabelled_records", len(sentences) - len(labelled), "have no label")
        self._describe_labels(labelled)
        self._describe_classes(labelled, labels)

    def readable(self) -> dict[str, Any]:
        return {k: _shares(v) if isinstance(v, Counter) else v for k, v in self.facts.items()}

    def _count(self, key: str, count: int, trouble: str) -> None:
        self.facts[key] = count
        if count:
            self.warnings.append(f"{count:,} record(s) {trouble}.")

    def _describe_texts(self, sentences: Sequence[Record]) -> None:
        lengths = sorted(len(sentence.tokens) for sentence in sentences)
        self.facts |= {
            "tokens": sum(lengths),
            "types": len(self.words),
            "length_min": lengths[0],
            "length_median": statistics.median_low(lengths),
            "length_mean": round(statistics.fmean(lengths), 1),
            "length_max": lengths[-1],
            "first_record": listing(sentences[0].tokens),
        }
        self._count("repeated_records", len(sentences) - len(self.texts), "repeat an earlier text")
        if lengths[-1] > _LONG_RECORD:
            self.warnings.append(f"The longest record has {lengths[-1]:,} tokens.")
        if long := [word for word in self.words if len(word) > _LONG_TOKEN]:
            self.warnings.append(f"Tokens of over {_LONG_TOKEN} characters: {listing(long, 3)}.")
        if garbled := sum(
            bool(_GARBLED.search(s.text.raw or " ".join(s.tokens))) for s in sentences
        ):
            self.warnings.append(f"{garbled:,} record(s) look garbled by a wrong encoding.")

    def _compare(self, other: Inspection) -> None:
        shared = sum(count for text, count in self.texts.items() if text in other.texts)
        self._count(f"records_also_in {other.name}", shared, f"are also in {other.name}")
        unseen = sum(count for word, count in self.words.items() if word not in other.words)
        self.facts[f"tokens_not_in {other.name}"] = unseen

    def _describe_labels(self, sentences: Sequence[Record]) -> None:
        of_records = Counter(chain.from_iterable(s.labels or () for s in sentences))
        of_tokens = Counter(filter(None, chain.from_iterable(s.tags or () for s in sentences)))
        if of_records:
            self.facts["labels"] = of_records
        if of_tokens:
            self.facts["token_labels"] = of_tokens
            if are_span_tags(of_tokens):
                spans = chain.from_iterable(
                    spans_of([t or "" for t in s.tags or ()]) for s in sentences
                )
                self.facts["spans"] = Counter(span.label for span in spans)
            self.facts |= _ambiguity(sentences)
            if len(of_tokens) > 1 and all(len(set(s.tags or ())) < 2 for s in sentences):
                self.warnings.append(
                    "Tokens only repeat their sentence's label, so there will be no token scores."
                )
        labels = of_records | of_tokens
        spellings = Counter(map(canonical, labels))
        if alike := sorted(label for label in labels if spellings[canonical(label)] > 1):
            self.warnings.append(f"Some labels differ only in spelling: {listing(alike)}.")
        verdicts = defaultdict(set)
        for s in sentences:
            verdicts[s.text.identity()].add(
                (frozenset(map(canonical, s.labels or ())), *(s.tags or ()))
            )
        conflicts = sum(len(verdicts[s.text.identity()]) > 1 for s in sentences)
        self._count("conflicting_records", conflicts, "have a copy with other labels")

    def _describe_classes(self, records: Sequence[Record], settings: LabelSettings) -> None:
        """The classes that `pretrained` would train on."""
        records = usable(records, settings.ignored, Counter())
        if not records:
            self.warnings.append("Every label is among ignore_labels.")
            return
        try:
            labels = text_labels(records, settings, several=True)
            classes = Counter(label_counts(examples_of(records, labels, self.name), labels))
        except UserError as error:
            if len(self.facts.get("token_labels", ())) < 3:  # More suit a supervised method.
                self.warnings.append(str(error))
            return
        if labels.of_tokens and not labels.is_binary and labels.none is None:
            return
        self.facts["kind"] = "a label, or its absence" if labels.is_binary else _KINDS[labels.kind]
        if labels.is_binary:
            positives = classes[labels.names[0]]
            classes = +Counter(positive=positives, negative=len(records) - positives)
            self.facts["positive_labels"] = listing(labels.positives)
            self.facts["negative_labels"] = listing(labels.negatives)
        self.facts["classes"] = classes
        rarer, count = classes.most_common()[-1]
        if len(classes) == 1:
            self.warnings.append(f"Every record is {rarer}, so a zero-shot method cannot learn.")
        elif labels.is_binary and count < _RARE_CLASS * len(records):
            self.warnings.append(f"Only {count / len(records):.1%} of the records are {rarer}.")


def _ambiguity(sentences: Sequence[Record]) -> dict[str, Counter[str]]:
    """How many types have one tag or several, and how many tokens are of those types."""
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for token, tag in zip(sentence.tokens, sentence.tags or (), strict=False):
            if tag:
                tags[token][tag] += 1
    types = Counter(unambiguous=0, ambiguous=0)
    tokens = types.copy()
    for counts in tags.values():
        kind = "ambiguous" if len(counts) > 1 else "unambiguous"
        types[kind] += 1
        tokens[kind] += counts.total()
    return {"type_ambiguity": types, "token_ambiguity": tokens}


def _shares(counts: Counter[str]) -> str:
    """A small table, to follow its key."""
    rows, total = counts.most_common(_MOST_LABELS_SHOWN), counts.total()
    width = min(40, max((len(label) for label, _ in rows), default=0))
    lines = [f"  {' '.join(k.split()):{width}.40}  {n:>9,}  {n / total:6.1%}" for k, n in rows]
    rest = [f"  and {len(counts) - len(rows):,} more"] * (len(counts) > len(rows))
    return "\n".join(["", *lines, *rest])
