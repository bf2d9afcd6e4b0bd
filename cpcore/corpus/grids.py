"""CSV files and spreadsheets: rows of cells, under a header that may not come first."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TextIO
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cpcore.corpus.columns import Columns, Row
from cpcore.spec.decoding import open_bytes, open_text, suffix_of
from cpcore.spec.errors import InputError
from cpcore.spec.settings import MAX_CHARACTERS

MAX_WORKBOOK_BYTES = 1_000_000_000  # unpacked
_SEPARATORS = (",", ";", "\t", "|")
_TITLE_ROWS = 50


@dataclass(frozen=True)
class Dialect:
    """What the user says of a text file. None has it detected."""

    encoding: str | None = None
    separator: str | None = None

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError as error:
            raise InputError(f"Unknown encoding {self.encoding!r}. Try utf-8 or cp1252.") from error
        if self.separator and self.separator.lower() in {"tab", r"\t"}:
            object.__setattr__(self, "separator", "\t")
        if self.separator and (len(self.separator) > 1 or self.separator in '"\r\n'):
            raise InputError(f"The separator is {self.separator!r}. Give one character, or `tab`.")


def csv_cells(path: Path, columns: Columns, dialect: Dialect) -> Iterator[list[str]]:
    """The header, and then each row."""
    csv.field_size_limit(MAX_CHARACTERS)
    with open_text(path, dialect.encoding) as file:
        lines = bounded_lines(file, path)
        opening = list(islice(lines, _TITLE_ROWS))
        if not any(line.strip() for line in opening):
            return
        skipped, separator = _find_header(opening, columns, path, dialect.separator)
        rows = csv.reader(chain(opening[skipped:], lines), delimiter=separator, strict=True)
        try:
            yield (header := next(rows))
            names = _numbered(header)
            wanted = Columns(columns.required, columns.optional).find(names, path).values()
            needed = max(map(names.index, wanted)) + 1 if columns.required else 1
            for cells in filter(None, rows):
                blank = not "".join(cells).strip()
                if not blank and (len(cells) < needed or "".join(cells[len(header) :]).strip()):
                    raise csv.Error(f"it has {len(cells)} cells and the header has {len(header)}")
                yield cells
        except csv.Error as error:
            raise InputError(
                f"Line {skipped + rows.line_num} of {path} is not valid CSV: {error}. Put quotes "
                f"around each cell that holds {separator!r}, and double any quote inside one. If "
                "that is not the file's separator, name it with --separator."
            ) from error


def sheet_cells(path: Path, columns: Columns, _dialect: Dialect) -> Iterator[list[Any]]:
    """The same, of the one visible sheet that has the columns."""
    try:
        with open_bytes(path) as file:
            _refuse_huge(file, path)
            book = CalamineWorkbook.from_filelike(file)
        found = []
        for about in book.sheets_metadata:
            if (about.typ, about.visible) != (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
                continue
            if not (sheet := book.get_sheet_by_name(about.name, load_merged_cells=False)).height:
                continue
            opening = islice(sheet.iter_rows(), sheet.total_height - sheet.height + 1 + _TITLE_ROWS)
            fits = [columns.named_in(map(str, row)) if any(row) else -1 for row in opening]
            found.append((max(fits), fits.index(max(fits)), sheet))
    except CalamineError as error:
        raise InputError(
            f"Cannot read {path}: {error}. Save it again, with no password."
        ) from error
    best = [each for each in found if each[0] == max(fit for fit, _, _ in found)]
    if len(best) > 1 and best[0][0] > 0:
        raise InputError(
            f"The sheets {best[0][2].name!r} and {best[1][2].name!r} of {path} both have the "
            "columns. Hide one, or save it apart."
        )
    for _, skipped, sheet in best[:1]:
        yield from islice(sheet.iter_rows(), skipped, None)


def under_header(cells: Iterable[list[Any]], columns: Columns, path: Path) -> Iterator[Row]:
    rows = iter(cells)
    if (header := next(rows, None)) is None:
        return
    names = _numbered(header)
    positions = {name: names.index(each) for name, each in columns.find(names, path).items()}
    for row in rows:
        # In a file of one column, an empty cell is an empty text. In a wider one it is a spacer.
        if len(header) == 1 or (row != header and any(str(cell).strip() for cell in row)):
            yield {name: row[at] if at < len(row) else "" for name, at in positions.items()}


def bounded_lines(file: TextIO, path: Path) -> Iterator[str]:
    """A compressed file may hold one line of any length."""
    while line := file.readline(8 * MAX_CHARACTERS):
        if len(line) == 8 * MAX_CHARACTERS:
            raise InputError(
                f"A line of {path} is far past a document's limit of {MAX_CHARACTERS:,} "
                "characters. Split it."
            )
        yield line


def _numbered(header: Sequence[object]) -> list[str]:
    return [str(cell) if str(cell).strip() else f"column {at}" for at, cell in enumerate(header, 1)]


def _find_header(
    lines: Sequence[str], columns: Columns, path: Path, given: str | None
) -> tuple[int, str]:
    """The first line that names the columns, and the separator under which it does."""
    separators = sorted(_SEPARATORS, key=lambda each: each != "\t" or suffix_of(path) != ".tsv")

    def fit(candidate: tuple[int, str]) -> tuple[int, int, int]:
        number, separator = candidate
        cells = next(csv.reader([lines[number][:100_000]], delimiter=separator), [])
        return columns.named_in(cells) if "".join(cells).strip() else -1, -number, len(cells)

    candidates = [
        (at, each) for at in range(len(lines)) for each in ([given] if given else separators)
    ]
    best, *others = sorted(candidates, key=fit, reverse=True)
    if others and fit(best) == fit(others[0]) and fit(best)[0] > 0 and fit(best)[2] > 1:
        raise InputError(
            f"The header of {path} reads as well with {best[1]!r} as with {others[0][1]!r}. Name "
            "one with --separator."
        )
    return best


def _refuse_huge(file: IO[bytes], path: Path) -> None:
    """A workbook is read whole, and is a zip file that may unpack to any size."""
    if is_zipfile(file):
        size = sum(member.file_size for member in ZipFile(file).infolist())
    else:
        size = file.seek(0, 2)
    if size > MAX_WORKBOOK_BYTES:
        raise InputError(f"{path} unpacks to more than the limit of 1 GB. Save it as CSV.")
    file.seek(0)
