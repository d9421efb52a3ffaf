"""Whether the labels in a file that is being tagged are those of a model's own task."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mltagger.core.errors import UserError
from mltagger.core.example import Example
from mltagger.core.gold import examples_of
from mltagger.core.labels import Labels, canonical
from mltagger.core.record import Record
from mltagger.core.spans import OUTSIDE, split_tag

_OUTSIDE = canonical(OUTSIDE)
_UNTYPED = {"b", "i"}


class Fit(NamedTuple):
    """Which of a file's labels are gold for a model: those of its texts, and of their tokens."""

    texts: bool
    tokens: bool


@dataclass
class Census:
    """The labels of a whole file. One record's could match a model's by chance."""

    of_texts: Counter[str] = field(default_factory=Counter)
    of_tokens: Counter[str] = field(default_factory=Counter)
    # For each label, the texts that have it and also have marked words.
    marked: Counter[str] = field(default_factory=Counter)
    has_spans: bool = False

    def counting(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            labels = list(map(canonical, record.labels or ()))
            tags = Counter(map(canonical, filter(None, record.tags or ())))
            self.of_texts.update(labels)
            self.of_tokens.update(tags)
            self.marked.update(labels if tags.keys() - {_OUTSIDE} else ())
            self.has_spans |= record.spans is not None
            yield record

    def fit(self, labels: Labels) -> Fit:
        silent = set(map(canonical, (*labels.negatives, *filter(None, [labels.none]))))
        found = set(map(canonical, (*labels.flagging, *labels.positives))) - {_OUTSIDE}
        if labels.kind != "tags":
            found |= set(map(_type_of, found))
        tags = Counter({tag: n for tag, n in self.of_tokens.items() if tag not in silent})
        del tags[_OUTSIDE]  # Nearly every task has it, so it shows nothing.
        tokens = _mostly(tags, found)
        if not labels.flags_words:
            return Fit(False, tokens)
        if labels.is_binary:
            # A file may have `c` for its background where the model has `C` for what it finds.
            tokens &= self.has_spans or bool(self.of_tokens.keys() & (silent | {_OUTSIDE}))
            texts = self.of_texts.keys() <= silent | found
        else:
            texts = _mostly(self.of_texts - Counter({k: self.of_texts[k] for k in silent}), found)
            texts |= self.of_texts.keys() <= silent
        if not self.of_texts:
            unnamed = tags.keys() <= _UNTYPED and self.has_spans and labels.is_binary
            background = not tags and self.of_tokens.keys() <= silent
            tokens |= background or (unnamed and not labels.of_tokens)
            return Fit(not self.of_tokens, tokens)
        if texts and (labels.is_binary or tags.keys() <= _UNTYPED):
            # Marks of any name are the texts' reasons, if texts with no label are all but bare.
            tokens |= sum(self.marked[key] for key in silent) <= self.marked.total() / 10
        # A line such as `# label = 1` says whether a sentence has what its tags mark.
        verdicts = labels.is_binary and labels.of_tokens and self.of_texts.keys() <= {"0", "1"}
        return Fit(texts or (verdicts and tokens), tokens)


def gold_of(records: Sequence[Record], labels: Labels, fit: Fit) -> list[Example | None]:
    kept = [
        Record(r.text, r.labels if fit.texts else None, *((r.tags, r.spans) if fit.tokens else ()))
        for r in records
    ]
    try:
        examples = iter(examples_of([r for r in kept if r.is_labelled], labels, ""))
    except UserError:  # These few have labels that the file as a whole seldom has.
        return [None] * len(records)
    return [next(examples) if record.is_labelled else None for record in kept]


def _type_of(tag: str) -> str:
    return split_tag(tag)[1] or tag


def _mostly(counts: Counter[str], known: set[str]) -> bool:
    return 2 * sum(n for tag, n in counts.items() if {tag, _type_of(tag)} & known) > counts.total()
