"""Rows of cells, from a CSV file or a sheet, as rows by column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from cpcore.io.account import Account
from cpcore.io.columns import SAMPLE_ROWS, Columns, Row
from cpcore.io.headers import Cells, filled


@dataclass(frozen=True)
class Grid:
    above: Sequence[Cells]  # the rows above the header
    header: Cells | None
    rows: Iterator[Cells]  # those under the header


def column_names(header: Cells) -> list[str]:
    return [str(cell) if filled([cell]) else f"column {at}" for at, cell in enumerate(header, 1)]


def rows_of(grid: Grid, columns: Columns, where: object, account: Account) -> Iterator[Row]:
    opening = list(islice(grid.rows, SAMPLE_ROWS))
    if not any(map(filled, [grid.header or [], *opening])):
        return
    width = max(map(len, [grid.header or [], *opening]))
    names = column_names([*(grid.header or []), *[None] * width][:width])
    used = [at for at in range(width) if any(filled(row[at : at + 1]) for row in opening)]
    used = sorted({*used, *(at for at, cell in enumerate(grid.header or []) if filled([cell]))})
    present = (
        names[: len(grid.header)] if grid.header and len(used) > 1 else [names[n] for n in used]
    )
    found = columns.find(present, where, [dict(zip(names, row, strict=False)) for row in opening])
    account.header_row, account.columns = len(grid.above) + 1 if grid.header else 0, found
    positions = {name: names.index(column) for name, column in found.items()}
    waiting, started = 0, grid.header is not None
    for row in chain(opening, grid.rows):
        if all(cell is None or not str(cell).strip() for cell in row):
            waiting += 1
            continue
        if len(used) > 1 and row == grid.header:
            account.skipped += 1
            continue
        # In a file of one column, an empty row between others is an empty text.
        if len(used) == 1 and started:
            yield from (dict.fromkeys(positions) for _ in range(waiting))
        else:
            account.skipped += waiting
        waiting, started = 0, True
        yield {name: row[at] if at < len(row) else None for name, at in positions.items()}
    account.skipped += waiting
