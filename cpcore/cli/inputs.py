"""From the command line's strings to sources, sinks and jobs."""

from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from cpcore.cli.resources import downloads
from cpcore.elastic.address import is_server_url, parse_server_url
from cpcore.elastic.client import Server
from cpcore.elastic.ids import ids_in, with_stored_ids
from cpcore.elastic.sink import IndexSink
from cpcore.elastic.source import IndexSource
from cpcore.io.columns import Columns
from cpcore.io.documents import FileSource, text_columns_of
from cpcore.io.examples import DRAWN, SUGGESTED
from cpcore.io.folders import is_glob, list_files
from cpcore.io.formats import is_table, read_rows
from cpcore.io.storage import local_copy
from cpcore.spec.decoding import Dialect
from cpcore.spec.errors import InputError

if TYPE_CHECKING:
    from cpcore.generality.counts import Counts

IN_PLACE = "source"


def open_source(
    documents: str,
    text_column: list[str] | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    query: str | None = None,
) -> FileSource | IndexSource:
    columns = tuple(text_column or ["text"])
    if is_server_url(documents):
        address, index = parse_server_url(documents)
        return IndexSource(Server(address), index, columns, id_column, query)
    if documents.lower().startswith(("http://", "https://")) and not is_table(
        Path(urlsplit(documents).path)
    ):
        raise InputError("To read an index, start its address with elasticsearch or opensearch.")
    if query:
        raise InputError(f"--query needs an index, and {documents} is a path. Leave it out.")
    dialect = Dialect(encoding, separator)
    return FileSource(downloads.enter_context(local_copy(documents)), columns, id_column, dialect)


def sheet_in(source: FileSource | IndexSource) -> Path | None:
    """Its path, if it is a review sheet or a folder of them."""
    if isinstance(source, IndexSource) or not (files := list_files(source.path)):
        return None
    marks = read_rows(files[0], Columns({}, (SUGGESTED, DRAWN)), source.dialect)
    return source.path if is_table(files[0]) and next(marks, None) else None


def kept_from(source: FileSource | IndexSource, wanted: bool) -> FileSource | None:
    if not wanted:
        return None
    if isinstance(source, IndexSource):
        raise InputError("--keep-columns is for files. For an index, use --sink source.")
    next(source.rows(text_columns_of(source.text_columns), others=True), None)
    return source


def paths_of(source: FileSource | IndexSource, *others: Path | str | None) -> list[Path]:
    """The user's files and folders, which no output may touch."""
    own = source.path if isinstance(source, FileSource) else None
    paths = [Path(path) for path in (own, *others) if path]
    return [each for path in paths for each in (list_files(path) if is_glob(path) else [path])]


def open_background(locations: list[str] | None, text_columns: list[str] | None) -> "Counts":
    from cpcore.generality.backgrounds import open_counts

    return open_counts([open_source(each, text_columns) for each in locations or []])


def open_engine(url: str | None) -> Server | None:
    if not url:
        return None
    address, index = parse_server_url(url)
    if index:
        raise InputError("The engine makes its own index. End its address at the port.")
    return Server(address)


def with_sinks_ids(
    source: FileSource | IndexSource, sink: IndexSink | None
) -> FileSource | IndexSource:
    """The source, naming its documents as the sink's own index already does."""
    if sink and isinstance(source, IndexSource):
        return with_stored_ids(source, lambda: ids_in(sink))
    return source


def open_sink(url: str | None, field: str, source: FileSource | IndexSource) -> IndexSink | None:
    """Prepared, so a clash is found before any work."""
    if not url:
        return None
    hits = source if isinstance(source, IndexSource) else None
    if url.lower() == IN_PLACE:
        if not hits:
            raise InputError("Only an index can be written back to. Give --sink an index.")
        sink = IndexSink(hits.server, field)
    else:
        address, index = parse_server_url(url)
        in_place = hits and (hits.server.address, hits.index) == (address, index)
        sink = IndexSink(Server(address), field, None if in_place else index)
    sink.prepare(hits)
    return sink
