"""Summaries as a page: each group's clusters, each under the text that sums it up."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from cpcore.io.outputs import check_output, replacing
from cpcore.io.writers import check_table_path, write_table
from cpcore.report.html import render
from cpcore.spec.errors import InputError
from cpcore.text.markup import without_markup

_MOST_SHOWN = 20_000  # texts in all, so that the page opens quickly


@dataclass
class _Cluster:
    label: str | None = None
    name: str | None = None  # the user's own
    size: int = 0
    summary_id: str | None = None
    summary: str | None = None
    others: list[tuple[str, str]] = field(default_factory=list)


def check_outputs(table: Path, page: Path | None, *inputs: Path) -> None:
    check_table_path(table)
    check_output(table, *inputs)
    if page:
        check_output(page, table, *inputs)
        if page.is_dir() or page.suffix.lower() not in {".html", ".htm"}:
            raise InputError(f"Cannot write a page to {page}. Name an .html file.")


def write_outputs(texts: pa.Table, summaries: pa.Table, table: Path, page: Path | None) -> None:
    write_table([summaries], summaries.schema, table)
    if page:
        with replacing(page) as new:
            new.write_text(render_clusters(texts, summaries), encoding="utf-8")


def render_clusters(texts: pa.Table, summaries: pa.Table) -> str:
    """The tables are of `TEXTS` and `SUMMARIES`, in one order."""
    groups: dict[str, dict[str | None, _Cluster]] = defaultdict(lambda: defaultdict(_Cluster))
    each = max(_MOST_SHOWN // max(len(summaries["cluster"].unique()), 1), 1)
    words = without_markup(texts["text"].combine_chunks())
    given = zip(
        texts["group"].to_pylist(), words.to_pylist(), texts["cluster"].to_pylist(), strict=True
    )
    for (group, text, name), row in zip(given, summaries.to_pylist(), strict=True):
        cluster = groups[group or ""][row["cluster"]]
        cluster.label, cluster.size = row["cluster_label"], cluster.size + 1
        cluster.name = name
        if row["is_summary"]:
            cluster.summary_id, cluster.summary = row["id"], text
        elif len(cluster.others) < each:
            cluster.others.append((row["id"], text))
    ordered = {
        group: sorted(own.values(), key=lambda each: (not each.label, -each.size, each.label))
        for group, own in sorted(groups.items())
    }
    return render("clusters.html.jinja", groups=ordered, texts=len(texts))
