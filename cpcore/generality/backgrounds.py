"""The counts that entailment is judged by: made from a user's source, saved and opened."""

from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from cpcore.elastic.source import IndexSource
from cpcore.generality.counts import CorpusCounts, Counts
from cpcore.generality.index_counts import IndexCounts
from cpcore.io.documents import (
    FileSource,
)
from cpcore.io.outputs import replacing
from cpcore.spec.errors import InputError
from cpcore.spec.wordnet_folder import wordnet_folder

_FORMAT, _VERSION = b"cpcore_counts_format", 1


def open_counts(sources: list[FileSource | IndexSource]) -> Counts:
    """Saved counts, an index's hit counts, or those of documents. By default, of WordNet's."""
    if not sources:
        return gloss_counts()
    first = sources[0]
    if len(sources) == 1 and isinstance(first, IndexSource):
        return IndexCounts(first.server, first.index, first.paths(), first.wanted)
    if len(sources) == 1 and isinstance(first, FileSource) and _is_saved(first.path):
        return load_counts(first.path)
    return count_documents(sources)


def count_documents(sources: list[FileSource | IndexSource]) -> CorpusCounts:
    batches = (batch["text"].combine_chunks() for each in sources for batch in each.batches())
    counts = CorpusCounts.count(batches)
    if not len(counts.words):
        raise InputError("The documents have no word to count. Check --text-column.")
    return counts


@cache
def gloss_counts() -> CorpusCounts:
    """WordNet's 117,000 definitions come with cpcore, and cover every subject a little."""
    files = sorted(wordnet_folder().glob("data.*"))
    lines = (line for path in files for line in path.read_text("utf-8").splitlines())
    return CorpusCounts.count([[line.partition("|")[2] for line in lines if "|" in line]])


def save_counts(counts: CorpusCounts, path: Path) -> None:
    if path.suffix.lower() != ".parquet" or path.is_dir():
        raise InputError(f"Cannot write counts to {path}. Name a .parquet file.")
    table = counts.to_table()
    with replacing(path) as new:
        marked = table.replace_schema_metadata(table.schema.metadata | {_FORMAT: str(_VERSION)})
        pq.write_table(marked, new, compression="zstd")


def load_counts(path: Path) -> CorpusCounts:
    try:
        table = pq.read_table(path)
        if int(table.schema.metadata[_FORMAT]) <= _VERSION:
            return CorpusCounts.from_table(table)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} holds no saved counts ({error}). Count again.") from error
    raise InputError(f"{path} is of a newer cpcore. Upgrade, or count again.")


def _is_saved(path: Path) -> bool:
    try:
        return _FORMAT in (pq.read_schema(path).metadata or {})
    except (OSError, pa.ArrowException):
        return False  # It is then read as documents, which raises a clear error.
