"""Lines and tables on standard output."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

MOST_ROWS = 30
_LOG_WIDTH = 160


def brief(text: str, width: int = 90) -> str:
    plain = " ".join(text.split())
    return plain if len(plain) <= width else f"{plain[: width - 3]}..."


def table(headers: Iterable[str], rows: Sequence[Iterable[str]], most: int | None = None) -> None:
    """A header that starts with `>` is a column of numbers. Only the last column wraps."""
    columns = [
        Column(header.lstrip(">"), justify="right" if header[0] == ">" else "left", no_wrap=True)
        for header in headers
    ]
    columns[-1].no_wrap = False
    shown = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows[:most]:
        shown.add_row(*map(_printable, row))
    if shown.row_count < len(rows):
        shown.add_row(f"and {len(rows) - shown.row_count:,} more")
    _console().print(shown)


def line(text: str) -> None:
    _console().print(_printable(text), soft_wrap=True)


def _console() -> Console:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _LOG_WIDTH
    return console


def _printable(text: str) -> str:
    """Users' text must neither reach the terminal as escape codes, nor fail in its encoding."""
    plain = "".join(character if character.isprintable() else " " for character in text)
    encoding = sys.stdout.encoding or "utf-8"
    return plain.encode(encoding, errors="replace").decode(encoding)
