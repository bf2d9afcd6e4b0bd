"""`cpcore advise`: fill a review sheet's empty labels from a language model."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from cpcore.corpus.columns import Columns, Row
from cpcore.corpus.documents import as_text
from cpcore.corpus.examples import AGREE, BY_MODEL, LABELLED_BY
from cpcore.corpus.formats import read_rows
from cpcore.corpus.outputs import lock_or_refuse, replacing
from cpcore.corpus.writers import as_cell, check_table_path, unescape_formula, write_table
from cpcore.review.adviser import Adviser

_MEND = "Give a sheet that `cpcore review` wrote."
_COLUMNS = Columns(dict.fromkeys(("text", "label", LABELLED_BY), _MEND), (AGREE,), others=True)


@dataclass(frozen=True)
class Advice:
    calls: int
    filled: int
    refused: int  # answers that were no category
    left: int


def advise(sheet: Path, adviser: Adviser, max_calls: int, on_call: Callable[[], None]) -> Advice:
    """Each answer goes into a journal as it comes, so none is paid for twice."""
    check_table_path(sheet)
    wanted = {adviser.key(text): text for text in filter(None, map(_open_text, _rows(sheet)))}
    journal, calls = sheet.with_name(f"{sheet.name}.advice.jsonl"), 0
    busy = f"Another `advise` is filling {sheet}. Wait for it."
    lock = lock_or_refuse(sheet.with_name(f".{sheet.name}.lock"), busy)
    with lock, journal.open("a+", encoding="utf-8") as file:
        file.seek(0)
        answers: dict[str, str] = {}
        for line in file:
            with suppress(ValueError):  # A kill may have cut the last line short.
                answers.update(json.loads(line))
        try:
            for key in [key for key in wanted if key not in answers][:max_calls]:
                answers[key], calls = adviser.ask(wanted[key]), calls + 1
                print(f"\n{json.dumps({key: answers[key]})}", end="", file=file, flush=True)
                os.fsync(file.fileno())
                on_call()
        finally:
            labels = {key: adviser.label_in(answers[key]) for key in wanted if key in answers}
            filled = _fill(sheet, adviser, labels)
    return Advice(calls, filled, list(labels.values()).count(None), len(wanted) - len(labels))


def _rows(sheet: Path) -> list[Row]:
    return [
        {name: unescape_formula(as_cell(cell)) for name, cell in row.items()}
        for row in read_rows(sheet, _COLUMNS)
    ]


def _open_text(row: Mapping[str, object]) -> str:
    """The row's text, unless somebody has judged it."""
    judged = any(as_text(row.get(name)).strip() for name in ("label", AGREE))
    return "" if judged else unescape_formula(as_text(row["text"])).strip()


def _fill(sheet: Path, adviser: Adviser, labels: Mapping[str, str | None]) -> int:
    """The sheet is read afresh, since a person may have worked on it during the calls."""

    def update(row: Mapping[str, object]) -> dict[str, str]:
        label = (text := _open_text(row)) and labels.get(adviser.key(text))
        return {"label": label, LABELLED_BY: f"{BY_MODEL} {adviser.model}"} if label else {}

    if not any(labels.values()):
        return 0
    if sheet.suffix.lower() == ".xlsx":
        return _fill_workbook(sheet, update)
    rows = _rows(sheet)
    updates = list(map(update, rows))
    table = pa.Table.from_pylist([row | own for row, own in zip(rows, updates, strict=True)])
    write_table([table], table.schema, sheet)
    return sum(map(bool, updates))


def _fill_workbook(sheet: Path, update: Callable[[Row], dict[str, str]]) -> int:
    """Cell by cell, so that a person's notes, formats and other sheets stay."""
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    book, filled = load_workbook(sheet), 0
    for page in (page for page in book.worksheets if page.sheet_state == "visible"):
        places: dict[str, int] = {}
        for cells in page.iter_rows():
            values = [unescape(as_text(cell.value)) for cell in cells]
            if not places and _COLUMNS.named_in(values) >= len(_COLUMNS.required):
                found = Columns(_COLUMNS.required, _COLUMNS.optional).find(values, sheet)
                places = {name: values.index(column) for name, column in found.items()}
            elif places and (changes := update({name: values[at] for name, at in places.items()})):
                filled += 1
                for name, value in changes.items():
                    cells[places[name]].value = value
                    cells[places[name]].data_type = "s"
    with replacing(sheet) as new:
        book.save(new)
    return filled
