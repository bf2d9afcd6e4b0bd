"""Categories from any file: a list, YAML, or a table."""

import os
import re
import warnings
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from cpcore.categories.category import (
    KEYS,
    LISTS,
    MAX_CATEGORIES,
    Category,
    CategoryList,
    load_categories,
)
from cpcore.categories.lists import HEADINGS, is_pasted, pasted_entry, read_entries
from cpcore.io.columns import Columns, Row, fold
from cpcore.io.documents import as_text
from cpcore.io.formats import is_grid, is_table, open_grid, read_rows
from cpcore.io.grids import column_names
from cpcore.io.headers import filled
from cpcore.io.storage import local_copy
from cpcore.spec.decoding import DETECT, Dialect, suffix_of
from cpcore.spec.errors import InputError, Note
from cpcore.spec.yaml_files import read_text

_SPELLINGS = {key: key for key in KEYS} | {
    **dict.fromkeys(("alias", "synonyms"), "aliases"),
    **dict.fromkeys(("parent category", "parent_category"), "parent"),
    **{"definition": "description", "catch all": "catch_all"},
}
_COLUMNS = Columns({}, (*HEADINGS, *_SPELLINGS))
_TABBED = re.compile(r"\S\t+\S")


def read_categories(source: CategoryList, dialect: Dialect = DETECT) -> tuple[Category, ...]:
    """`source` may be a URL too."""
    if not isinstance(source, str | os.PathLike):
        return load_categories(source)
    with local_copy(os.fspath(source)) as path:
        is_tabbed = suffix_of(path) == ".txt" and _TABBED.search(
            read_text(path, "categories", dialect)
        )
        if not is_tabbed and (not is_table(path) or suffix_of(path) == ".json"):
            return load_categories(read_entries(path, dialect))
        entries = _of_grid(path, dialect) if is_grid(path) else _of_records(path, dialect)
        # One past the limit is enough to refuse the file.
        return load_categories(list(islice(entries, MAX_CATEGORIES + 1)))


def _of_records(path: Path, dialect: Dialect) -> Iterator[Row]:
    rows = list(islice(read_rows(path, Columns({}, others=True), dialect), MAX_CATEGORIES + 1))
    keys = _keys(list(dict.fromkeys(name for row in rows for name in row)), path)
    return filter(None, (_entry(row, keys) for row in rows))


def _of_grid(path: Path, dialect: Dialect) -> Iterator[Any]:
    with open_grid(path, _COLUMNS, dialect, ragged=True) as grid:
        rows = list(islice(filter(filled, grid.rows), 2 * MAX_CATEGORIES))
    pasted = [row for row in rows if is_pasted(as_text(filled(row)[0]))]
    rows, header = [row for row in rows if row not in pasted], grid.header or []
    yield from filter(None, (pasted_entry(",".join(map(as_text, filled(x)))) for x in pasted))
    if all(len(filled(row)) <= 1 for row in [header, *rows]):
        yield from _of_one_column([*grid.above, header], [filled(row)[0] for row in rows], path)
        return
    keys = _keys(names := column_names(header), path)
    for row in rows:
        if filled(row[len(names) :]):
            raise InputError(
                f"The row of {as_text(row[0])!r} in {path} has more cells than the header. Put "
                "quotes around each cell that holds the separator."
            )
        yield from filter(None, [_entry(dict(zip(names, row, strict=False)), keys)])


def _of_one_column(opening: list[Any], names: list[Any], path: Path) -> Iterator[str]:
    """`opening` ends with what may be a header. A category may also be called `label`."""
    *above, last = [[as_text(cell) for cell in filled(row)] for row in opening]
    is_heading = bool(last) and fold(last[0]) in HEADINGS
    if is_heading and above and above[-1] and sum(map(bool, above)) == 1:
        raise InputError(
            f"In {path}, {above[-1][0]!r} may be a category, or a title above the header "
            f"{last[0]!r}. Put an empty row under a title, or a header `name` above the categories."
        )
    is_header = is_heading and not (above and above[-1])
    return chain(*([] if is_header else [*above, last]), map(as_text, names))


def _keys(columns: list[str], path: Path) -> dict[str, str]:
    """Each column's key. The first of `HEADINGS` that the table has holds the names."""
    folded = [fold(column) for column in columns]
    if not (heading := next((each for each in HEADINGS if each in folded), None)):
        raise InputError(f"{path} has several columns, and none called `name`. Add a header.")
    known = _SPELLINGS | {heading: "name"}
    keys = {column: known[fold(column)] for column in columns if fold(column) in known}
    if unused := [repr(column) for column in columns if column not in keys]:
        warnings.warn(
            f"These columns of {path} are not used: {', '.join(unused)}. Those that cpcore knows "
            f"are {', '.join(KEYS)}.",
            Note,
            stacklevel=1,
        )
    return keys


def _entry(row: Row, keys: dict[str, str]) -> Row:
    cells = {keys[c]: text for c in keys if (text := as_text(row.get(c)).strip())}
    return {key: re.split("[;,|\n]", text) if key in LISTS else text for key, text in cells.items()}
