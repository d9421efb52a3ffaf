"""Records from named fields: rows of a table, JSON objects and Python's dicts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from mltagger.core.errors import UserError
from mltagger.core.labels import USUAL, canonical
from mltagger.core.record import Record
from mltagger.core.text import MAX_CHARACTERS, MAX_TOKENS, Text
from mltagger.formats.fields import Fields
from mltagger.formats.reading import Reading, check_size, plain_name
from mltagger.formats.spans import char_spans, tags_of
from mltagger.formats.values import LabelCells, is_list, label_of, unpacked

_SAMPLE_ROWS = 200
_ABSENT = object()
_SWITCHES = USUAL | {"x": True, "✓": True}


class Row(NamedTuple):
    """`bulk` is about how many characters it has."""

    place: str
    fields: dict[str, Any]
    bulk: int = 0


def text_of(value: Any, reading: Reading, place: str) -> Text:
    """`value` is raw text or a list of tokens."""
    if isinstance(value, str):
        if len(value) <= MAX_TOKENS:  # A token has a character at least.
            return reading.tokeniser(value)
        check_size(place, characters=len(value))
        text = reading.tokeniser(value, give_up_after=MAX_TOKENS)
        check_size(place, tokens=len(text.tokens))
        return text
    if is_list(value):
        tokens = list(value)
        if not all(isinstance(token, str) and token for token in tokens):
            raise UserError(f"{place}: each token must be text, and not empty: {tokens!r:.60}.")
        check_size(place, sum(map(len, tokens)), len(tokens))
        return Text(tokens)
    if label_of(value) is not None and not isinstance(value, int | float):
        raise UserError(f"{place} must be text or a list of tokens, not {value!r:.60}.")
    return text_of(label_of(value) or "", reading, place)


def token_tags(values: Any, text: Text, reading: Reading, place: str) -> list[str | None] | None:
    if len(values) == len(text.tokens):
        return [None if item is None else str(item).strip() or None for item in values]
    if reading.labelled:
        raise UserError(
            f"{place} has {len(text.tokens)} tokens but {len(values)} labels. Beside tokens, "
            'several labels for the whole text go under "text_labels".'
        )
    return None


def peek(rows: Iterable[Row], reading: Reading) -> tuple[list[Row], Iterator[Row]]:
    """A sample, and all the rows. Labelled data is held in memory anyway, so all of it is seen."""
    rest, sample, bulk = iter(rows), list[Row](), 0
    if reading.labelled:
        return (sample := list(rest)), iter(sample)

    def failing(error: UserError) -> Iterator[Row]:
        yield from sample  # The records before a bad one still get their results.
        raise error

    try:
        for row in rest:
            sample.append(row)
            if len(sample) >= _SAMPLE_ROWS or (bulk := bulk + row.bulk) > MAX_CHARACTERS:
                break
    except UserError as error:
        if not sample:
            raise
        return sample, failing(error)
    return sample, chain(sample, rest)


class RecordReader:
    """Makes records of rows that are like those of `sample`."""

    def __init__(
        self,
        sample: Sequence[Row],
        source: str,
        reading: Reading,
        format: str,
        left_out: Counter[str],
    ) -> None:
        rows = [row.fields for row in sample]
        self.fields = fields = Fields.find(rows, source, reading, format)
        self._reading, self._left_out = reading, left_out
        separator = reading.settings.label_separator
        self._labels = LabelCells(
            () if fields.label is None else (row.get(fields.label) for row in rows),
            separator or getattr(reading.trained, "label_separator", None),
            source if reading.labelled else None,
        )
        # Where absence is written out, a row of blanks has not been labelled.
        cells = (row.get(key) for row in rows for key in fields.switches)
        self._blank_is_none = not any(USUAL.get(canonical(str(x))) is False for x in cells)

    def __str__(self) -> str:
        parted = self._labels.separator
        return str(self.fields) + (f", parted by {parted!r}" if parted else "")

    def read(self, rows: Iterable[Row]) -> Iterator[Record]:
        return map(self.record, rows) if self.fields.sentence is None else self._sentences(rows)

    def record(self, row: Row) -> Record:
        place, values, bulk = row
        fields, reading = self.fields, self._reading
        if (value := _field(values, fields.text, _ABSENT)) is _ABSENT:
            raise UserError(f"{place} has no field {fields.text!r}, where others have their text.")
        text = text_of(value, reading, place)
        text.fields, text.text_field, text.bulk = values, fields.text, bulk
        record, label = Record(text), _field(values, fields.label)
        tags = None if fields.tags is None else _field(values, fields.tags)
        if text.raw is None and is_list(label) and fields.label != "text_labels":
            label, tags = None, label
        elif fields.tags is not None and label is None and not is_list(tags):
            label = tags
        record.labels = self._switched(row) if fields.switches else self._labels(label)
        if tags is not None and is_list(tags):
            record.tags = token_tags(tags, text, reading, place)
        if fields.spans is not None and text.raw is not None:
            self._mark(record, unpacked(_field(values, fields.spans)), row)
        if fields.features:
            columns = [values.get(key, ()) for key in fields.features]
            if not all(is_list(c) and len(c) == len(text.tokens) for c in columns):
                raise UserError(f"{place}: each of --feature_columns must list a value per token.")
            text.features = [list(map(str, each)) for each in zip(*columns, strict=True)]
        return record

    def _mark(self, record: Record, spans: Any, row: Row) -> None:
        if not (is_list(spans) or label_of(spans)):
            return
        is_doccano = "Comments" in row.fields  # It counts as JavaScript does.
        try:
            record.spans = char_spans(spans, record.text.raw or "", is_doccano, row.place)
        except UserError:
            if self._reading.labelled:
                raise
            return  # Tagging needs no spans.
        is_partial = row.fields.get("partial") is True
        record.tags = tags_of(record.text, record.spans, is_partial, self._left_out)

    def _switched(self, row: Row) -> tuple[str, ...] | None:
        cells = {str(key): label_of(_field(row.fields, key)) for key in self.fields.switches}
        for name, cell in cells.items():
            if cell and canonical(cell) not in _SWITCHES and self._reading.labelled:
                raise UserError(f"{row.place}: column {name!r} must be 0 or 1, not {cell!r:.40}.")
        if not any(cells.values()) and not self._blank_is_none:
            return None
        return tuple(name for name, cell in cells.items() if _SWITCHES.get(canonical(cell or "")))

    def _sentences(self, rows: Iterable[Row]) -> Iterator[Record]:
        """A sentence's mark may stand on each of its rows, or on the first alone."""
        fields, group, current = self.fields, list[Row](), None
        for row in rows:
            mark = label_of(_field(row.fields, fields.sentence)) or current
            if group and mark != current:
                yield self._sentence(group)
                group = []
            current = mark
            if row.fields.get(fields.text) in (None, ""):
                self._left_out["rows with no token"] += 1
            else:
                group.append(row)
                check_size(row.place, tokens=len(group))
        if group:
            yield self._sentence(group)

    def _sentence(self, rows: list[Row]) -> Record:
        fields = self.fields
        text = text_of([str(row.fields[fields.text]) for row in rows], self._reading, rows[0].place)
        if fields.features:
            text.features = [[str(row.fields.get(k)) for k in fields.features] for row in rows]
        if fields.tags is None:
            return Record(text)
        tags = [row.fields.get(fields.tags) for row in rows]
        return Record(text, None, token_tags(tags, text, self._reading, rows[0].place))


def read_rows(
    rows: Iterable[Row], source: str, reading: Reading, format: str, left_out: Counter[str]
) -> tuple[str, Iterator[Record]]:
    sample, rows = peek(rows, reading)
    if not sample:
        return "no records", iter(())
    reader = RecordReader(sample, source, reading, format, left_out)
    return str(reader), reader.read(rows)


def _field(record: Mapping[str, Any], key: str | None, default: Any = None) -> Any:
    if key is None:
        return None
    if key in record:
        return record[key]
    return next((v for k, v in record.items() if plain_name(k) == plain_name(key)), default)
