"""A job's source and sink."""

from dataclasses import replace
from itertools import chain, islice

from cpcore.elastic.ids import SAMPLE, ids_in, with_stored_ids
from cpcore.elastic.sink import IndexSink
from cpcore.elastic.source import IndexSource
from cpcore.io.dated_files import DatedFiles
from cpcore.jobs.job_file import JobSpec
from cpcore.jobs.partitions import Partitions
from cpcore.pipeline.sources import open_index, open_sink
from cpcore.pipeline.work import Connect
from cpcore.spec.decoding import Dialect
from cpcore.spec.times import Window

_SAMPLED_PARTITIONS = 4


def dated_source(
    job: JobSpec, connect: Connect, window: Window | None = None, newest: int | None = None
) -> DatedFiles | IndexSource:
    """An index reads only what is asked for. Files are read whole."""
    spec = job.source
    if spec.path:
        dialect, times = Dialect(spec.encoding, spec.separator), (job.time_zone, spec.time_format)
        return DatedFiles(spec.path, spec.text, job.time_field, spec.id, dialect, *times)
    index = replace(
        open_index(spec, connect), time_field=job.time_field, window=window, newest=newest
    )
    return with_stored_ids(index, lambda: _stored_ids(job, connect))


def sink_of(job: JobSpec, connect: Connect) -> IndexSink | None:
    return open_sink(job.sink, job.source, connect) if job.sink else None


def _stored_ids(job: JobSpec, connect: Connect) -> dict[str, str]:
    """A sample, with their texts' digests."""
    stored = ids_in(sink) if (sink := sink_of(job, connect)) else {}
    for partitions in (Partitions.of_intervals(job.folder), Partitions.of_relabellings(job.folder)):
        filled = (record.name for record in partitions.newest_first() if record.documents)
        for name in islice(filled, _SAMPLED_PARTITIONS):
            batches = partitions.read(name, ["id", "text_digest"])
            rows = chain.from_iterable(batch[:SAMPLE].to_pylist() for batch in batches)
            stored |= {
                x["id"]: x["text_digest"] for x in islice(rows, SAMPLE // _SAMPLED_PARTITIONS)
            }
    return stored
