"""Write a table, batch by batch, in the format that its file's name asks for."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.io.documents import as_text
from cpcore.io.outputs import replacing
from cpcore.spec.errors import InputError

Rows: TypeAlias = Iterable[Sequence[Any]]

_BATCH = 4_096
_EXCEL_ROWS, EXCEL_CHARACTERS, _EXCEL_DIGITS = 1_048_575, 32_767, 15
_TIME_STYLES = {
    date: {"num_format": "yyyy-mm-dd"},
    time: {"num_format": "hh:mm:ss"},
    timedelta: {"num_format": "[h]:mm:ss"},
}
# A spreadsheet runs a cell that starts like this, unless an apostrophe goes first.
_FORMULA = re.compile(r"(?!-?\d+(\.\d+)?$)'*[=+\-@\t\r]")
_GROUP_BYTES = 32_000_000


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS or path.is_dir():
        raise InputError(f"Cannot write a table to {path}. Name a {', '.join(_WRITERS)} file.")


def check_table_size(path: Path, rows: int) -> None:
    if path.suffix.lower() == ".xlsx" and rows > _EXCEL_ROWS:
        raise InputError(f"Excel holds {_EXCEL_ROWS:,} rows. Write CSV or Parquet.")


def write_table(batches: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    if path.suffix.lower() != ".parquet":
        write_rows((list(row.values()) for x in batches for row in x.to_pylist()), schema, path)
        return
    check_table_path(path)
    with replacing(path) as new:
        _write_batches(batches, schema, new)


def rows_a_group(table: pa.Table) -> int | None:
    """Parquet holds a row group twice over as it writes or reads, so large weights are split."""
    if table.nbytes < _GROUP_BYTES or pa.list_(pa.float32()) not in table.schema.types:
        return None
    return max(len(table) * _GROUP_BYTES // int(table.nbytes), 1)


def write_rows(rows: Rows, schema: pa.Schema, path: Path) -> None:
    """Except in Parquet, each cell keeps its own type."""
    check_table_path(path)
    with replacing(path) as new:
        _WRITERS[path.suffix.lower()](rows, schema, new)


def as_cell(value: object) -> str:
    return _as_json(value) if isinstance(value, list | dict) else as_text(value)


def unescape_formula(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _write_parquet(rows: Rows, schema: pa.Schema, path: Path) -> None:
    pending = iter(rows)
    batches = iter(lambda: list(zip(*islice(pending, _BATCH), strict=True)), [])
    _write_batches((pa.table(columns, schema=schema) for columns in batches), schema, path)


def _write_batches(batches: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    with pq.ParquetWriter(path, schema) as writer:
        for batch in batches:
            writer.write_table(batch.cast(schema))


def _write_csv(rows: Rows, schema: pa.Schema, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, schema.names))
        writer.writerows(map(_cell, row) for row in rows)


def _write_json_lines(rows: Rows, schema: pa.Schema, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        names = schema.names
        file.writelines(f"{_as_json(dict(zip(names, row, strict=True)))}\n" for row in rows)


def _write_excel(rows: Rows, schema: pa.Schema, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {"constant_memory": True, "tmpdir": path.parent, "nan_inf_to_errors": True}
    options |= {"remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    try:
        with Workbook(path, options) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, _write_text)
            _dress(book, sheet, schema)
            for kind, style in _TIME_STYLES.items():
                sheet.add_write_handler(kind, partial(_write_time, book.add_format(style)))
            for number, row in enumerate(rows, start=1):
                check_table_size(path, number)
                sheet.write_row(number, 0, list(map(_excel_cell, row)))
    except FileCreateError as error:
        raise error.args[0] from None


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Never as a formula, a link or a number."""
    if len(text) > EXCEL_CHARACTERS:
        raise InputError(
            f"A cell in row {row + 1} has more than Excel's {EXCEL_CHARACTERS:,} characters. "
            "Write CSV or Parquet."
        )
    # The writer takes a string of this shape for its own markup.
    text += " " * (text.startswith("<r>") and text.endswith("</r>"))
    return int(sheet.write_string(row, column, text, *style)) if text else 0


def _write_time(style: Any, sheet: Any, row: int, column: int, value: object, *_: Any) -> int:
    return int(sheet.write_datetime(row, column, value, style))


def _dress(book: Any, sheet: Any, schema: pa.Schema) -> None:
    """A field's metadata may give `choices` for a drop-down list, and a `width`."""
    sheet.freeze_panes(1, 0)
    for column, field in enumerate(schema):
        about = field.metadata or {}
        style = {"valign": "top", "text_wrap": b"width" in about}
        # Typed into any other cell, `007` would become 7.
        style |= {"num_format": "@"} if field.type == pa.string() else {}
        sheet.set_column(column, column, int(about.get(b"width", 18)), book.add_format(style))
        if choices := json.loads(about.get(b"choices", "[]")):
            listed = book.add_worksheet()
            listed.hide()
            for row, choice in enumerate(choices):
                _write_text(listed, row, 0, choice)
            source = f"={listed.name}!$A$1:$A${len(choices)}"
            rule = {"validate": "list", "source": source, "show_error": False}
            sheet.data_validation(1, column, _EXCEL_ROWS, column, rule)
    sheet.write_row(0, 0, schema.names, book.add_format({"bold": True}))


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _excel_cell(value: object) -> object:
    if isinstance(value, int | Decimal) and len(Decimal(value).as_tuple().digits) > _EXCEL_DIGITS:
        return str(value)
    is_native = value is None or isinstance(value, int | float | Decimal | date | time | timedelta)
    return value if is_native else as_cell(value)


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    return f"'{text}" if _FORMULA.match(text := as_cell(value)) else text


_WRITERS = {
    ".parquet": _write_parquet,
    ".csv": _write_csv,
    ".jsonl": _write_json_lines,
    ".xlsx": _write_excel,
}
