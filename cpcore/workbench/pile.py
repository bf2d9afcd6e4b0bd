"""The documents in memory, with the user's own columns, to search and to filter."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cpcore.io.columns import Row
from cpcore.io.documents import FileSource, as_text, checked_batches, text_columns_of
from cpcore.io.predictions import opening_digest
from cpcore.spec.errors import InputError
from cpcore.text.arrays import Integers

MAX_DOCUMENTS, MAX_BYTES = 1_000_000, 1_000_000_000
_MOST_COLUMNS, _CELL_CHARACTERS, _MOST_CHOICES = 40, 100, 200


class Pile:
    def __init__(self, source: FileSource) -> None:
        batches, rows, size = [], 0, 0
        for batch in checked_batches(source):
            batches.append(batch)
            if (rows := rows + len(batch)) > MAX_DOCUMENTS or (
                size := size + batch.nbytes
            ) > MAX_BYTES:
                raise InputError(
                    f"The workbench holds {MAX_DOCUMENTS:,} documents and 1 GB of text. Give it a "
                    "sample, and label the rest with `cpcore predict`."
                )
        self.source, self.documents = source, pa.concat_tables(batches)
        self.ids: list[str] = self.documents["id"].to_pylist()
        self.row_of = {id_: row for row, id_ in enumerate(self.ids)}
        self.columns = _own_columns(source)

    def text(self, row: int) -> str:
        return str(self.documents["text"][row].as_py())

    def refuse_other_texts(self, answers: Iterable[Row]) -> None:
        for answer in answers:
            row = self.row_of.get(answer["id"])
            if row is None or opening_digest(self.text(row)) != opening_digest(answer["text"]):
                raise InputError(
                    f"The documents have changed since the answers were given: {answer['id']!r} is "
                    "gone, or has another text. Give the earlier documents, or choose another "
                    "--out. The answers still serve `cpcore run` as --examples."
                )

    @cached_property
    def choices(self) -> dict[str, list[str]]:
        """The values of each column that has few."""
        distinct = {name: column.unique() for name, column in self.columns.items()}
        return {
            x: sorted(own.to_pylist()) for x, own in distinct.items() if len(own) <= _MOST_CHOICES
        }

    def holding(self, words: Iterable[str], rows: Integers) -> Integers:
        """Those of `rows` with every word, in any letter case."""
        for word in words:
            texts = self.documents["text"]
            texts = texts if len(rows) == len(texts) else texts.take(rows)
            rows = rows[pc.match_substring(texts, word, ignore_case=True).to_numpy()]
        return rows

    def rows(self, required: dict[str, str]) -> Iterator[tuple[str, Row]]:
        if missing := required.keys() - self.columns.keys():
            raise InputError(f"The documents have no column {min(missing)!r}.")
        cells = {name: self.columns[name].to_pylist() for name in required}
        return ((id_, {x: cells[x][row] for x in cells}) for row, id_ in enumerate(self.ids))

    def where(self, column: str, value: str) -> Integers:
        own = self.columns.get(column)
        return np.flatnonzero(pc.equal(own, value).to_numpy()) if own else np.zeros(0, int)


def _own_columns(source: FileSource) -> dict[str, pa.ChunkedArray]:
    rows = (row for _, row in source.rows(text_columns_of(source.text_columns), others=True))
    chunks: dict[str, list[pa.Array]] = {}
    while batch := list(islice(rows, 4_096)):
        names = [name for name in batch[0] if name not in {*source.text_columns, "id"}]
        for name in list(chunks) or names[:_MOST_COLUMNS]:
            cells = [as_text(row.get(name))[:_CELL_CHARACTERS].strip() for row in batch]
            chunks.setdefault(name, []).append(pa.array(cells, pa.string()))
    return {name: pa.chunked_array(own) for name, own in chunks.items()}
