"""Excel and OpenDocument workbooks. A sheet is read as a table."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from mltagger.core.errors import UserError, listing
from mltagger.core.record import Record
from mltagger.formats.header import SAMPLE_ROWS, filled, read_grid
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading, plain_name


def read_workbook(lines: Lines, reading: Reading) -> tuple[str, Iterator[Record]]:
    try:
        with lines.binary() as file, CalamineWorkbook.from_filelike(file) as book:
            sheet = _choose_sheet(book, lines.name, reading.settings.sheet)
            grid = sheet.to_python() if sheet else []
    except CalamineError as error:
        raise UserError(
            f"{lines.name} is no workbook that can be opened ({error}). Save it again with no "
            "password; or, if it is text, name --input_format=table."
        ) from None
    if sheet is None:
        return "no rows", iter(())
    numbered = enumerate(([*map(_as_text, row)] for row in grid), (sheet.start or (0,))[0] + 1)
    rows = [(number, cells) for number, cells in numbered if filled(cells)]
    if not rows:
        return "no rows", iter(())
    layout, records = read_grid(
        rows[:SAMPLE_ROWS], rows, lambda number: f"{lines.name}, row {number}", lines, reading
    )
    return f"sheet {sheet.name!r}, {layout}", records


def _choose_sheet(book: CalamineWorkbook, source: str, wanted: str | None) -> CalamineSheet | None:
    names, read = book.sheet_names, partial(book.get_sheet_by_name, load_merged_cells=False)
    if wanted is None:
        shown = (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
        sheets = [sheet for sheet in map(read, shown) if sheet.start]
        if len(sheets) > 1:
            raise UserError(
                f"{source} has the sheets {listing(sheet.name for sheet in sheets)}. "
                "Say which to read, with --sheet."
            )
        return next(iter(sheets), None)
    by_key = {str(number): name for number, name in enumerate(names, 1)}
    by_key |= {plain_name(name): name for name in names}
    if plain_name(wanted) not in by_key:
        raise UserError(f"{source} has no sheet {wanted!r}. Its sheets are {listing(names)}.")
    return read(by_key[plain_name(wanted)])


def _as_text(cell: Any) -> str:
    """A workbook keeps 1 as 1.0."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
