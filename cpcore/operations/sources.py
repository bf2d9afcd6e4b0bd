"""Open the sources and sinks that a job or a run names."""

from collections.abc import Iterator
from contextlib import contextmanager

from cpcore.corpus.dated_files import DatedFiles
from cpcore.corpus.documents import FileSource
from cpcore.corpus.index_sink import IndexSink
from cpcore.corpus.index_source import IndexSource
from cpcore.files import local_copy
from cpcore.operations.work import Connect
from cpcore.spec.decoding import Dialect
from cpcore.spec.jobs import JobSpec, SinkSpec, SourceSpec
from cpcore.spec.times import Window


@contextmanager
def whole_source(spec: SourceSpec, connect: Connect) -> Iterator[FileSource | IndexSource]:
    if spec.path:
        with local_copy(spec.path) as path:
            yield FileSource(path, spec.text, spec.id, Dialect(spec.encoding, spec.separator))
    else:
        yield _index(spec, connect)


def dated_source(
    job: JobSpec, connect: Connect, window: Window | None = None, newest: int | None = None
) -> DatedFiles | IndexSource:
    """An index reads only what is asked for. Files are read whole."""
    spec = job.source
    if spec.path:
        columns = (spec.text, job.time_field, spec.id)
        return DatedFiles(
            spec.path,
            *columns,
            Dialect(spec.encoding, spec.separator),
            job.time_zone,
            spec.time_format,
        )
    return _index(spec, connect, job.time_field, window, newest)


def open_sink(spec: SinkSpec, source: SourceSpec, connect: Connect) -> IndexSink:
    return IndexSink(connect(str(spec.connection or source.connection)), spec.field, spec.index)


def _index(
    spec: SourceSpec,
    connect: Connect,
    time_field: str | None = None,
    window: Window | None = None,
    newest: int | None = None,
) -> IndexSource:
    server, index = connect(str(spec.connection)), str(spec.index)
    return IndexSource(server, index, spec.text, spec.id, spec.query, time_field, window, newest)
