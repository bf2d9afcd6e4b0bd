"""Find the header among a grid's first rows. A title may stand above it, or there may be none."""

from collections.abc import Sequence
from statistics import median_low
from typing import Any, TypeAlias

from cpcore.io.columns import Columns, word_count

Cells: TypeAlias = Sequence[Any]

TITLE_ROWS = 50
_NAME_WORDS = 4


def find_header(rows: Sequence[Cells], columns: Columns) -> int | None:
    """Its position. None is a table with no header, which only `columns.guesses` allows."""
    if not rows:
        return None
    named = [at for at, row in enumerate(rows[:TITLE_ROWS]) if columns.named_in(row)]
    for at in sorted(named, key=lambda at: -columns.named_in(rows[at])):
        if _stands_above_the_data(rows, at, columns.named_in(rows[at])):
            return at
    width = median_low([len(filled(row)) for row in rows if filled(row)] or [0])
    # A header has a cell for each column, except perhaps for one of row numbers.
    least = width - (width > 2)
    first = next((at for at, row in enumerate(rows) if len(filled(row)) >= max(least, 1)), 0)
    return first if not columns.guesses or _differs_from_the_data(rows, first) else None


def filled(row: Cells) -> list[Any]:
    return [cell for cell in row if cell is not None and str(cell).strip()]


def _stands_above_the_data(rows: Sequence[Cells], at: int, names: int) -> bool:
    """A data row may hold a column's name too, such as the value `text`."""
    width = len(filled(rows[at]))
    wide = [number for number in range(at) if len(filled(rows[number])) >= width]
    if not wide or names > 1:
        return True
    if not all(map(_is_name, filled(rows[at]))):
        return False
    if width == 1:
        return len(wide) <= 2 and not any(map(_is_sentence, filled(rows[wide[-1]])))
    # Lines such as `Exported, 2024-03-01` are as wide as a table of two columns.
    return wide[-1] < at - 1 or not any(all(map(_is_name, filled(rows[n]))) for n in wide)


def _differs_from_the_data(rows: Sequence[Cells], at: int) -> bool:
    """Whether some cell is words above numbers, or the row is names above a column of prose."""
    verdicts = []
    for place, cell in enumerate(rows[at]):
        below = [row[place] for row in rows[at + 1 :] if place < len(row) and filled([row[place]])]
        if not filled([cell]) or not below:
            continue
        words = median_low(map(word_count, below))
        if word_count(cell) and not any(map(word_count, below)):
            return True
        if words >= 2:
            verdicts.append(_is_name(cell) and 2 * word_count(cell) <= words)
    return any(verdicts) if verdicts else len(filled(rows[at])) > 1 and all(map(_is_name, rows[at]))


def _is_name(cell: object) -> bool:
    return 0 < word_count(cell) <= _NAME_WORDS and not _is_sentence(cell)


def _is_sentence(cell: object) -> bool:
    return str(cell).rstrip().endswith((".", "!", "。"))
