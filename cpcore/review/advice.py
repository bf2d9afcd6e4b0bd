"""`cpcore advise`: fill a review sheet's empty labels from a language model."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa

from cpcore.io.columns import Columns, Row
from cpcore.io.documents import as_text
from cpcore.io.examples import AGREE, BY_MODEL, LABELLED_BY, SUGGESTED, labels_of, origin_of
from cpcore.io.formats import read_rows
from cpcore.io.outputs import lock_or_refuse, replacing
from cpcore.io.writers import as_cell, check_table_path, unescape_formula, write_table
from cpcore.review.adviser import Adviser
from cpcore.spec.errors import InputError, ServerError

_FIX = "Give a sheet that `cpcore review` wrote."
_COLUMNS = Columns(dict.fromkeys(("text", "label", LABELLED_BY), _FIX), (AGREE, SUGGESTED), True)
_SHOTS, _CHECKED = 8, 30  # of a person's answers: in the prompt, and asked to compare
_AT_ONCE = 4


@dataclass(frozen=True)
class Advice:
    asked: int
    filled: int
    unusable: int  # texts that the server refused, or whose reply was no category
    left: int
    agreed: int
    compared: int  # a person's rows that the model was asked about and had not been shown


def advise(sheet: Path, adviser: Adviser, max_calls: int, on_call: Callable[[], None]) -> Advice:
    """Each answer goes into a journal as it comes, so none is paid for twice."""
    check_table_path(sheet)
    if sheet.suffix.lower() == ".xlsx" and not find_spec("openpyxl"):
        raise InputError("Filling a workbook needs an extra. Run: pip install 'cpcore[advise]'")
    rows = _rows(sheet)
    wanted = {adviser.key(text): text for text in filter(None, map(_open_text, rows))}
    shots, checked = _of_a_person(rows, adviser)
    texts = wanted | {adviser.key(text): text for text in checked}
    busy = f"Another `advise` is filling {sheet}. Wait for it."
    lock = lock_or_refuse(sheet.with_name(f".{sheet.name}.lock"), busy)
    journal = sheet.with_name(f"{sheet.name}.advice.jsonl")
    with lock, journal.open("a+", encoding="utf-8") as file, adviser.client:
        file.seek(0)
        answers: dict[str, str] = {}
        for line in file:
            with suppress(ValueError):  # A kill may have cut the last line short.
                answers.update((key, own) for key, own in json.loads(line).items() if own)
        asked, refused = [key for key in texts if key not in answers][:max_calls], 0
        try:
            for key, reply in _replies(lambda key: adviser.ask(texts[key], shots), asked):
                refused += reply is None
                if reply:
                    answers[key] = reply
                    print(f"\n{json.dumps({key: reply})}", end="", file=file, flush=True)
                    os.fsync(file.fileno())
                on_call()
        finally:
            labels = {key: adviser.label_in(answers[key]) for key in texts if key in answers}
            filled = _fill(sheet, adviser, labels)
    if refused and not answers:
        raise ServerError(f"{adviser.url} refused every text. Check --model.")
    same = [labels[k] in own for text, own in checked.items() if (k := adviser.key(text)) in labels]
    left = len(wanted.keys() - answers.keys() - set(asked))
    unusable = sum(not labels.get(key) for key in wanted) - left
    return Advice(len(asked), filled, unusable, left, sum(same), len(same))


def _replies(ask: Callable[[str], str | None], keys: list[str]) -> Iterator[tuple[str, str | None]]:
    """After a failure no new call starts, and the replies to those under way are kept."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        calls, failure = {pool.submit(ask, key): key for key in keys}, None
        try:
            for call in as_completed(calls):
                if call.cancelled():
                    continue
                if not call.exception():
                    yield calls[call], call.result()
                elif not failure:
                    failure = call.exception()
                    list(map(Future.cancel, calls))
        finally:
            pool.shutdown(cancel_futures=True)
    if failure:
        raise failure


def _of_a_person(
    rows: list[Row], adviser: Adviser
) -> tuple[list[tuple[str, str]], dict[str, set[str]]]:
    """Texts to show with their labels, of as many categories as may be, and others to compare."""
    given = {}
    for row in (row for row in rows if origin_of(row)[0]):
        written = labels_of(row, lambda label: bool(adviser.label_in(label)))
        if labels := set(filter(None, map(adviser.label_in, written))):
            given[row["text"].strip()] = labels
    first = {min(labels): text for text, labels in reversed(given.items())}
    shots = [(text, label) for label, text in first.items()][: min(_SHOTS, (len(given) + 1) // 2)]
    return shots, dict([each for each in given.items() if each[0] not in dict(shots)][:_CHECKED])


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
