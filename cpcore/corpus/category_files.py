"""Categories from any file: a list, YAML, or a table."""

import os
import re
from itertools import islice
from pathlib import Path

from cpcore.corpus.columns import Columns, Row
from cpcore.corpus.documents import as_text
from cpcore.corpus.formats import DETECT, GRIDS, is_table, read_rows, reading
from cpcore.files import local_copy
from cpcore.spec.categories import (
    KEYS,
    LISTS,
    MAX_CATEGORIES,
    Category,
    CategoryList,
    load_categories,
)
from cpcore.spec.decoding import suffix_of
from cpcore.spec.errors import InputError

_NAMES = ("name", "category", "categories", "label")


def read_categories(source: CategoryList) -> tuple[Category, ...]:
    """`source` may be a URL too."""
    if not isinstance(source, str | os.PathLike):
        return load_categories(source)
    with local_copy(os.fspath(source)) as path:
        if not is_table(path) or suffix_of(path) == ".json" or not path.exists():
            return load_categories(path)
        return load_categories(_bare_names(path) or _entries(path))


def _bare_names(path: Path) -> list[str] | None:
    """Those of a single column with no header."""
    if not (cells := GRIDS.get(suffix_of(path))):
        return None
    columns = Columns({}, _NAMES)
    with reading(path):
        rows = cells(path, columns, DETECT)
        if columns.named_in(map(as_text, first := next(rows, []))):
            return None
        names = [
            [text for cell in row if (text := as_text(cell).strip())] for row in [first, *rows]
        ]
    if any(len(row) > 1 for row in names):
        raise InputError(f"{path} has several columns, and none called `name`. Add a header.")
    return [row[0] for row in names if row]


def _entries(path: Path) -> list[Row]:
    """At most one past the limit, which is enough to refuse the file."""
    rows = read_rows(path, Columns({}, (*_NAMES, *KEYS)))
    return list(islice(filter(None, map(_entry, rows)), MAX_CATEGORIES + 1))


def _entry(row: Row) -> Row:
    cells = {key: text for key, cell in row.items() if (text := as_text(cell).strip())}
    names = [cells.pop(key) for key in _NAMES if key in cells]
    entry: Row = {
        key: re.split("[;,|\n]", text) if key in LISTS else text for key, text in cells.items()
    }
    return entry | {"name": names[0]} if names else entry
