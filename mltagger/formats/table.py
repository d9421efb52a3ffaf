"""CSV and TSV tables: finding what parts their cells."""

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from mltagger.core.errors import UserError, listing
from mltagger.core.record import Record
from mltagger.formats.header import SAMPLE_ROWS, Names, filled, first_row, read_grid
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading
from mltagger.formats.rows import Cells, table_rows

_NO_SEPARATOR = "\x1f"
_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
_SPELT = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class _Split(NamedTuple):
    """The first rows under one separator.

    Attributes:
        named: How many of the text and label columns the first row names.
        evenness: The share of the other rows that are as wide as it.
        tidy: Whether no cell keeps a stray quote, or starts with a space as after a text's comma.
    """

    named: int
    is_parted: bool
    evenness: float
    tidy: bool
    separator: str
    sample: list[Cells]
    first: list[str]


def has_named_header(lines: Lines, reading: Reading, needs_label: bool) -> bool:
    best = next(iter(_best_splits(lines, reading)), None)
    if best is None or not best.is_parted or best.evenness < (0.5 if best.named == 2 else 0.8):
        return False
    is_prose = best.first[-1].rstrip().endswith((".", "!", "?"))
    return best.named == 2 or (best.named == 1 and not needs_label and not is_prose)


def read_table(lines: Lines, reading: Reading) -> tuple[str, Iterator[Record]]:
    splits, settings = _best_splits(lines, reading), reading.settings
    if not splits:
        deque(table_rows(lines, lines, ",", False), maxlen=0)  # Raises what went wrong, if any.
        return "no rows", iter(())
    best = splits[0]
    if len(splits) > 1 and (best.separator != "\t" or lines.suffix == ".csv"):
        raise UserError(
            f"The cells of {lines.name} could be parted by "
            f"{listing(split.separator for split in splits)}. Say which, with --separator."
        )
    if not (best.is_parted or best.named or settings.text_column or settings.header is not None):
        raise UserError(
            f"{lines.name} has one column, and no header that names it. "
            + (
                "Labelled data needs a text and a label in each row: name --separator."
                if reading.labelled
                else "Put `text` on the first line, or name --noheader or --input_format=text."
            )
        )
    spaced = best.named > 0 and best.is_parted and all(x[:1] == " " for x in best.first[1:])
    sample = _sample(lines, best.separator, spaced) if spaced else best.sample
    rows = table_rows(lines, lines, best.separator, spaced)
    layout, records = read_grid(sample, rows, lines.place, lines, reading)
    parted = _SEPARATORS.get(best.separator, repr(best.separator))
    return f"{parted if best.is_parted else 'one column'}, {layout}", records


def _best_splits(lines: Lines, reading: Reading) -> list[_Split]:
    """A header that names columns beats even rows. Splits that fit equally are all given."""
    names, given = Names(reading), reading.settings.separator
    if given and len(given := _SPELT.get(given.casefold(), given)) != 1:
        raise UserError(f"separator must be one character, or tab, but is {given!r}.")
    splits = []
    for separator in [given] if given else [*_SEPARATORS, _NO_SEPARATOR]:
        if not (sample := _sample(lines, separator, False)):
            continue
        start = first_row(sample, names)
        first, others = sample[start][1], [cells for _, cells in sample[start + 1 :]]
        named = names.count(first)
        usual = Counter(len(cells) for _, cells in sample[start:]).most_common(1)[0][0]
        is_parted = len(first) > 1 and (usual > 1 or (named > 0 and filled(first) > 1))
        if is_parted or given or separator == _NO_SEPARATOR:
            even = [len(cells) == len(first) for cells in others] or [True]
            cells = [cell for _, row in sample[start:] for cell in row]
            tidy = not any(cell[:1] == " " or cell.count('"') % 2 for cell in cells)
            splits.append(
                _Split(named, is_parted, sum(even) / len(even), tidy, separator, sample, first)
            )
    best = max((split[:4] for split in splits), default=None)
    return [split for split in splits if split[:4] == best]


def _sample(lines: Lines, separator: str, spaced: bool) -> list[Cells]:
    with suppress(UserError):
        return list(islice(table_rows(lines.head, lines, separator, spaced, False), SAMPLE_ROWS))
    return []
