"""Records that hold a whole text: rows of a table, JSON objects, lines and Python values."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from mltagger.core.errors import UserError, listing
from mltagger.core.labels import USUAL, canonical
from mltagger.core.record import CharSpan, Record
from mltagger.core.text import MAX_TOKENS, Text
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading, check_size, plain_name
from mltagger.formats.spans import tags_of

# The first of each wins over the rest, among which there is no order.
TEXT_NAMES = (
    *("text", "texts", "tokens", "words", "sentence", "sentences", "review", "reviews"),
    *("tweet", "comment", "message", "content", "body", "document"),
)
LABEL_NAMES = (
    *("label", "labels", "class", "target", "y"),
    *("sentiment", "polarity", "category", "tag", "tags"),
)
_NO_LABEL = {"", "nan", "n/a", "#n/a", "na", "null", "<na>"}
_ROW_NUMBERS = {"", "id", "idx", "index", "unnamed: 0"}
_WORD_GAP = re.compile(r"\S\s+\S|[^\x00-\u0dff]{4}")  # Or a script without spaces.


def label_of(value: Any) -> str | None:
    text = "" if value is None else str(value).strip()
    return None if text.casefold() in _NO_LABEL else text


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1


def sentence_of(text: Any, label: Any, reading: Reading, place: str) -> Record:
    """`text` is raw text or a list of tokens; `label` is the record's, or one for each token."""
    if _is_list(text):
        tokens = list(text)
        if not all(isinstance(token, str) and token for token in tokens):
            raise UserError(f"{place}: each token must be text, and not empty: {tokens!r:.60}.")
        check_size(place, characters=sum(map(len, tokens)))
        sentence = Text(tokens)
    else:
        if not isinstance(text, str):
            if label_of(text) is not None and not isinstance(text, int | float):
                raise UserError(f"{place} must be text or a list of tokens, not {text!r:.60}.")
            text = label_of(text) or ""
        check_size(place, characters=len(text))
        sentence = reading.tokeniser(text, give_up_after=MAX_TOKENS)
    check_size(place, tokens=len(sentence.tokens))
    if not _is_list(label):
        name = label_of(label)
        return Record(sentence, None if name is None else (name,))
    if sentence.raw is not None:
        return Record(sentence, tuple(map(str, label)))
    if len(label) == len(sentence.tokens):
        return Record(
            sentence, None, [None if item is None else str(item).strip() for item in label]
        )
    if reading.labelled:
        raise UserError(f"{place} has {len(sentence.tokens)} tokens but {len(label)} labels.")
    return Record(sentence)


class RecordReader:
    """Finds the text and label among named fields, judging by a sample of the records."""

    def __init__(
        self, sample: Sequence[Mapping[str, Any]], source: str, reading: Reading, format: str
    ) -> None:
        self.reading = reading
        keys = list(dict.fromkeys(chain.from_iterable(sample)))
        names = [str(key) for key in keys]
        values = {key: [row[key] for row in sample if label_of(row.get(key))] for key in keys}
        given = [reading.column(k, names, source, format) for k in ("text_column", "label_column")]
        text, label = (None if index is None else keys[index] for index in given)
        if text is None:
            text = _find_text({k: v for k, v in values.items() if k != label})
        if label is None and text is not None:
            label = _find_label({k: v for k, v in values.items() if k != text}, reading.labelled)
        if text is None or (reading.labelled and label in (None, text)):
            raise UserError(
                f"{source}: cannot tell which column holds the "
                f"{'text' if text is None else 'label'}. The columns are "
                f"{listing(names, most=30)}. Name them with --text_column and --label_column."
            )
        self.text, self.label = text, label
        self.features = [keys[index] for index in reading.feature_columns(names, source)]

    @property
    def layout(self) -> str:
        labels = "no labels" if self.label is None else f"labels in {self.label!r}"
        return f"text in {self.text!r}, {labels}"

    def sentence(self, record: dict[str, Any], place: str) -> Record:
        text, label = _field(record, self.text), _field(record, self.label)
        sentence = sentence_of(text, label, self.reading, place)
        sentence.text.fields, sentence.text.text_field = record, self.text
        if isinstance(record.get("spans"), list) and sentence.text.raw is not None:
            sentence.spans = [
                CharSpan(s["start"], s["end"], s.get("label", "")) for s in record["spans"]
            ]
            sentence.tags = tags_of(sentence.text, sentence.spans)
        if self.features:
            columns = [record.get(key, ()) for key in self.features]
            if not all(_is_list(c) and len(c) == len(sentence.tokens) for c in columns):
                raise UserError(f"{place}: each of --feature_columns must list a value per token.")
            sentence.text.features = [list(map(str, row)) for row in zip(*columns, strict=True)]
        return sentence


