"""Read named columns, row by row, from a table in any of the usual formats."""

import json
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from zipfile import BadZipFile

import pyarrow as pa
import pyarrow.parquet as pq
from zstandard import ZstdError

from cpcore.corpus.columns import Columns, Row, fold
from cpcore.corpus.grids import Dialect, bounded_lines, csv_cells, sheet_cells, under_header
from cpcore.corpus.originals import FIELDS, read_reuters
from cpcore.spec.decoding import open_text, read_at_most, suffix_of
from cpcore.spec.errors import InputError

MAX_JSON_CHARACTERS = 300_000_000
GRIDS = {
    **dict.fromkeys((".csv", ".tsv"), csv_cells),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), sheet_cells),
}
DETECT = Dialect()
_RECORDS_TO_FIND_COLUMNS = 1_000
_DAMAGED = (OSError, EOFError, pa.ArrowException, BadZipFile, lzma.LZMAError, zlib.error, ZstdError)


def is_table(path: Path) -> bool:
    return suffix_of(path) in {*GRIDS, *_READERS}


def read_rows(path: Path, columns: Columns, dialect: Dialect = DETECT) -> Iterator[Row]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    # A spreadsheet saves tab-separated text as `.txt`.
    suffix = {".txt": ".tsv"}.get(suffix_of(path), suffix_of(path))
    with reading(path):
        if suffix in GRIDS:
            yield from under_header(GRIDS[suffix](path, columns, dialect), columns, path)
        elif suffix in _READERS:
            yield from _READERS[suffix](path, columns, dialect)
        else:
            raise InputError(
                f"Cannot tell the format of {path}. Give a CSV, Excel, JSON or Parquet file, or a "
                "folder of text files."
            )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file in any fault of reading it."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"Cannot read {path} as text. Save it as UTF-8, or name its --encoding."
        ) from error
    except _DAMAGED as error:
        raise InputError(
            f"Cannot read {path}: {error}. Check the file, or export it again."
        ) from error


def _read_parquet(path: Path, columns: Columns, _dialect: Dialect) -> Iterator[Row]:
    # Buffered, so one huge row group is not read whole.
    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        found = columns.find(file.schema_arrow.names, path)
        for batch in file.iter_batches(1_024, columns=list(dict.fromkeys(found.values()))):
            yield from batch.select(list(found.values())).rename_columns(list(found)).to_pylist()


def _read_json_lines(path: Path, columns: Columns, dialect: Dialect) -> Iterator[Row]:
    with open_text(path, dialect.encoding) as file:
        lines = enumerate(bounded_lines(file, path), 1)
        records = (_parse_line(line, number, path) for number, line in lines if line.strip())
        yield from _select(records, columns, path)


def _read_json(path: Path, columns: Columns, dialect: Dialect) -> Iterator[Row]:
    """A list of objects, alone or under one key; one object; or lines of them."""
    with open_text(path, dialect.encoding) as file:
        content = read_at_most(file, MAX_JSON_CHARACTERS, path, "Save it as JSON Lines, .jsonl.")
    try:
        parsed = json.loads(content) if content.strip() else []
    except (ValueError, RecursionError) as error:
        if str(error).startswith("Extra data"):
            return _read_json_lines(path, columns, dialect)
        raise InputError(f"{path} is not valid JSON. Mend this: {error}") from error
    if isinstance(parsed, dict):
        parsed = _records_in(parsed, columns)
    if not isinstance(parsed, list) or not all(isinstance(each, dict | str) for each in parsed):
        raise InputError(f"{path} holds no list of objects. Write one object for each row.")
    return _select(({"text": r} if isinstance(r, str) else r for r in parsed), columns, path)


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


def _select(records: Iterator[Row], columns: Columns, path: Path) -> Iterator[Row]:
    if not (opening := list(islice(records, _RECORDS_TO_FIND_COLUMNS))):
        return
    keys = {fold(key): key for record in opening for key in record}
    found = columns.find(list(keys.values()), path)
    for record in chain(opening, records):
        folded = {fold(key): value for key, value in record.items()}
        row = {name: record.get(name, folded.get(fold(name))) for name in found}
        yield row | {k: v for k, v in record.items() if columns.others and fold(k) not in keys}


def _parse_line(line: str, number: int, path: Path) -> Row:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(f"Line {number} of {path} is not a JSON object. Write one on each line.")
    return record


def _read_reuters(path: Path, columns: Columns, _dialect: Dialect) -> Iterator[Row]:
    return columns.of_rows(read_reuters(path), FIELDS, path)


_READERS: dict[str, Callable[[Path, Columns, Dialect], Iterator[Row]]] = {
    ".parquet": _read_parquet,
    ".json": _read_json,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    ".sgm": _read_reuters,
}
