"""CSV and TSV tables as people save them: any usual separator, and a title above the header."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from mltagger.core.errors import UserError
from mltagger.core.labels import USUAL, canonical
from mltagger.core.record import Record
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading, numbering_repeats, plain_name
from mltagger.formats.records import LABEL_NAMES, TEXT_NAMES, RecordReader
from mltagger.formats.rows import Row, quote_error, table_rows

_NO_SEPARATOR = "\x1f"
_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
_TITLE_ROWS = 20
_NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?\s*")


@dataclass
class _Layout:
    separator: str
    sample: list[Row]  # From the header or first record on.
    named: int  # How many of the text and label columns the first row names.
    evenness: float  # The share of rows that are as wide as the first.
    titled: bool  # Whether all rows above the first are narrower, as a title is.


def has_named_header(lines: Lines, reading: Reading, needs_label: bool) -> bool:
    layout = _find_layout(lines, reading)
    if layout is None or layout.separator == _NO_SEPARATOR:
        return False
    if not layout.titled and (needs_label or layout.named < 2):
        return False
    if layout.named < 2 and layout.sample[0][1][-1].rstrip().endswith((".", "!", "?")):
        return False  # Prose, with a word such as "text" between commas.
    return layout.named == 2 or (layout.named == 1 and not needs_label and layout.evenness >= 0.8)


def read_table(lines: Lines, reading: Reading) -> tuple[str, Iterator[Record]]:
    layout = _find_layout(lines, reading)
    if layout is None:
        return "no rows", iter(())
    start, first = layout.sample[0]
    if len(first) == 1 and not layout.named and not reading.settings.text_column:
        raise UserError(
            f"{lines.name} has one column, and no header that names it. "
            + (
                "Labelled data needs a text and a label in each row."
                if reading.labelled
                else "Put `text` on the first line, or name --text_column or --input_format=text."
            )
        )
    headed = bool(layout.named) or not _is_record(first, [row for _, row in layout.sample[1:]])
    names = (
        numbering_repeats(map(str.strip, first))
        if headed
        else [str(n) for n in range(1, len(first) + 1)]
    )
    spaced = headed and len(first) > 1 and all(name.startswith(" ") for name in first[1:])

    def record(cells: list[str]) -> dict[str, str]:
        return dict(zip(names, cells + [""] * len(names), strict=False))

    sample = [record(cells) for _, cells in layout.sample[headed:]] or [record([])]
    reader = RecordReader(sample, lines.name, reading, "table")
    for name in filter(None, (reader.text, reader.label)):
        if f"{name} (2)" in names:
            raise UserError(f"{lines.name} has two columns named {name!r}. Rename one.")

    header_cells = [cell.strip() for cell in first] if headed else None
    labels = {row[reader.label].strip() for row in sample} - {""} if reader.label else set()

    def is_row(line: str) -> bool:
        cells = line.split(layout.separator)
        return len(cells) == len(names) and record(cells)[str(reader.label)].strip() in labels

    def sentences() -> Iterator[Record]:
        for number, cells in table_rows(lines, lines, layout.separator, spaced):
            if number < start or [cell.strip() for cell in cells] == header_cells:
                continue
            # A stray quote is valid CSV if a second one happens to close it, rows later.
            pieces = layout.separator.join(cells).split("\n")
            if labels and len(pieces) > 1 and all(map(is_row, pieces)):
                raise quote_error(lines.place(number), f"it swallows {len(pieces) - 1} row(s)")
            if any(cell.strip() for cell in cells[len(names) :]):
                raise UserError(
                    f"{lines.place(number)} has {len(cells)} cells, but the table has "
                    f"{len(names)} columns. Put quotes around a text that holds the separator."
                )
            yield reader.sentence(record(cells), lines.place(number))

    header = f"header on line {start}" if headed else "no header"
    separator = _SEPARATORS.get(layout.separator, "one column")
    return f"{separator}, {header}, {reader.layout}", sentences()


def _find_layout(lines: Lines, reading: Reading) -> _Layout | None:
    """Tries each separator on the first rows. A header that names columns beats even rows."""
    known = [
        {*usual, *(plain_name(getattr(s, key)) for s in (reading.settings, reading.trained) if s)}
        for key, usual in (("text_column", TEXT_NAMES), ("label_column", LABEL_NAMES))
    ]
    known = [{n for n in names if not n.isdecimal()} - {"none"} for names in known]
    layouts = []
    for separator in [*_SEPARATORS, _NO_SEPARATOR]:
        rows: list[Row] = []
        try:
            rows.extend(islice(table_rows(lines.head, lines, separator, False, strict=False), 200))
        except UserError:
            continue
        if rows and (layout := _layout(separator, rows, known)):
            layouts.append(layout)
    if not layouts and any(line.strip() for line in lines.head):
        deque(table_rows(lines.head, lines, ",", False), maxlen=0)  # Raises what went wrong.
    return max(
        layouts,
        key=lambda t: (t.named, t.separator != _NO_SEPARATOR, t.evenness),
        default=None,
    )


def _layout(separator: str, rows: list[Row], known: list[set[str]]) -> _Layout | None:
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    needed = 1 if separator == _NO_SEPARATOR else 2
    candidates = [index for index, count in enumerate(filled[:_TITLE_ROWS]) if count >= needed]
    if not candidates:
        return None

    def named(index: int) -> int:
        cells = {plain_name(cell) for cell in rows[index][1]}
        return bool(cells & known[0]) * (1 + bool(cells & known[1]))

    def width(index: int) -> int:
        return len(rows[index][1])

    start = max(candidates[:1] if needed == 1 else candidates, key=named)
    if not named(start):
        usual = Counter(map(width, range(len(rows)))).most_common(1)[0][0]
        if usual < needed:
            return None
        start = next((index for index in candidates if width(index) >= usual), start)
    sample = rows[start:]
    evenness = sum(len(cells) == width(start) for _, cells in sample) / len(sample)
    titled = all(count < filled[start] for count in filled[:start])
    return _Layout(separator, sample, named(start), evenness, titled)


def _is_record(first: list[str], others: list[list[str]]) -> bool:
    """Whether a first row without a known name is data: a number, a label or a long text."""
    return any(
        _NUMBER.fullmatch(cell)
        or canonical(cell) in USUAL
        or len(cell.split()) > 5
        or (cell.strip() and any(row[index : index + 1] == [cell] for row in others))
        for index, cell in enumerate(first)
        if plain_name(cell) not in LABEL_NAMES
    )
