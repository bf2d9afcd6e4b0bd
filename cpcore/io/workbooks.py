"""Spreadsheets as grids."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile, is_zipfile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from cpcore.io.account import Account
from cpcore.io.columns import SAMPLE_ROWS, Columns
from cpcore.io.grids import Grid, rows_of
from cpcore.io.headers import find_header
from cpcore.spec.decoding import open_bytes
from cpcore.spec.errors import InputError

MAX_UNPACKED_BYTES = 1_000_000_000
_EXACT = 2**53  # Larger floats are not whole numbers to the last digit.


@contextmanager
def sheet_grid(path: Path, columns: Columns, account: Account) -> Iterator[Grid]:
    """The one visible sheet that has the columns."""
    sheets = _visible_sheets(path)
    fits = {sheet.name: _fit(sheet, columns, path) for sheet in sheets}
    best = [sheet for sheet in sheets if fits[sheet.name] == max(fits.values())]
    if len(best) > 1 and fits[best[0].name]:
        raise InputError(
            f"The sheets {best[0].name!r} and {best[1].name!r} of {path} both have the columns. "
            "Hide one, or save it apart."
        )
    if not best:
        yield Grid([], None, iter(()))
        return
    sheet = max(best, key=lambda each: each.height)
    account.sheet = sheet.name
    account.unread_sheets = [name for name in fits if name != sheet.name]
    yield _grid(sheet, columns)


def refuse_huge(file: IO[bytes], path: Path) -> None:
    """An Office file is read whole, and is a zip file that may unpack to any size."""
    if is_zipfile(file):
        size = sum(member.file_size for member in ZipFile(file).infolist())
    else:
        size = file.seek(0, 2)
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{path} unpacks to more than the limit of 1 GB. Save it as text.")
    file.seek(0)


def _visible_sheets(path: Path) -> list[CalamineSheet]:
    try:
        with open_bytes(path) as file:
            refuse_huge(file, path)
            book = CalamineWorkbook.from_filelike(file)
        sheets = [
            book.get_sheet_by_name(about.name, load_merged_cells=False)
            for about in book.sheets_metadata
            if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
    except CalamineError as error:
        raise InputError(
            f"Cannot read {path}: {error}. Save it again, with no password."
        ) from error
    return [sheet for sheet in sheets if sheet.height]


def _grid(sheet: CalamineSheet, columns: Columns) -> Grid:
    def rows() -> Iterator[list[Any]]:
        return ([_plain(cell) for cell in row] for row in sheet.iter_rows())

    empty = sheet.total_height - sheet.height + 1
    opening = list(islice(rows(), empty, empty + SAMPLE_ROWS))
    if (at := find_header(opening, columns)) is None:
        return Grid([], None, islice(rows(), empty, None))
    above = [*[[]] * empty, *opening[:at]]
    return Grid(above, opening[at], islice(rows(), empty + at + 1, None))


def _fit(sheet: CalamineSheet, columns: Columns, path: Path) -> int:
    """Best is a header that names the columns, then a table with a header, then any text."""
    grid = _grid(sheet, columns)
    if named := columns.named_in(grid.header or []):
        return 2 + min(named, len(columns.required) or 1)
    try:
        found = bool(columns.required) and any(islice(rows_of(grid, columns, path, Account()), 1))
    except InputError:
        return 0
    return found * (1 + (grid.header is not None))


def _plain(cell: Any) -> Any:
    """A sheet has only floats, and gives an empty cell as text."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _EXACT:
        return int(cell)
    return None if cell == "" else cell
