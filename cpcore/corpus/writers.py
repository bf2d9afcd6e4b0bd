"""Write a table, batch by batch, in the format that its file's name asks for."""

import csv
import json
import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.corpus.documents import as_text
from cpcore.corpus.outputs import replacing
from cpcore.spec.errors import InputError

_EXCEL_ROWS, EXCEL_CHARACTERS = 1_048_575, 32_767
# A spreadsheet runs a cell that starts like this, unless an apostrophe goes first.
_FORMULA = re.compile(r"(?!-?\d+(\.\d+)?$)'*[=+\-@\t\r]")


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS or path.is_dir():
        raise InputError(f"Cannot write a table to {path}. Name a {', '.join(_WRITERS)} file.")


def write_table(batches: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    check_table_path(path)
    with replacing(path) as new:
        _WRITERS[path.suffix.lower()](batches, schema, new)


def as_cell(value: object) -> str:
    return _as_json(value) if isinstance(value, list | dict) else as_text(value)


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
            file.writelines(f"{_as_json(row)}\n" for row in batch.to_pylist())


def _write_excel(batches: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {"constant_memory": True, "tmpdir": path.parent, "nan_inf_to_errors": True}
    options |= {"remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    try:
        with Workbook(path, options) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, _write_text)
            _dress(book, sheet, schema)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, start=1):
                if number > _EXCEL_ROWS:
                    raise InputError(f"Excel holds {_EXCEL_ROWS:,} rows. Write CSV or Parquet.")
                sheet.write_row(number, 0, list(map(_excel_cell, row.values())))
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
    return value if value is None or isinstance(value, int | float | date) else as_cell(value)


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
