"""The rows of a table, each with the line that it starts on."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

from mltagger.core.errors import UserError
from mltagger.core.text import MAX_CHARACTERS
from mltagger.formats.lines import Lines

type Cells = tuple[int, list[str]]  # A row, after the number of the line that it starts on.


def _quote_error(place: str, detail: object) -> UserError:
    return UserError(
        f"{place}: a quote opens in this row and is not closed where its cell ends, or the cell "
        f"has over {MAX_CHARACTERS:,} characters ({detail}). "
        'Close it, and write a quote inside a quoted text twice ("").'
    )


def table_rows(
    text: Iterable[str], lines: Lines, separator: str, spaced: bool, strict: bool = True
) -> Iterator[Cells]:
    """The rows that are not empty. In a tab-separated file, a quote may be just a character."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS + 1))
    tabbed, source = separator == "\t", iter(text)
    again: deque[str] = deque()
    used: list[str] = []

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(source, "")):
            used.append(line)
            yield line

    number, width = 1, 2
    while True:
        used.clear()
        fault = None
        reader = csv.reader(
            feed(), delimiter=separator, skipinitialspace=spaced, strict=strict or tabbed
        )
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            fault = error
        if tabbed and (fault or len(used) > 1) and _are_whole_rows(used, width):
            again.extendleft(reversed(used[1:]))
            del used[1:]
            cells = used[0].rstrip("\r\n").split("\t")
        elif fault and (strict or not tabbed):
            raise _quote_error(lines.place(number), fault)
        elif fault:
            cells = []  # The sample may end inside a quoted text.
        if any(cell.strip() for cell in cells) or (used[0].startswith('""') and len(cells) == 1):
            yield number, cells
            width = max(2, len(cells))
        number += len(used)


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Whether the first two lines are rows by themselves, not the halves of a quoted text."""
    return all(line.count("\t") + 1 >= width for line in list(filter(str.strip, lines))[:2])
