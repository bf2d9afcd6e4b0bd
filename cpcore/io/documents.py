"""Sources of documents. Each yields batches of one schema: `id` and `text`."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.compute as pc

from cpcore.io.account import Account
from cpcore.io.columns import TEXT, Columns, Row
from cpcore.io.document_files import holds_documents, read_documents
from cpcore.io.folders import is_glob, list_files, root_of
from cpcore.io.formats import is_table, read_rows
from cpcore.spec.decoding import DETECT, Dialect
from cpcore.spec.errors import InputError
from cpcore.spec.settings import MAX_CHARACTERS

DOCUMENTS = pa.schema({"id": pa.string(), "text": pa.large_string()})
_NAME_THE_TEXT = "Name the text's column with --text-column (text_column in Python)."
_BATCH_ROWS = 4_096
_BATCH_CHARACTERS = 4_000_000


class Source(Protocol):
    def digest(self) -> str:
        """Changes whenever the batches would."""
        ...

    def batches(self) -> Iterator[pa.Table]: ...


class Records(Protocol):
    def rows(self, required: dict[str, str]) -> Iterator[tuple[str, Row]]:
        """Each document's id and named columns. Each name comes with the fix for its absence."""
        ...


@dataclass(frozen=True)
class FileSource:
    """A table, or a folder or a glob: of tables, or of files that are each one document."""

    path: Path
    text_columns: tuple[str, ...] = ("text",)
    id_column: str | None = None
    dialect: Dialect = DETECT
    account: Account = field(default_factory=Account, compare=False, repr=False)  # of `batches`

    def __post_init__(self) -> None:
        if not (self.path.exists() or (is_glob(self.path) and list_files(self.path))):
            raise InputError(f"{self.path} does not exist. Check the path.")

    def __str__(self) -> str:
        return str(self.path)

    def digest(self) -> str:
        digest = hashlib.sha256(repr((self.text_columns, self.id_column, self.dialect)).encode())
        root = root_of(self.path)
        for path in list_files(self.path):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
            digest.update(repr((path.relative_to(root), path.suffixes[-2:])).encode())
        return digest.hexdigest()

    def batches(self) -> Iterator[pa.Table]:
        account = Account()
        for batch in batched(replace(self, account=account)._documents()):
            account.documents += len(batch)
            account.empty += (
                len(batch) - pc.match_substring_regex(batch["text"], r"\S").chunk(0).true_count
            )
            yield batch
        vars(self.account).update(vars(account))

    def _documents(self) -> Iterator[tuple[str, str]]:
        for id_, row in self.rows(text_columns_of(self.text_columns)):
            yield id_, join_text(row[name] for name in self.text_columns)

    def rows(self, required: dict[str, str], others: bool = False) -> Iterator[tuple[str, Row]]:
        """Each row with its id: the id column's, or else its number from 0."""
        guesses = self.text_columns == (TEXT,) and required.get(TEXT) == _NAME_THE_TEXT
        if self.id_column:
            required = {**required, self.id_column: "Name the ids' column with --id-column."}
        columns = Columns(required, (self.id_column or "id",), others, guesses)
        if self.path.is_file() and (is_table(self.path) or not holds_documents(self.path)):
            return self._of_table(self.path, columns)
        root = self.path.parent if self.path.is_file() else root_of(self.path)
        files = list_files(self.path)
        tables = list(filter(is_table, files))
        if not tables:
            ids = {path: path.relative_to(root).as_posix() for path in files}
            found = (row for path in files for row in read_documents(path, ids[path], self.dialect))
            rows = columns.of_rows(found, ["id", TEXT], self)
        elif len(tables) == len(files):
            prefixes = {path: f"{path.relative_to(root).as_posix()}:" for path in files}
            return (row for path in files for row in self._of_table(path, columns, prefixes[path]))
        else:
            raise InputError(
                f"{self} has both tables, such as {tables[0].name}, and other files. Name one "
                f"kind with a glob, such as '{root}/*{tables[0].suffix}'."
            )
        return ((as_text(row["id"]), row) for row in rows)

    def _of_table(
        self, path: Path, columns: Columns, prefix: str = ""
    ) -> Iterator[tuple[str, Row]]:
        [id_column] = columns.optional
        for number, row in enumerate(read_rows(path, columns, self.dialect, self.account)):
            if not (id_ := as_text(row.get(id_column, f"{prefix}{number}")).strip()):
                raise InputError(
                    f"Document {number + 1} of {path} has no id. Fill in the {id_column!r} "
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
        return batched((str(at), with_line_feeds(text)) for at, text in enumerate(self.texts))


def text_columns_of(names: Iterable[str]) -> dict[str, str]:
    return dict.fromkeys(names, _NAME_THE_TEXT)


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
    return with_line_feeds("\n\n".join(filter(None, map(as_text, cells))))


def with_line_feeds(text: str) -> str:
    """A text file is read this way, so every other source must be too."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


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
