"""Tables of figures, as data that a terminal or a Markdown file can show."""

from collections.abc import Iterable
from typing import NamedTuple


class Figures(NamedTuple):
    title: str
    headers: list[str]
    rows: list[list[str]]


def as_markdown(tables: Iterable[Figures]) -> str:
    """Padded, so that it reads as well in a terminal."""
    return "\n\n".join(map(_markdown, tables)) + "\n"


def _markdown(table: Figures) -> str:
    widths = [max(4, *map(len, column)) for column in zip(table.headers, *table.rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(cells: list[str]) -> str:
        first, *rest = zip(cells, widths, strict=True)
        padded = [first[0].ljust(first[1]), *(cell.rjust(width) for cell, width in rest)]
        return f"| {' | '.join(padded)} |"

    return "\n".join([table.title, "", *map(line, [table.headers, rule, *table.rows])])
