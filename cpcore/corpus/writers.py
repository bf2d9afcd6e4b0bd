"""Write a table, batch by batch, in the format that its file's name asks for."""

import csv
import json
import re
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.corpus.outputs import replacing
from cpcore.spec.errors import InputError

# A spreadsheet runs a cell that starts like this, unless an apostrophe goes first.
_FORMULA = re.compile(r"(?!-?\d+(\.\d+)?$)'*[=+\-@\t\r]")


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS or path.is_dir():
        raise InputError(f"Cannot write a table to {path}. Name a {', '.join(_WRITERS)} file.")


def write_table(batches: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    check_table_path(path)
    with replacing(path) as new:
        _WRITERS[path.suffix.lower()](batches, schema, new)


def unescape_formula(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _write_parquet(batches: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    with pq.ParquetWriter(path, schema) as writer:
        for batch in batches:
            writer.write_table(batch.cast(schema))


def _write_csv(batches: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, schema.names))
        for batch in batches:
            writer.writerows(map(_cell, row.values()) for row in batch.to_pylist())


def _write_json_lines(batches: Iterable[pa.Table], _schema: pa.Schema, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for batch in batches:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in batch.to_pylist())


def _cell(value: object) -> object:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


_WRITERS = {".parquet": _write_parquet, ".csv": _write_csv, ".jsonl": _write_json_lines}