def _field(record: Mapping[str, Any], key: str | None) -> Any:
    if key is None or key in record:
        return None if key is None else record[key]
    return next((v for k, v in record.items() if plain_name(k) == plain_name(key)), None)


def _named(keys: Iterable[str], usual: Sequence[str]) -> list[str]:
    found = {plain_name(key): key for key in reversed(list(keys)) if plain_name(key) in usual}
    return [found[usual[0]]] if usual[0] in found else list(found.values())


def _find_text(values: Mapping[str, list[Any]]) -> str | None:
    # Beside raw text, a list of labels belongs to the list of tokens.
    lists = [key for key, column in values.items() if column and all(map(_is_list, column))]
    found = _named(lists, TEXT_NAMES) if _named(lists, LABEL_NAMES) else []
    found = found or _named(values, TEXT_NAMES) or list(values)
    if len(found) > 1:
        found = [key for key in found if _are_texts(values[key])]
    return found[0] if len(found) == 1 else None


def _are_texts(values: list[Any]) -> bool:
    return 2 * sum(_is_list(v) or bool(_WORD_GAP.search(str(v))) for v in values) > len(values)


def _find_label(values: Mapping[str, list[Any]], needed: bool) -> str | None:
    found = _named(values, LABEL_NAMES)
    if needed and not found:
        found = [k for k, column in values.items() if column and plain_name(k) not in _ROW_NUMBERS]
        if len(found) > 1:
            found = [k for k in found if all(canonical(str(v)) in USUAL for v in values[k])]
    return found[0] if len(found) == 1 else None


def read_jsonl(lines: Lines, reading: Reading) -> tuple[str, Iterator[Record]]:
    sample = []
    for number, line in islice(((n, s) for n, s in enumerate(lines.head, 1) if s.strip()), 100):
        try:
            sample.append(_parse_json(line, lines.place(number)))
        except UserError:
            if not sample:
                raise
    if not sample:
        return "no records", iter(())
    reader = RecordReader(sample, lines.name, reading, "jsonl")
    places = ((lines.place(number), line) for number, line in enumerate(lines, 1) if line.strip())
    return reader.layout, (reader.sentence(_parse_json(line, at), at) for at, line in places)


def _parse_json(line: str, place: str) -> dict[str, Any]:
    try:
        record, cause = json.loads(line), "it is another kind of value"
    except (ValueError, RecursionError) as error:
        record, cause = None, getattr(error, "msg", "it cannot be parsed")
    if not isinstance(record, dict):
        raise UserError(
            f"{place} is not a JSON object ({cause}). JSON Lines has one whole object "
            'on each line, such as {"text": "...", "label": 1}, and no enclosing array.'
        )
    return record


def read_text(lines: Lines, reading: Reading) -> tuple[str, Iterator[Record]]:
    if reading.labelled:
        raise UserError(f"{lines.name} is read as plain text, which has no labels.")
    return "one record a line", (
        sentence_of(line.rstrip("\r\n"), None, reading, lines.place(number))
        for number, line in enumerate(lines, 1)
    )
