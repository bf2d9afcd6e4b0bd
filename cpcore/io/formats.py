"""Read named columns, row by row, from a table in any of the usual formats."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.io.account import Account
from cpcore.io.columns import SAMPLE_ROWS, Columns, Row, fold
from cpcore.io.delimited import bounded_lines, csv_grid
from cpcore.io.grids import Grid, rows_of
from cpcore.io.workbooks import sheet_grid
from cpcore.spec.decoding import DETECT, Dialect, open_text, read_at_most, reading, suffix_of
from cpcore.spec.errors import InputError

MAX_JSON_CHARACTERS = 300_000_000
_DELIMITED, _WORKBOOKS = (".csv", ".tsv"), (".xlsx", ".xlsm", ".xls", ".ods")


def is_table(path: Path) -> bool:
    """A `.txt` file is one only where it is named alone."""
    return suffix_of(path) in {*_DELIMITED, *_WORKBOOKS, *_RECORDS, ".parquet"}


def is_grid(path: Path) -> bool:
    return suffix_of(path) in {*_DELIMITED, *_WORKBOOKS, ".txt"}


@contextmanager
def open_grid(
    path: Path,
    columns: Columns,
    dialect: Dialect,
    account: Account | None = None,
    ragged: bool = False,
) -> Iterator[Grid]:
    if suffix_of(path) in _WORKBOOKS:
        opened = sheet_grid(path, columns, account or Account())
    else:
        opened = csv_grid(path, columns, dialect, ragged)
    with reading(path), opened as grid:
        yield grid


def read_rows(
    path: Path, columns: Columns, dialect: Dialect = DETECT, account: Account | None = None
) -> Iterator[Row]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    account = account or Account()
    with reading(path):
        if is_grid(path):
            with open_grid(path, columns, dialect, account) as grid:
                yield from rows_of(grid, columns, path, account)
        elif suffix_of(path) == ".parquet":
            yield from _read_parquet(path, columns, account)
        elif records := _RECORDS.get(suffix_of(path)):
            yield from _select(records(path, columns, dialect), columns, path, account)
        else:
            raise InputError(
                f"Cannot tell the format of {path}. Give a CSV, Excel, JSON or Parquet file, a "
                ".txt file with a text on each line, a mailbox, or a folder of documents."
            )


def _read_parquet(path: Path, columns: Columns, account: Account) -> Iterator[Row]:
    try:
        # Buffered, so one huge row group is not read whole.
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            names = file.schema_arrow.names
            opening = [] if columns.named_in(names) else islice(file.iter_batches(SAMPLE_ROWS), 1)
            sample = [row for batch in opening for row in batch.to_pylist()]
            account.columns = found = columns.find(names, path, sample)
            for batch in file.iter_batches(1_024, columns=list(dict.fromkeys(found.values()))):
                yield from (
                    batch.select(list(found.values())).rename_columns(list(found)).to_pylist()
                )
    except pa.ArrowException as error:
        raise OSError(error) from error


def _read_json_lines(path: Path, _columns: Columns, dialect: Dialect) -> Iterator[Row]:
    with open_text(path, dialect) as file:
        lines = enumerate(bounded_lines(file, path), 1)
        yield from (_parse_line(line, number, path) for number, line in lines if line.strip())


def _read_json(path: Path, columns: Columns, dialect: Dialect) -> Iterator[Row]:
    """A list of objects, alone or under one key; one object; or lines of them."""
    with open_text(path, dialect) as file:
        content = read_at_most(file, MAX_JSON_CHARACTERS, path, "Save it as JSON Lines, .jsonl.")
    try:
        parsed = json.loads(content) if content.strip() else []
    except (ValueError, RecursionError) as error:
        if str(error).startswith("Extra data"):
            return _read_json_lines(path, columns, dialect)
        raise InputError(f"{path} is not valid JSON. Fix this: {error}") from error
    if isinstance(parsed, dict):
        parsed = _records_in(parsed, columns)
    if not isinstance(parsed, list) or not all(isinstance(each, dict | str) for each in parsed):
        raise InputError(f"{path} holds no list of objects. Write one object for each row.")
    return ({"text": each} if isinstance(each, str) else each for each in parsed)


def _records_in(parsed: Row, columns: Columns) -> object:
    values = list(parsed.values())
    if columns.named_in(parsed):
        # pandas writes a table by columns unless it is told otherwise.
        if all(isinstance(column, dict) for column in values):
            return [{name: own.get(key) for name, own in parsed.items()} for key in values[0]]
        if all(isinstance(column, list) and len(column) == len(values[0]) for column in values):
            return [dict(zip(parsed, row, strict=True)) for row in zip(*values, strict=True)]
        return [parsed]
    lists = [each for each in values if isinstance(each, list) and each]
    return lists[0] if len(lists) == 1 else [parsed]


def _select(
    records: Iterator[Row], columns: Columns, path: Path, account: Account
) -> Iterator[Row]:
    if not (opening := list(islice(records, SAMPLE_ROWS))):
        return
    # Records may spell a key differently. Two spellings in one record are two columns.
    keys = {fold(key): key for record in reversed(opening) for key in record}
    present = list(dict.fromkeys([*opening[0], *keys.values()]))
    account.columns = found = columns.find(present, path, opening)
    for record in chain(opening, records):
        respelled = {keys.get(fold(key), key): value for key, value in record.items()} | record
        row = {name: respelled.get(key) for name, key in found.items()}
        yield row | {k: v for k, v in record.items() if columns.others and fold(k) not in keys}


def _parse_line(line: str, number: int, path: Path) -> Row:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(f"Line {number} of {path} is not a JSON object. Write one on each line.")
    return record


_RECORDS: dict[str, Callable[[Path, Columns, Dialect], Iterator[Row]]] = {
    ".json": _read_json,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
}
