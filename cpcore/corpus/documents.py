"""Sources of documents. Each yields batches of one schema: `id` and `text`."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.compute as pc

from cpcore.corpus.folders import list_files, read_folder
from cpcore.corpus.formats import Columns, Row, read_rows
from cpcore.spec.errors import InputError

DOCUMENTS = pa.schema({"id": pa.string(), "text": pa.large_string()})
MAX_CHARACTERS = 10_000_000
_BATCH_ROWS = 4_096
_BATCH_CHARACTERS = 4_000_000


class Source(Protocol):
    def digest(self) -> str:
        """Changes whenever the batches would."""
        ...

    def batches(self) -> Iterator[pa.Table]: ...


class Records(Protocol):
    def rows(self, required: dict[str, str]) -> Iterator[tuple[str, Row]]:
        """Each document's id and named columns. Each name comes with the mend for its absence."""
        ...


@dataclass(frozen=True)
class FileSource:
    """A Parquet, CSV or JSON Lines file, or a folder of text files."""

    path: Path
    text_columns: tuple[str, ...] = ("text",)
    id_column: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if not self.path.exists():
            raise InputError(f"{self.path} does not exist. Check the path.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError as error:
            raise InputError(f"Unknown encoding {self.encoding!r}. Try utf-8 or cp1252.") from error
        if self.path.is_dir() and (self.id_column or self.text_columns != ("text",)):
            raise InputError(
                f"{self.path} is a folder and has no columns. Leave the column options out."
            )

    def __str__(self) -> str:
        return str(self.path)

    def digest(self) -> str:
        digest = hashlib.sha256(repr((self.text_columns, self.id_column, self.encoding)).encode())
        for path in list_files(self.path) if self.path.is_dir() else [self.path]:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
            digest.update(repr((path.relative_to(self.path), path.suffix)).encode())
        return digest.hexdigest()

    def batches(self) -> Iterator[pa.Table]:
        rows = self.rows(text_columns_of(self.text_columns))
        return batched(
            (id_, join_text(row[name] for name in self.text_columns)) for id_, row in rows
        )

    def rows(self, required: dict[str, str]) -> Iterator[tuple[str, Row]]:
        """Each row with its id: the id column's, or else its number from 0."""
        if self.path.is_dir():
            rows = read_folder(self.path, Columns(required), self.encoding)
            yield from ((as_text(row["id"]), row) for row in rows)
            return
        id_column = self.id_column or "id"
        if self.id_column:
            required = {**required, id_column: "Name the ids' column with --id-column."}
        for number, row in enumerate(
            read_rows(self.path, Columns(required, (id_column,)), self.encoding)
        ):
            id_ = as_text(row.get(id_column, number)).strip()
            if not id_:
                raise InputError(
                    f"Document {number + 1} of {self.path} has no id. Fill in the {id_column!r} "
                    "column, or name another with --id-column."
                )
            yield id_, row


@dataclass(frozen=True)
class MemorySource:
    texts: Sequence[str]

    def digest(self) -> str:
        digest = hashlib.sha256()
        for text in self.texts:
            digest.update(hashlib.sha256(text.encode()).digest())
        return digest.hexdigest()

    def batches(self) -> Iterator[pa.Table]:
        return batched((str(number), text) for number, text in enumerate(self.texts))


def text_columns_of(names: Iterable[str]) -> dict[str, str]:
    return dict.fromkeys(
        names, "Name the text's column with --text-column (text_column in Python)."
    )


def checked_batches(source: Source) -> Iterator[pa.Table]:
    """The source's batches. At their end, it raises if there were none or an id came twice."""
    ids = []
    for batch in source.batches():
        ids.append(batch["id"].combine_chunks())
        yield batch
    if not ids:
        raise InputError("There are no documents. Give a file or a folder with at least one.")
    refuse_duplicate_ids(pa.chunked_array(ids))


def refuse_duplicate_ids(ids: pa.ChunkedArray) -> None:
    counts = ids.value_counts()
    repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
    if len(repeated):
        raise InputError(
            f"There are duplicate ids ({len(repeated):,}), such as {repeated[0].as_py()!r}. "
            "Make them unique, or name another column with --id-column."
        )


def as_text(value: object) -> str:
    """A cell as text. A missing value is empty, and a list is its items, a line each."""
    if isinstance(value, str):
        # JSON and file names can hold half a surrogate pair, which UTF-8 cannot.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | tuple):
        return "\n".join(map(as_text, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None or value != value else str(value)


def join_text(cells: Iterable[object]) -> str:
    return "\n\n".join(filter(None, map(as_text, cells)))


def batched(
    documents: Iterable[tuple[Any, ...]], schema: pa.Schema = DOCUMENTS
) -> Iterator[pa.Table]:
    """Each document is its id, its text, and then any other columns of `schema`."""
    held: list[tuple[Any, ...]] = []
    characters = 0
    for document in documents:
        id_, text = document[:2]
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"Document {id_!r} has {len(text):,} characters and the limit is "
                f"{MAX_CHARACTERS:,}. Split it."
            )
        held.append(document)
        characters += len(text)
        if len(held) == _BATCH_ROWS or characters >= _BATCH_CHARACTERS:
            yield pa.table(list(zip(*held, strict=True)), schema=schema)
            held, characters = [], 0
    if held:
        yield pa.table(list(zip(*held, strict=True)), schema=schema)
