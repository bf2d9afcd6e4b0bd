"""The rest of a scoring run: label its snapshot, write the labels back, and record the result."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cpcore.elastic.sink import Ledger
from cpcore.io.columns import Row
from cpcore.io.stamps import STAMPED, Stamp
from cpcore.io.storage import Folder
from cpcore.jobs.drawing import candidates, drawn
from cpcore.jobs.drift import drift, shares_of
from cpcore.jobs.job_file import JobSpec
from cpcore.jobs.partitions import Partitions, Record
from cpcore.jobs.registry import Registry
from cpcore.jobs.selection import SNAPSHOT
from cpcore.jobs.set_aside import SetAside
from cpcore.jobs.stored_models import about_version, load_version
from cpcore.model.predict import predict_batch
from cpcore.pipeline.job import Shard
from cpcore.pipeline.sources import open_sink
from cpcore.pipeline.store import Artifact, Output, Store
from cpcore.pipeline.work import REPORT, Connect, Reference, read_plan
from cpcore.report.html import render_report
from cpcore.report.summary import Tally
from cpcore.spec.times import span_in

_SCORES, _DRAWN = "scores", "drawn"


def score(job: JobSpec, reference: Reference) -> None:
    plan, store = read_plan(reference), Store(reference["folder"])
    if store.has_shard(_SCORES, _shard(reference)):
        return
    model = load_version(Registry(job.folder), plan["model"])
    stamp = Stamp(plan["model"], plan["since"])
    intervals = {part["name"] for part in plan["parts"] if part["start"]}

    def tables() -> Output:
        found: defaultdict[str, list[Row]] = defaultdict(list)
        for name, batch in _documents(reference, plan):
            predictions = predict_batch(model, batch).table
            yield name, stamp.on(predictions, batch)
            if name in intervals and job.audit_rows:
                more = candidates(name, batch, predictions, job.audit_rows)
                found[name] = drawn(name, found[name] + more, job.audit_rows)
        yield _DRAWN, pa.table({"json": [json.dumps(found)]})

    store.write_shard(_SCORES, _shard(reference), tables())


def write_back(job: JobSpec, reference: Reference, connect: Connect) -> Ledger:
    assert job.sink
    plan, ledger = read_plan(reference), Ledger()
    scores = Store(reference["folder"]).shard(_SCORES, _shard(reference))
    documents = (batch for _, batch in _documents(reference, plan))
    predictions = (batch for part in plan["parts"] for batch in scores.batches(part["name"]))
    sink = open_sink(job.sink, job.source, connect)
    sink.write(zip(documents, predictions, strict=True), ledger)
    folder = Folder(reference["folder"]) / "sink" / str(reference["shard"])
    ledger.reconcile(sum(scores.rows(part["name"]) for part in plan["parts"]), folder)
    folder.write_json("outcomes.json", ledger.outcomes)
    return ledger


def record(job: JobSpec, reference: Reference) -> list[Record]:
    """Replace the run's own partition, which comes last, and add late rows to earlier ones."""
    plan, folder, registry = read_plan(reference), Folder(reference["folder"]), Registry(job.folder)
    scores = Store(folder.url).finish(_SCORES, reference["shards"])
    outcomes: Counter[str] = Counter()
    if job.sink:
        for shard in range(reference["shards"]):
            outcomes.update((folder / "sink" / str(shard)).read_json("outcomes.json"))
        Ledger(outcomes).reconcile(sum(part["documents"] for part in plan["parts"]), folder)
    about_of = cache(lambda version: about_version(registry, version))
    records = []
    for part in plan["parts"]:
        kind = Partitions.of_intervals if part["start"] else Partitions.of_relabellings
        partitions = kind(job.folder)
        earlier = partitions.record(part["name"]) if part["adds"] else None
        model, since = (earlier.model, earlier.since) if earlier else (plan["model"], plan["since"])
        summary = _write(partitions, part, scores).summary(about_of(model))
        shares, version = shares_of(summary), registry.version(model)
        records.append(
            Record(
                **{name: part[name] for name in ("name", "start", "end", "scheduled")},
                model=model,
                since=since,
                documents=summary.documents,
                undated=plan["undated"],
                shares=shares,
                drift=drift(shares, summary.documents, version.shares, version.sampled),
                sink=dict(outcomes) if part is plan["parts"][-1] else {},
                drawn=_set_aside(job, part["name"], scores, earlier),
            )
        )
        span = span_in(job.time_zone, part["start"], part["end"]) if part["start"] else "Relabelled"
        page = render_report(
            summary, about_of(model), heading=f"{span}, by model {model}."
        ).encode()
        partitions.commit(records[-1], page)
    folder.write(REPORT, page)
    return records


def _set_aside(job: JobSpec, name: str, scores: Artifact, earlier: Record | None) -> list[Row]:
    """Keep the texts of the interval's audit rows, and return the rest of each row."""
    of_shards = map(json.loads, scores.table(_DRAWN)["json"].to_pylist())
    new = [row for found in of_shards for row in found.get(name, [])]
    texts = {row["id"]: row.pop("text") for row in new}
    rows = drawn(name, [*(earlier.drawn if earlier else []), *new], job.audit_rows)
    SetAside(job.folder).keep(name, [row["id"] for row in rows], texts)
    return rows


def _write(partitions: Partitions, part: dict[str, Any], scores: Artifact) -> Tally:
    name, tally = part["name"], Tally()
    batches = scores.batches(name)
    if part["adds"]:
        # The source may no longer hold the rows that are here, so looking back removes none.
        is_kept = ~pc.field("id").isin(scores.table(name)["id"].combine_chunks())
        batches = chain((batch.filter(is_kept) for batch in partitions.read(name)), batches)
    with (
        partitions.predictions.creating(f"{name}.parquet") as file,
        pq.ParquetWriter(file, STAMPED) as writer,
    ):
        for batch in filter(len, batches):
            writer.write_table(batch.cast(STAMPED))
            tally.add(batch)
    return tally


def _documents(reference: Reference, plan: dict[str, Any]) -> Iterator[tuple[str, pa.Table]]:
    snapshot = Store(reference["folder"]).shard(SNAPSHOT, Shard())
    for part in plan["parts"]:
        for batch in snapshot.batches(part["name"], _shard(reference)):
            yield part["name"], batch


def _shard(reference: Reference) -> Shard:
    return Shard(reference["shard"], reference["shards"])
