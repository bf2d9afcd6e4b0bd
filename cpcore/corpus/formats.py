"""Read named columns, row by row, from Parquet, CSV and JSON Lines files."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.corpus.originals import FIELDS, read_reuters
from cpcore.spec.decoding import open_text
from cpcore.spec.errors import InputError

Row: TypeAlias = dict[str, Any]

_SEPARATORS = (",", ";", "\t", "|")
_LINES_TO_FIND_COLUMNS = 1_000
_TITLE_LINES = 50


@dataclass(frozen=True)
class Columns:
    """The columns to read. Rows are keyed by these names, however the file spells them."""

    required: dict[str, str]  # each with the option that names another
    optional: tuple[str, ...] = ()

    def find(self, present: Sequence[str], where: object) -> dict[str, str]:
        found = {}
        for name in (*self.required, *self.optional):
            alike = [column for column in present if _fold(column) == _fold(name)]
            alike = [column for column in alike if column == name] or alike
            if len(alike) > 1:
                raise InputError(f"{where} has {len(alike)} columns called {name!r}. Rename one.")
            if alike:
                found[name] = alike[0]
            elif name in self.required:
                listed = ", ".join(repr(column[:40]) for column in present[:20]) or "none"
                raise InputError(
                    f"{where} has no column {name!r}. Its columns are: {listed}. "
                    + self.required[name]
                )
        return found

    def of_rows(self, rows: Iterable[Row], present: Sequence[str], where: object) -> Iterator[Row]:
        """Rows with fixed keys, under the names that were asked for as well."""
        found = self.find(present, where)
        return (row | {name: row[key] for name, key in found.items()} for row in rows)

    def named_in(self, cells: Iterable[str]) -> int:
        return len(set(map(_fold, cells)) & set(map(_fold, self.required)))


def read_rows(path: Path, columns: Columns, encoding: str | None = None) -> Iterator[Row]:
    reader = READERS.get(path.suffix.lower())
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if reader is None:
        raise InputError(
            f"Cannot tell the format of {path}. Give a {', '.join(READERS)} file, or a folder of "
            "text files."
        )
    try:
        yield from reader(path, columns, encoding)
    except UnicodeError as error:
        raise undecodable(path) from error
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"Cannot read {path}: {error}. Check the file, or export it again."
        ) from error


def undecodable(path: Path) -> InputError:
    return InputError(f"Cannot read {path} as text. Save it as UTF-8, or name its --encoding.")


def _read_parquet(path: Path, columns: Columns, _encoding: str | None) -> Iterator[Row]:
    # Buffered, so one huge row group is not read whole.
    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        found = columns.find(file.schema_arrow.names, path)
        for batch in file.iter_batches(1_024, columns=list(dict.fromkeys(found.values()))):
            yield from batch.select(list(found.values())).rename_columns(list(found)).to_pylist()


def _read_csv(path: Path, columns: Columns, encoding: str | None) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    with open_text(path, encoding) as file:
        opening = list(islice(file, _TITLE_LINES))
        if not any(line.strip() for line in opening):
            return
        skipped, separator = _find_header(opening, columns, path)
        rows = csv.reader(chain(opening[skipped:], file), delimiter=separator, strict=True)
        try:
            header = next(rows)
            positions = {
                name: header.index(each) for name, each in columns.find(header, path).items()
            }
            needed = max(positions.values()) + 1
            for cells in rows:
                # In a file of one column, `""` is an empty text. In a wider one it is a spacer.
                if not cells or (
                    len(header) > 1 and (cells == header or not "".join(cells).strip())
                ):
                    continue
                if len(cells) < needed or "".join(cells[len(header) :]).strip():
                    raise csv.Error(f"it has {len(cells)} cells and the header has {len(header)}")
                yield {name: cells[position] for name, position in positions.items()}
        except csv.Error as error:
            raise InputError(
                f"Line {skipped + rows.line_num} of {path} is not valid CSV: {error}. Put quotes "
                f"around each cell that holds {separator!r}, and double any quote inside one."
            ) from error


def _find_header(lines: Sequence[str], columns: Columns, path: Path) -> tuple[int, str]:
    """The first line that names the columns, and the separator under which it does."""
    separators = sorted(_SEPARATORS, key=lambda each: each != "\t" or path.suffix.lower() != ".tsv")

    def fit(candidate: tuple[int, str]) -> tuple[int, int, int]:
        number, separator = candidate
        cells = next(csv.reader([lines[number]], delimiter=separator), [])
        return columns.named_in(cells) if cells else -1, -number, len(cells)

    return max(((number, each) for number in range(len(lines)) for each in separators), key=fit)


def _read_json_lines(path: Path, columns: Columns, encoding: str | None) -> Iterator[Row]:
    with open_text(path, encoding) as file:
        records = (
            _parse_record(line, number, path) for number, line in enumerate(file, 1) if line.strip()
        )
        opening = list(islice(records, _LINES_TO_FIND_COLUMNS))
        if not opening:
            return
        keys = {_fold(key): key for record in opening for key in record}
        found = columns.find(list(keys.values()), path)
        for record in chain(opening, records):
            folded = {_fold(key): value for key, value in record.items()}
            yield {name: record.get(name, folded.get(_fold(name))) for name in found}


def _parse_record(line: str, number: int, path: Path) -> Row:
    try:
        record = json.loads(line, parse_int=str)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(f"Line {number} of {path} is not a JSON object. Write one on each line.")
    return record


def _read_reuters(path: Path, columns: Columns, _encoding: str | None) -> Iterator[Row]:
    return columns.of_rows(read_reuters(path), FIELDS, path)


def _fold(name: str) -> str:
    return name.strip().lstrip("\ufeff").casefold()


READERS = {
    ".parquet": _read_parquet,
    ".csv": _read_csv,
    ".tsv": _read_csv,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    ".sgm": _read_reuters,
}
