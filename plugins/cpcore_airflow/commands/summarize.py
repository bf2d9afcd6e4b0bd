"""`cpcore summarize` as tasks. The groups are dealt out among the mapped ones."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from cpcore.generality.sources import query_words, read_texts
from cpcore.generality.summaries import groups_of, in_input_order, summarize_group
from cpcore.io.storage import Folder
from cpcore.pipeline.job import Shard
from cpcore.pipeline.sources import whole_source
from cpcore.pipeline.store import Store
from cpcore.pipeline.work import REPORT, Connect, Reference, hand_out, new_folder, read_plan
from cpcore.report.clusters import check_outputs, write_outputs
from cpcore.spec.generality import SummarySettings
from cpcore.spec.locations import is_url
from cpcore.spec.sources import SourceSpec

TABLE, PAGE = "summaries.parquet", "clusters.html"


def start(
    source: SourceSpec,
    columns: tuple[str | None, str | None],
    settings: SummarySettings,
    out: str,
    shards: int,
    connect: Connect,
) -> list[Reference]:
    """`columns` are the groups' and the clusters'."""
    if source.path and not is_url(out) and not is_url(source.path):
        check_outputs(Path(out, TABLE), Path(out, PAGE), Path(source.path))
    with whole_source(source, connect) as documents:
        groups = groups_of(read_texts(documents, *columns))
    folder = new_folder(Folder(out) / "work")
    Store(folder.url).write_shard("texts", Shard(), (("texts", group) for group in groups))
    plan = {"settings": asdict(settings), "query": query_words(source.query), "out": out}
    return hand_out(folder, plan, min(shards, len(groups)))


def summarize(reference: Reference) -> None:
    plan, store = read_plan(reference), Store(reference["folder"])
    settings, shard = (
        SummarySettings(**plan["settings"]),
        Shard(reference["shard"], reference["shards"]),
    )
    groups = store.shard("texts", Shard()).batches("texts", shard)
    parts = (("summaries", summarize_group(group, settings, plan["query"])) for group in groups)
    store.write_shard("summaries", shard, parts)


def publish(reference: Reference) -> None:
    store = Store(reference["folder"])
    texts: pa.Table = store.shard("texts", Shard()).table("texts").sort_by("row")
    summaries = in_input_order([store.finish("summaries", reference["shards"]).table("summaries")])
    with TemporaryDirectory(prefix="cpcore-") as scratch:
        write_outputs(texts, summaries, Path(scratch, TABLE), Path(scratch, PAGE))
        Folder(read_plan(reference)["out"]).upload(Path(scratch))
        Folder(reference["folder"]).write(REPORT, Path(scratch, PAGE).read_bytes())
