"""Text files as grids: CSV, tab-separated, or a text on each line."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

from cpcore.io.columns import Columns, fold
from cpcore.io.grids import Grid
from cpcore.io.headers import TITLE_ROWS, filled, find_header
from cpcore.spec.decoding import Dialect, open_text, suffix_of
from cpcore.spec.errors import InputError
from cpcore.spec.settings import MAX_CHARACTERS

_SEPARATORS = (",", ";", "\t", "|")
_WHOLE_LINES = "\x1f"  # a separator that text does not have
_OPENING_LINES = 200
_TOO_LONG = "field limit"  # in the csv module's message


@contextmanager
def csv_grid(path: Path, columns: Columns, dialect: Dialect, ragged: bool) -> Iterator[Grid]:
    """Unless it may be `ragged`, a row with too many cells or too few is refused."""
    csv.field_size_limit(MAX_CHARACTERS)
    with _lines(path, dialect) as lines:
        opening = [line[:100_000] for line in islice(lines, _OPENING_LINES)]
    separator = _separator(opening, columns, path, dialect)
    rows = list(csv.reader(opening, delimiter=separator))
    at = find_header(rows, columns)
    if separator == _WHOLE_LINES and suffix_of(path) == ".txt" and at is not None:
        at = at if columns.named_in(rows[at]) else None  # A list rarely has a header.
    header = rows[at] if at is not None and rows else None
    width = len(header or max(rows, key=len, default=[]))
    with _lines(path, dialect) as lines:
        is_list = header is None and suffix_of(path) == ".txt"
        literal = is_list or _quotes_are_text(islice(lines, at or 0, None), separator, width)
    with _lines(path, dialect) as lines:
        start = 0 if at is None else at + 1
        needed = _needed(header, columns) if header else 1
        widths = range(1, MAX_CHARACTERS) if ragged else range(needed, max(width, 1) + 1)
        checked = _rows(lines, path, separator, literal, start, widths)
        yield Grid(list(rows[: at or 0]), header, checked)


def bounded_lines(file: TextIO, path: Path) -> Iterator[str]:
    """A compressed file may hold one line of any length."""
    while line := file.readline(8 * MAX_CHARACTERS):
        if len(line) == 8 * MAX_CHARACTERS:
            raise InputError(
                f"A line of {path} is far past a document's limit of {MAX_CHARACTERS:,} "
                "characters. Split it."
            )
        yield line


@contextmanager
def _lines(path: Path, dialect: Dialect) -> Iterator[Iterator[str]]:
    with open_text(path, dialect) as file:
        yield bounded_lines(file, path)


def _separator(opening: list[str], columns: Columns, path: Path, dialect: Dialect) -> str:
    """The one under which a header names the columns, or else the rows have one width."""
    if dialect.separator and dialect.is_binding:
        return dialect.separator

    def fit(separator: str) -> tuple[int, float, int]:
        rows = list(csv.reader(opening, delimiter=separator))
        at = find_header(rows, columns)
        if at is not None and rows and (named := columns.named_in(rows[at])):
            return named, 1, len(rows[at])
        widths = Counter(len(row) for row in rows[at or 0 :] if filled(row))
        width = len(rows[at or 0]) if rows else 0
        share = widths[width] / max(widths.total(), 1)
        # Prose has commas too, but a space follows them.
        is_prose = separator != "\t" and all(
            cell.startswith(" ") for row in rows[1:TITLE_ROWS] for cell in row[1:] if cell
        )
        is_list = at is None and (is_prose or (suffix_of(path) == ".txt" and separator != "\t"))
        return (0, share, width) if width > 1 and share > 0.8 and not is_list else (0, 0, 1)

    preferred = (dialect.separator, "\t" if suffix_of(path) != ".csv" else None)
    fits = {each: fit(each) for each in filter(None, (*preferred, *_SEPARATORS))}
    best, other, *_ = sorted(fits, key=fits.__getitem__, reverse=True)
    if fits[best][2] == 1:
        return _WHOLE_LINES
    if fits[best] == fits[other] and best != dialect.separator:
        raise InputError(
            f"{path} reads as well with {best!r} as with {other!r}. Name one with --separator."
        )
    return best


def _quotes_are_text(lines: Iterable[str], separator: str, width: int) -> bool:
    """Databases write tab-separated lines with no quoting, and people type lists that way."""
    if separator == _WHOLE_LINES:
        return not _is_valid(lines, separator)
    has_stray = False
    for line in lines if separator == "\t" else ():
        if line.strip() and line.count(separator) != width - 1:
            return False
        has_stray = has_stray or ('"' in line and not _is_valid([line], separator))
    return has_stray


def _is_valid(lines: Iterable[str], separator: str) -> bool:
    try:
        return all(True for _ in csv.reader(lines, delimiter=separator, strict=True))
    except csv.Error as error:
        return _TOO_LONG in str(error)  # That is refused when the rows are read.


def _needed(header: list[str], columns: Columns) -> int:
    """A row may lack cells at its end, but none that is asked for."""
    asked = set(map(fold, (*columns.required, *columns.optional))) if columns.required else ()
    return max((at for at, name in enumerate(header, 1) if fold(name) in asked), default=1)


def _rows(
    lines: Iterable[str], path: Path, separator: str, literal: bool, start: int, widths: range
) -> Iterator[list[str]]:
    rows = csv.reader(lines, delimiter=separator, quotechar=None if literal else '"', strict=True)
    try:
        for cells in islice(rows, start, None):
            is_short = len(cells) < widths.start and filled(cells)
            if is_short or (len(cells) >= widths.stop and filled(cells[widths[-1] :])):
                raise csv.Error(f"it has {len(cells)} cells and the header has {widths[-1]}")
            yield cells
    except csv.Error as error:
        if _TOO_LONG in str(error):
            raise InputError(
                f"A cell at line {rows.line_num} of {path} is past the limit of "
                f"{MAX_CHARACTERS:,} characters. Split it, or close its quote if that is open."
            ) from error
        raise InputError(
            f"Line {rows.line_num} of {path} is not valid CSV: {error}. Put quotes around each "
            f"cell that holds {separator!r}, and double any quote inside one. If that is not the "
            "file's separator, name it with --separator."
        ) from error
