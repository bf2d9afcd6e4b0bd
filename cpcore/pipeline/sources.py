"""Open the sources and sinks that a job or a run names."""

from collections.abc import Iterator
from contextlib import contextmanager

from cpcore.elastic.sink import IndexSink
from cpcore.elastic.source import IndexSource
from cpcore.io.documents import FileSource
from cpcore.io.storage import local_copy
from cpcore.pipeline.work import Connect
from cpcore.spec.decoding import Dialect
from cpcore.spec.sources import SinkSpec, SourceSpec


@contextmanager
def whole_source(spec: SourceSpec, connect: Connect) -> Iterator[FileSource | IndexSource]:
    if spec.path:
        with local_copy(spec.path) as path:
            yield FileSource(path, spec.text, spec.id, Dialect(spec.encoding, spec.separator))
    else:
        yield open_index(spec, connect)


def open_sink(spec: SinkSpec, source: SourceSpec, connect: Connect) -> IndexSink:
    return IndexSink(connect(str(spec.connection or source.connection)), spec.field, spec.index)


def open_index(spec: SourceSpec, connect: Connect) -> IndexSource:
    server, index = connect(str(spec.connection)), str(spec.index)
    return IndexSource(server, index, spec.text, spec.id, spec.query)
