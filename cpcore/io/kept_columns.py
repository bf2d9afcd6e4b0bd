"""Write predictions, alone or beside the columns of the user's own file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.io.account import Account
from cpcore.io.columns import Row
from cpcore.io.documents import FileSource, text_columns_of
from cpcore.io.predictions import PREDICTIONS
from cpcore.io.writers import as_cell, write_rows, write_table
from cpcore.spec.decoding import suffix_of
from cpcore.spec.errors import InputError

_BATCH = 4_096


def write_predictions(
    batches: Iterable[pa.Table], path: Path, kept_from: FileSource | None
) -> None:
    if kept_from is None:
        write_table(batches, PREDICTIONS, path)
        return
    own = _schema(kept_from)
    fields = map(pa.Field.with_name, own, names_beside_predictions(own.names))
    schema = pa.schema([PREDICTIONS.field(0), *fields, *PREDICTIONS.remove(0)])
    # Only Parquet needs one type for a whole column.
    is_typed = path.suffix.lower() == ".parquet"
    write_rows(_beside(batches, kept_from, own, is_typed), schema, path)


def names_beside_predictions(names: Sequence[str]) -> list[str]:
    """A name that the predictions have too gets `your_` in front, until no other column has it."""
    ours = {name.casefold() for name in PREDICTIONS.names}
    taken, renamed = ours | {name.casefold() for name in names}, []
    for name in names:
        if name.casefold() in ours:
            while name.casefold() in taken:
                name = f"your_{name}"
            taken.add(name.casefold())
        renamed.append(name)
    return renamed


def _rows(source: FileSource) -> Iterator[tuple[str, Row]]:
    """Under the file's own headers. A column `id` that holds the ids is not written twice."""
    source = replace(source, account=Account())
    repeated = "id" if (source.id_column or "id").casefold() == "id" else None
    for id_, row in source.rows(text_columns_of(source.text_columns), others=True):
        own = source.account.columns
        kept = (name for name in row if name.casefold() != repeated)
        yield id_, {own.get(name, name): row[name] for name in kept}


def _schema(source: FileSource) -> pa.Schema:
    """Each column keeps its type. One of several types is text."""
    kinds: dict[str, pa.DataType] = {}
    rows = _rows(source)
    while batch := [row for _, row in islice(rows, _BATCH)]:
        if source.path.is_file() and suffix_of(source.path) == ".parquet":
            stored = pq.read_schema(source.path)
            return pa.schema(stored.field(name).with_nullable(True) for name in batch[0])
        for name in dict.fromkeys(name for row in batch for name in row):
            kinds[name] = _widened(kinds.get(name, pa.null()), [row.get(name) for row in batch])
    return pa.schema({name: pa.string() if _is_hollow(k) else k for name, k in kinds.items()})


def _widened(kind: pa.DataType, cells: list[Any]) -> pa.DataType:
    types = set(map(type, cells)) - {type(None)}
    try:
        if types == {date, datetime} or {kind, *types} == {pa.date32(), datetime}:
            return pa.timestamp("us") if kind in {pa.null(), pa.date32()} else _widened(kind, [])
        if len(types) > 1 and types != {int, float}:
            return pa.string()
        if types == {date} and pa.types.is_timestamp(kind):
            return kind
        schemas = [pa.schema({"x": each}) for each in (kind, pa.array(cells).type)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except (pa.ArrowException, OverflowError, UnicodeError):
        return pa.string()


def _is_hollow(kind: pa.DataType) -> bool:
    """Parquet cannot hold an object with no fields."""
    inner = [kind.field(number).type for number in range(kind.num_fields)]
    return (pa.types.is_struct(kind) and not inner) or any(map(_is_hollow, inner))


def _beside(
    batches: Iterable[pa.Table], source: FileSource, own: pa.Schema, is_typed: bool
) -> Iterator[list[Any]]:
    rows, fields = _rows(source), list(zip(own.names, own.types, strict=True))
    for predicted in (row for batch in batches for row in batch.to_pylist()):
        id_, row = next(rows, (None, {}))
        if id_ != predicted.pop("id"):
            raise InputError(f"{source} changed while it was being labelled. Run again.")
        cells = (_as(kind, row.get(name)) if is_typed else row.get(name) for name, kind in fields)
        yield [id_, *cells, *predicted.values()]


def _as(kind: pa.DataType, cell: Any) -> Any:
    if type(cell) is date and pa.types.is_timestamp(kind):
        return datetime.combine(cell, time())
    return as_cell(cell) if cell is not None and kind == pa.string() else cell
