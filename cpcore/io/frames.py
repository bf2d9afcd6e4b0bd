"""Texts and examples as Python programs hold them: lists, arrays and tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.columns import SAMPLE_ROWS, TEXT, Columns, Row
from cpcore.io.documents import (
    MemorySource,
    as_text,
    batched,
    join_text,
    text_columns_of,
    with_line_feeds,
)
from cpcore.io.examples import Example, example_columns, examples_from_rows
from cpcore.io.kept_columns import names_beside_predictions
from cpcore.spec.errors import InputError

TextColumn: TypeAlias = str | Sequence[str] | None


@dataclass(frozen=True)
class FrameSource:
    """A table or a list of texts in memory, with the ids that `classify` gives its rows."""

    given: Any
    text_column: TextColumn = None

    def digest(self) -> str:
        return MemorySource(texts_of(self.given, self.text_column)).digest()

    def batches(self) -> Iterator[pa.Table]:
        texts = texts_of(self.given, self.text_column)
        return batched(
            zip(ids_of(as_pandas(self.given), len(texts)), map(with_line_feeds, texts), strict=True)
        )

    def rows(self, required: dict[str, str]) -> Iterator[tuple[str, Row]]:
        frame = pd.DataFrame(as_pandas(self.given))
        return zip(ids_of(frame, len(frame)), rows_of(frame, Columns(required)), strict=True)


def rows_of(frame: pd.DataFrame, columns: Columns) -> Iterator[Row]:
    found = find_columns(frame, columns)
    cells = zip(*found.values(), strict=True) if found else [()] * len(frame)
    return (dict(zip(found, map(_plain, row), strict=True)) for row in cells)


def texts_of(given: Any, text_column: TextColumn) -> list[str]:
    given = as_pandas(given)
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputError(
            f"Expected several texts, and got one {type(given).__name__}. Pass a list."
        )
    if not isinstance(given, pd.DataFrame):
        return cells_of(given)
    if text_column is None and given.shape[1] == 1:
        return cells_of(given.iloc[:, 0])
    columns = find_columns(
        given, Columns(text_columns_of(column_list(text_column)), guesses=not text_column)
    )
    return list(map(join_text, zip(*map(cells_of, columns.values()), strict=True)))


def examples_of(given: Any, taxonomy: Taxonomy, names: Sequence[str]) -> tuple[Example, ...]:
    given = as_pandas(given)
    if not isinstance(given, pd.DataFrame):
        pairs = list(given.items() if isinstance(given, Mapping) else given)
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            raise InputError(
                "Give `examples` as (text, label) pairs, a mapping, a table or a file."
            )
        names, given = ["text"], pd.DataFrame(pairs, columns=["text", "label"], dtype=object)
    return examples_from_rows(rows_of(given, example_columns(names)), taxonomy, names)


def beside(frame: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """The frame with the predictions' columns after its own. Its own `id` stays as it is."""
    names = list(map(str, frame.columns))
    renamed = dict(zip(names, names_beside_predictions(names), strict=True)) | {"id": "id"}
    own = frame.rename(columns=renamed)
    return own.assign(**{name: predictions[name].array for name in predictions if name not in own})


def labels_of_rows(given: Any, count: int) -> pd.Index:
    return given.index if isinstance(given, pd.Series | pd.DataFrame) else pd.RangeIndex(count)


def ids_of(given: Any, count: int) -> list[str]:
    """A table's `id` column, or else each text's position."""
    found = find_columns(given, Columns({}, ("id",))) if isinstance(given, pd.DataFrame) else {}
    return cells_of(found.get("id", range(count)))


def as_pandas(given: Any) -> Any:
    if isinstance(given, pa.Table | pa.RecordBatch | pa.Array | pa.ChunkedArray):
        return given.to_pandas()
    if hasattr(given, "__arrow_c_stream__") and not isinstance(given, pd.DataFrame | pd.Series):
        stream = pa.chunked_array(given)  # Any library's frame or column.
        is_frame = pa.types.is_struct(stream.type)
        return (pa.Table.from_struct_array(stream) if is_frame else stream).to_pandas()
    return pd.DataFrame(given) if isinstance(given, np.ndarray) and given.ndim == 2 else given


def find_columns(frame: pd.DataFrame, columns: Columns) -> dict[str, pd.Series]:
    present = list(map(str, frame.columns))
    opening = frame.iloc[: SAMPLE_ROWS * (columns.guesses and TEXT not in present)].to_numpy(object)
    found = columns.find(
        present, "The table", [dict(zip(present, x, strict=True)) for x in opening]
    )
    return {name: frame.iloc[:, present.index(column)] for name, column in found.items()}


def cells_of(values: Any) -> list[str]:
    is_text = isinstance(getattr(values, "dtype", None), pd.StringDtype)  # slow to iterate
    return [as_text(_plain(value)) for value in (values.to_numpy() if is_text else values)]


def _plain(cell: Any) -> Any:
    return (
        None
        if cell is pd.NA or cell is pd.NaT or (isinstance(cell, float) and cell != cell)
        else cell.tolist()
        if isinstance(cell, np.ndarray)
        else cell
    )


def column_list(text_column: TextColumn) -> Sequence[str]:
    return [text_column] if isinstance(text_column, str) else text_column or ["text"]
