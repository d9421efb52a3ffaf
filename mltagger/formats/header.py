"""Whether a table has a header, and where. It serves text tables and workbooks alike."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from mltagger.core.errors import UserError, listing
from mltagger.core.labels import USUAL, canonical
from mltagger.core.record import Record
from mltagger.formats.fields import LABEL_NAMES, NUMBER, TEXT_NAMES, WORD_NAMES, are_texts
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading, numbering_repeats, plain_name
from mltagger.formats.records import RecordReader, Row, peek
from mltagger.formats.rows import Cells

SAMPLE_ROWS = 200
_TITLE_ROWS = 20
_UNLIKELY = 0.02
_DIGITS = re.compile(r"\d+")


class Names:
    """The names that the text's column and the label's may have."""

    def __init__(self, reading: Reading) -> None:
        def given(key: str) -> set[str]:
            values = (getattr(s, key, None) for s in (reading.settings, reading.trained))
            parts = (part for value in filter(None, values) for part in (value, *value.split(",")))
            return {plain_name(part) for part in parts if not part.strip().isdecimal()}

        self.of_text = {*TEXT_NAMES, *WORD_NAMES} | given("text_column")
        self.of_label = set(LABEL_NAMES) | given("label_column")

    def count(self, cells: Iterable[str]) -> int:
        """2 if a row names both, 1 if it names the text, and otherwise 0."""
        plain = set(map(plain_name, cells))
        return bool(plain & self.of_text) * (1 + bool(plain & self.of_label))


def filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def first_row(sample: Sequence[Cells], names: Names) -> int:
    """The index of the row that would be the header. Only a title, which is narrower, is above."""
    counts = [filled(cells) for _, cells in sample]
    usual = Counter(counts).most_common(1)[0][0]
    widest = [i for i in range(min(_TITLE_ROWS, len(sample))) if counts[i] > max([0, *counts[:i]])]
    named = max(widest, key=lambda index: (names.count(sample[index][1]), index), default=0)
    if names.count(sample[named][1]):
        return named
    return next((index for index in widest if counts[index] >= min(usual, 2)), 0)


def read_grid(
    sample: Sequence[Cells],
    rows: Iterable[Cells],
    place: Callable[[int], str],
    lines: Lines,
    reading: Reading,
) -> tuple[str, Iterator[Record]]:
    """`rows` are all that are not empty, those of `sample` too."""
    start = _find_header(sample, place, reading)
    number, first = (0, []) if start is None else sample[start]
    width = len(first) or Counter(len(cells) for _, cells in sample).most_common(1)[0][0]
    header = [cell.strip() for cell in first]
    keys = numbering_repeats(header) or [str(n) for n in range(1, width + 1)]

    def records() -> Iterator[Row]:
        for at, cells in rows:
            if at < number:
                lines.left_out["lines above the header"] += 1
            elif header and cells[0].strip() == header[0] and [*map(str.strip, cells)] == header:
                if at > number:
                    lines.left_out["copies of the header"] += 1
            elif filled(cells[width:]):
                raise UserError(
                    f"{place(at)} has {len(cells)} cells, but the table has {width} columns. "
                    "Put quotes around a text that holds the separator."
                )
            else:
                fields = dict(zip(keys, cells + [""] * (width - len(cells)), strict=False))
                yield Row(place(at), fields, sum(map(len, cells)))

    some, every = peek(records(), reading)
    some = some or [Row("", dict.fromkeys(keys, ""))]
    reader = RecordReader(some, lines.name, reading, "table", lines.left_out)
    for key in (reader.fields.text, *reader.fields.labelling):
        if f"{key} (2)" in keys:
            raise UserError(f"{lines.name} has two columns named {key!r}. Rename one.")
    return f"{f'header on line {number}' if header else 'no header'}, {reader}", reader.read(every)


def _find_header(
    sample: Sequence[Cells], place: Callable[[int], str], reading: Reading
) -> int | None:
    names, given = Names(reading), reading.settings.header
    if given is False:
        return None
    start = first_row(sample, names)
    first = sample[start][1]
    plain = list(map(plain_name, first))
    others = [cells for _, cells in sample[start + 1 :] if list(map(plain_name, cells)) != plain]
    verdict = _is_header(first, others, names)
    # A title with a separator in it, or two exports that were joined.
    later = (i for i, (_, cells) in enumerate(sample[:_TITLE_ROWS]) if names.count(cells) == 2)
    if verdict is not True and (index := next(later, start)) != start:
        start, verdict = index, None
    if given or verdict is not None:
        return start if given or verdict else None
    raise UserError(
        f"{place(sample[start][0])} could be a header or a record: {listing(sample[start][1])}. "
        "Say which, with --header or --noheader."
        + " --header passes over the lines above it: if they are records, move it to the top."
        * bool(start)
    )


def _is_header(first: list[str], others: list[list[str]], names: Names) -> bool | None:
    """None where both readings fit."""
    cells = [cell.strip() for cell in first]
    columns = [
        [row[i].strip() for row in others if filled(row[i : i + 1])] for i in range(len(first))
    ]
    pairs = [(cell, column) for cell, column in zip(cells, columns, strict=True) if cell]
    # Among texts, `review` may well recur under a header that says so.
    recurring = {
        plain_name(cell)
        for cell, column in pairs
        if _recurs(cell, column) and not (plain_name(cell) in names.of_text and are_texts(column))
    }
    if names.count(cells) == 2:
        return None if recurring & (names.of_label | names.of_text) else True
    if [cell for cell, _ in pairs] == list(map(str, range(len(pairs)))) and len(pairs) > 1:
        return True  # pandas numbers the columns that have no names.
    if len(cells) == 1:
        return bool(names.count(cells))
    are_codes = [len(column) > 0 and all(map(_is_code, column)) for _, column in pairs]
    heads_codes = any(are and not _is_code(c) for (c, _), are in zip(pairs, are_codes, strict=True))
    if heads_codes or recurring:
        return None if heads_codes and recurring else heads_codes
    if names.count(cells):
        return True
    if any(_is_code(cell) and plain_name(cell) not in names.of_label for cell, _ in pairs):
        return False
    if any(len(cell.split()) > 3 for cell in cells):
        asks = any(c.endswith(("?", ":")) or plain_name(c) in names.of_label for c in cells)
        return None if asks else False
    return True if _chance_of_record(pairs) < _UNLIKELY or names.of_label & {*cells} else None


def _is_code(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) or canonical(cell) in USUAL


def _recurs(cell: str, column: list[str]) -> bool:
    """Whether the column has this value, or one that differs only in its digits."""
    shape = _DIGITS.sub("0", cell.casefold())
    return any(_DIGITS.sub("0", value.casefold()) == shape for value in column)


def _chance_of_record(pairs: list[tuple[str, list[str]]]) -> float:
    """That a record's text is so short, and its label one that no other has (Good-Turing)."""
    chance = 1.0
    for cell, column in pairs:
        short = sum(len(value.split()) <= len(cell.split()) for value in column)
        lone = sum(count == 1 for count in Counter(column).values())
        chance *= (min(short, lone) + 1) / (len(column) + 1)
    return chance
