"""Which of a record's named fields hold its text and its labels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, Self

from mltagger.core.errors import UserError, listing
from mltagger.core.labels import USUAL, canonical
from mltagger.formats.reading import Reading, plain_name
from mltagger.formats.spans import is_span
from mltagger.formats.values import is_list, label_of, unpacked

# The first of each wins over the rest, among which there is no order.
TEXT_NAMES = (
    *("text", "texts", "tokens", "words", "sentence", "sentences", "review", "reviews"),
    *("tweet", "comment", "message", "content", "body", "document"),
)
LABEL_NAMES = (
    *("label", "labels", "class", "target", "y", "sentiment", "polarity"),
    *("category", "categories", "cats", "tag", "tags"),
)
WORD_NAMES = ("word", "token", "form")
TAG_NAMES = (*LABEL_NAMES, "ner_tags", "ner", "pos")
NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?\s*")

_SPAN_NAMES = ("spans", "entities")
_ROW_NUMBERS = {"", "id", "idx", "index", "unnamed: 0"}
_SENTENCE_COLUMN = re.compile(r"sent(ence)?[ _.-]*(#|id|idx|index|no|nr|num|number)?")
_WORD_GAP = re.compile(r"\S\s+\S|[^\x00-\u0dff]{4}")  # Or a script without spaces.
_ENOUGH_VALUES = 200

type Columns = Mapping[str, list[Any]]  # Some of each field's values, none of them missing.


def is_sentence_column(name: str) -> bool:
    return bool(_SENTENCE_COLUMN.fullmatch(plain_name(name)))


@dataclass
class Fields:
    """
    Attributes:
        label: The field with the text's label or labels.
        switches: In its place, a 0/1 field for each label.
        tags, spans: The fields that label words, by token or by character.
        sentence: Where a row holds one token, the field that marks its sentence.
    """

    text: str
    label: str | None = None
    switches: list[str] = field(default_factory=list)
    tags: str | None = None
    spans: str | None = None
    sentence: str | None = None
    features: list[str] = field(default_factory=list)

    @classmethod
    def find(
        cls, sample: Sequence[Mapping[str, Any]], source: str, reading: Reading, format: str
    ) -> Self:
        keys = list(dict.fromkeys(chain.from_iterable(sample)))
        names = list(map(str, keys))
        columns = {key: list(islice(_values(sample, key), _ENOUGH_VALUES)) for key in keys}
        given = [keys[index] for index in reading.label_columns(names, source, format)]
        index = reading.column("text_column", names, source, format)
        others = {key: column for key, column in columns.items() if key not in given}
        word, sentence = _find_token_rows(others, None if index is None else keys[index])
        text = word or (_find_text(others, sample, given) if index is None else keys[index])
        if text is not None:
            found = cls(text, sentence=sentence)
            found.features = [keys[index] for index in reading.feature_columns(names, source)]
            taken = {text, sentence, *found.features}
            rest = {key: column for key, column in columns.items() if key not in taken}
            found._find_labels(rest, [key for key in given if key != text], sample, reading)
            if found.labelling or not reading.labelled:
                return found
        raise UserError(
            f"{source}: cannot tell which column holds the "
            f"{'text' if text is None else 'label'}. The columns are "
            f"{listing(names, most=30)}. Name them with --text_column and --label_column."
        )

    @property
    def labelling(self) -> list[str]:
        return [k for k in (self.label, *self.switches, self.tags, self.spans) if k is not None]

    def __str__(self) -> str:
        parts = [f"text in {self.text!r}"]
        if self.sentence is not None:
            parts = [f"a token a row in {self.text!r}, sentences in {self.sentence!r}"]
        kinds = {"labels": self.label, "token labels": self.tags, "spans": self.spans}
        parts += [f"{kind} in {key!r}" for kind, key in kinds.items() if key is not None]
        parts += [f"a label in each of {listing(self.switches)}"] * bool(self.switches)
        return ", ".join(parts + ["no labels"] * (not self.labelling))

    def _find_labels(
        self, columns: Columns, given: list[str], sample: Sequence[Mapping], reading: Reading
    ) -> None:
        if self.sentence is not None:
            self.tags = next(iter(given), None) or _find_label(columns, TAG_NAMES, True)
            return
        has_tokens = any(map(is_list, _values(sample[:_ENOUGH_VALUES], self.text)))
        spans = [key for key, column in columns.items() if _are_spans(key, column)]
        lists = {k: v for k, v in columns.items() if has_tokens and v and all(map(is_list, v))}
        lists = {k: v for k, v in lists.items() if k not in spans and k != "text_labels"}
        plain = {k: v for k, v in columns.items() if k not in spans and k not in lists}
        if not has_tokens:
            usual = _named(spans, (*_SPAN_NAMES, *LABEL_NAMES))
            self.spans = next((key for key in (*given, *usual) if key in spans), None)
        if len(given) > 1:
            self.switches = given
        elif given and given[0] in lists:
            self.tags = given[0]
        elif given and given[0] not in spans:
            self.label = given[0]
        elif not given:
            self.label = "text_labels" if "text_labels" in plain else _find_label(plain)
            self.tags = _find_label(lists, TAG_NAMES, reading.labelled and self.label is None)
            if not self.labelling:
                self._guess_labels(plain, reading.labelled)

    def _guess_labels(self, columns: Columns, needed: bool) -> None:
        if _named(columns, LABEL_NAMES) or not needed:
            return
        self.label = _find_label(columns, needed=True)
        switches = [key for key in _candidates(columns) if _are_usual(columns[key])]
        if self.label is None and len(switches) > 1 and not all(map(NUMBER.fullmatch, switches)):
            self.switches = switches


def _values(sample: Iterable[Mapping[str, Any]], key: str) -> Iterable[Any]:
    values = (row.get(key) for row in sample)
    return (value for value in values if is_list(value) or label_of(value))


def _named(keys: Iterable[str], usual: Sequence[str]) -> list[str]:
    found = {plain_name(key): key for key in reversed(list(keys)) if plain_name(key) in usual}
    return [found[usual[0]]] if usual[0] in found else list(found.values())


def _find_token_rows(columns: Columns, text: str | None) -> tuple[str | None, str | None]:
    words = _named(columns, (*WORD_NAMES, "words", "tokens")) if text is None else [text]
    marks = [k for k, v in columns.items() if is_sentence_column(k) and k not in words]
    if len(words) != 1 or len(marks) != 1 or are_texts(values := columns.get(words[0], [])):
        return None, None
    # Beside a column of sentences, `words` may count them.
    return (None, None) if _are_numbers(values) else (words[0], marks[0])


def _find_text(columns: Columns, sample: Sequence[Mapping], given: list[str]) -> str | None:
    """Beside raw text, a list of tokens is taken if another list labels each of them."""
    lists = [key for key, column in columns.items() if column and all(map(is_list, column))]
    for tokens in _named(lists, TEXT_NAMES):
        for tags in given or _named(lists, TAG_NAMES):
            pairs = ((row.get(tokens, ""), row.get(tags, "")) for row in sample[:_ENOUGH_VALUES])
            if all(is_list(a) and is_list(b) and len(a) == len(b) for a, b in pairs):
                return tokens
    usable = [k for k, v in columns.items() if plain_name(k) == "text" or not _are_numbers(v)]
    found = _named(usable, TEXT_NAMES) or list(columns)
    if len(found) > 1:
        found = [key for key in found if are_texts(columns[key])]
    if len(found) > 1:
        found = [key for key in found if plain_name(key) not in (*TAG_NAMES, *_SPAN_NAMES)]
    return found[0] if len(found) == 1 else None


def _find_label(
    columns: Columns, names: Sequence[str] = LABEL_NAMES, needed: bool = False
) -> str | None:
    found = _named(columns, LABEL_NAMES) or _named(columns, names)
    if len(found) > 1:  # `sentiment` in one record may be `Sentiment` in the next, or empty.
        found = [key for key in found if columns[key]]
    if needed and not found:
        found = _candidates(columns)
        if len(found) > 1:
            found = [key for key in found if _are_usual(columns[key])]
    return found[0] if len(found) == 1 else None


def _candidates(columns: Columns) -> list[str]:
    return [k for k, column in columns.items() if column and plain_name(k) not in _ROW_NUMBERS]


def _are_spans(key: str, values: list[Any]) -> bool:
    if plain_name(key) not in (*_SPAN_NAMES, *LABEL_NAMES) and not any(map(is_list, values)):
        return False
    lists: list[Any] = [value for value in map(unpacked, values) if is_list(value)]
    if plain_name(key) in _SPAN_NAMES:
        return bool(lists) and not any(isinstance(item, str) for each in lists for item in each)
    return any(len(each) and is_span(each[0]) for each in lists)


def are_texts(values: list[Any]) -> bool:
    return 2 * sum(is_list(v) or bool(_WORD_GAP.search(str(v))) for v in values) > len(values)


def _are_numbers(values: list[Any]) -> bool:
    return bool(values) and all(NUMBER.fullmatch(str(value)) for value in values)


def _are_usual(values: list[Any]) -> bool:
    return all(canonical(str(value)) in USUAL for value in values)
