"""Start a scoring run: pin its model, and take a snapshot of the documents that it must label."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa

from cpcore.elastic.sink import IndexSink
from cpcore.elastic.source import IndexSource
from cpcore.io.columns import Row
from cpcore.io.dated_files import DatedFiles
from cpcore.io.documents import refuse_duplicate_ids
from cpcore.io.stamps import STAMP_COLUMNS, Stamp, text_digest
from cpcore.io.storage import Folder
from cpcore.jobs.job_file import JobSpec
from cpcore.jobs.partitions import Partitions, Record
from cpcore.jobs.registry import Registry
from cpcore.jobs.sources import dated_source, sink_of
from cpcore.jobs.store_format import open_for_writing, read_format
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output, Store
from cpcore.pipeline.work import Connect, Reference, hand_out, new_folder, sortable_name
from cpcore.spec.errors import InputError
from cpcore.spec.times import Window, timestamp

RECORDED, LIVE = "recorded", "live"
SNAPSHOT = "snapshot"
_DOCUMENTS_A_SHARD = 4_096  # fewer are not worth a task


def select_intervals(
    job: JobSpec, connect: Connect, windows: Sequence[Window], model: str, scheduled: bool
) -> list[Reference]:
    """All of the last window, which is the run's own, and what the others' partitions lack.

    A late row joins the interval of its own time, so no two partitions ever share a row.
    """
    partitions = Partitions.of_intervals(job.folder)
    read_format(job.folder)
    windows = partitions.covering(windows)
    records = {window.name: partitions.record(window.name) for window in windows}
    stamp = _pin(Registry(job.folder), model, records[windows[-1].name])
    source = dated_source(job, connect, Window(windows[0].start, windows[-1].end))
    moments = [*(window.start for window in windows), windows[-1].end]
    edges = pa.array(moments, pa.timestamp("us", "UTC")).to_numpy()
    labelled = {
        window.name: {
            (row["id"], row["text_digest"])
            for batch in partitions.read(window.name, ["id", "text_digest"])
            for row in batch.to_pylist()
        }
        for window in windows[:-1]
        if records[window.name]
    }

    def by_window(batch: pa.Table) -> Output:
        batch = batch.filter(batch["time"].is_valid())
        owners = np.searchsorted(edges, batch["time"].to_numpy(), side="right") - 1
        for owner in np.unique(owners[(owners >= 0) & (owners < len(windows))]):
            name, rows = windows[owner].name, batch.filter(owners == owner)
            if known := labelled.get(name):
                digests = map(text_digest, rows["text"].to_pylist())
                keys = zip(rows["id"].to_pylist(), digests, strict=True)
                rows = rows.filter([key not in known for key in keys])
            if len(rows):
                yield name, rows

    snapshot = _Snapshot(job, source, by_window)
    if job.source.path or job.source.id:
        snapshot.refuse_duplicates()
    parts = [
        {
            "name": window.name,
            "start": timestamp(window.start),
            "end": timestamp(window.end),
            "scheduled": scheduled or bool((record := records[window.name]) and record.scheduled),
            "adds": window.name in labelled,
        }
        for window in windows
        if window.name not in labelled or snapshot.sizes[window.name]
    ]
    _prepared_sink(job, source, connect, snapshot.indices)
    return snapshot.hand_out(stamp, parts)


def select_outdated(job: JobSpec, connect: Connect) -> list[Reference]:
    """Every document whose label is missing, from an older model, or of a text since edited."""
    read_format(job.folder)
    stamp, source = _pin(Registry(job.folder), LIVE, None), dated_source(job, connect)
    sink = _prepared_sink(job, source, connect)
    labels_of = sink.current if sink else _stored_labels(job)
    name = sortable_name(datetime.now(UTC))

    def outdated(batch: pa.Table) -> Output:
        due = list(map(stamp.outdates, labels_of(batch), batch["text"].to_pylist()))
        return [(name, batch.filter(due))] if any(due) else []

    part = {"name": name, "start": None, "end": None, "scheduled": False, "adds": False}
    return _Snapshot(job, source, outdated).hand_out(stamp, [part])


class _Snapshot:
    """A table for each partition, written as the source is read."""

    def __init__(
        self, job: JobSpec, source: DatedFiles | IndexSource, split: Callable[[pa.Table], Output]
    ) -> None:
        self._job = job
        open_for_writing(job.folder)
        self._folder = new_folder(Folder(job.folder) / "work")
        self.sizes: Counter[str] = Counter()
        self._undated = 0
        self.indices: set[str] = set()
        store = Store(self._folder.url)
        store.write_shard(SNAPSHOT, Shard(), self._tables(source, split))
        self._artifact = store.finish(SNAPSHOT, 1)
        if isinstance(source, IndexSource):
            self._undated = source.count_undated()

    def refuse_duplicates(self) -> None:
        for name in self.sizes:
            ids = [batch["id"].combine_chunks() for batch in self._artifact.batches(name)]
            refuse_duplicate_ids(pa.chunked_array(ids))

    def hand_out(self, stamp: Stamp, parts: list[dict[str, Any]]) -> list[Reference]:
        for part in parts:
            part["documents"] = self.sizes[part["name"]]
        largest = max(part["documents"] for part in parts)
        shards = int(np.clip(-(-largest // _DOCUMENTS_A_SHARD), 1, self._job.shards))
        plan = {**vars(stamp), "parts": parts, "undated": self._undated}
        return hand_out(self._folder, plan, shards)

    def _tables(
        self, source: DatedFiles | IndexSource, split: Callable[[pa.Table], Output]
    ) -> Iterator[tuple[str, pa.Table]]:
        for batch in source.batches():
            self._undated += batch["time"].null_count
            for name, table in split(batch):
                self.sizes[name] += len(table)
                if isinstance(source, IndexSource):
                    self.indices.update(table["_index"].unique().to_pylist())
                yield name, table


def _pin(registry: Registry, model: str, record: Record | None) -> Stamp:
    if model == RECORDED and record:
        return Stamp(registry.version(record.model).id, record.since)
    if model in {RECORDED, LIVE}:
        if not (live := registry.live()):
            raise InputError("No model is live. Run the job's training DAG.")
        return Stamp(live.version, live.since)
    # One that was never live ranks below all that were, and so replaces no one's label.
    times = [release.since for release in registry.releases() if release.version == model]
    never = timestamp(datetime.fromtimestamp(0, UTC))
    return Stamp(registry.version(model).id, max(times, default=never))


def _prepared_sink(
    job: JobSpec, source: DatedFiles | IndexSource, connect: Connect, only: set[str] | None = None
) -> IndexSink | None:
    if sink := sink_of(job, connect):
        sink.prepare(source if isinstance(source, IndexSource) else None, only)
    return sink


def _stored_labels(job: JobSpec) -> Callable[[pa.Table], list[Row]]:
    """With no sink, the labels are those in the store. The newest model's stands."""
    columns = ["id", "label", *STAMP_COLUMNS]
    known: dict[str, list[Row]] = {}
    for partitions in (Partitions.of_intervals(job.folder), Partitions.of_relabellings(job.folder)):
        for record in partitions.newest_first():
            for batch in partitions.read(record.name, columns):
                for row in batch.to_pylist():
                    known.setdefault(row.pop("id"), []).append(row)

    def standing(id_: str, text: str) -> Row:
        rows, digest = known.get(id_, []), text_digest(text)
        return max(rows, key=lambda r: (r["model_since"], r["text_digest"] == digest), default={})

    return lambda batch: list(map(standing, batch["id"].to_pylist(), batch["text"].to_pylist()))
