"""Write predictions, alone or beside the columns of the user's own file."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa

from cpcore.corpus.columns import Row
from cpcore.corpus.documents import FileSource, text_columns_of
from cpcore.corpus.predictions import PREDICTIONS
from cpcore.corpus.writers import as_cell, write_table
from cpcore.spec.errors import InputError

_BATCH = 4_096


def write_predictions(
    batches: Iterable[pa.Table], path: Path, kept_from: FileSource | None
) -> None:
    if kept_from is None:
        write_table(batches, PREDICTIONS, path)
        return
    own = _schema(kept_from)
    taken = {name.casefold() for name in PREDICTIONS.names}
    renamed = [f"your_{name}" if name.casefold() in taken else name for name in own.names]
    fields = (field.with_name(name) for field, name in zip(own, renamed, strict=True))
    schema = pa.schema([PREDICTIONS.field(0), *fields, *PREDICTIONS.remove(0)])
    write_table(_beside(batches, kept_from, own, schema), schema, path)


def _rows(source: FileSource) -> Iterator[tuple[str, Row]]:
    for id_, row in source.rows(text_columns_of(source.text_columns), others=True):
        yield id_, {name: cell for name, cell in row.items() if name != "id"}


def _schema(source: FileSource) -> pa.Schema:
    """Each column keeps its type. One of several types becomes text."""
    kinds: dict[str, pa.DataType] = {}
    rows = _rows(source)
    while batch := [row for _, row in islice(rows, _BATCH)]:
        for name in dict.fromkeys(name for row in batch for name in row):
            try:
                seen = [kinds.get(name, pa.null()), pa.array([row.get(name) for row in batch]).type]
                schemas = [pa.schema({name: kind}) for kind in seen]
                kinds[name] = pa.unify_schemas(schemas, promote_options="permissive").types[0]
            except (pa.ArrowException, OverflowError, UnicodeError):
                kinds[name] = pa.string()
    return pa.schema(kinds)


def _beside(
    batches: Iterable[pa.Table], source: FileSource, own: pa.Schema, schema: pa.Schema
) -> Iterator[pa.Table]:
    rows = _rows(source)
    for predictions in batches:
        batch = list(islice(rows, len(predictions)))
        if [id_ for id_, _ in batch] != predictions["id"].to_pylist():
            raise InputError(f"{source} changed while it was being labelled. Run again.")
        columns = [[row.get(field.name) for _, row in batch] for field in own]
        for number in (at for at, field in enumerate(own) if field.type == pa.string()):
            columns[number] = [cell if cell is None else as_cell(cell) for cell in columns[number]]
        yield pa.table([predictions["id"], *columns, *predictions.columns[1:]], schema=schema)
