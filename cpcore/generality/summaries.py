"""Cluster one group of texts, name each cluster, and find the text that sums it up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cpcore.generality.clusters import Likeness, find_clusters
from cpcore.generality.counts import CorpusCounts
from cpcore.generality.naming import name_clusters
from cpcore.generality.ranking import MOST_RANKED, by_aiss, by_coverage
from cpcore.generality.reading import CHARACTERS, Reading
from cpcore.neural.encoder import load_encoder
from cpcore.neural.files import find_encoder
from cpcore.spec.errors import InputError
from cpcore.spec.generality import MAX_GROUP, SummarySettings
from cpcore.spec.hashing import stable_hash
from cpcore.spec.settings import Preset
from cpcore.text.arrays import Integers
from cpcore.text.markup import without_markup

# `group` and `cluster` are null where the user names no such column.
TEXTS = pa.schema(
    {"row": pa.int64(), **dict.fromkeys(("id", "text", "group", "cluster"), pa.string())}
)
SUMMARIES = pa.schema(
    {**dict.fromkeys(("id", "cluster", "cluster_label"), pa.string()), "is_summary": pa.bool_()}
)
NUMBERED = SUMMARIES.insert(0, TEXTS.field("row"))


@dataclass(frozen=True)
class Cluster:
    rows: Integers  # the most general first
    phrases: list[str]  # the best label first


def describe(
    reading: Reading,
    likeness: Likeness,
    clusters: Sequence[Integers],
    banned: Sequence[str] = (),
    as_the_paper: bool = False,
    phrases: int = 3,
) -> list[Cluster]:
    """The texts are distinct and in the order of their digests, so any first few are a sample."""
    counts = CorpusCounts.of_tokens(reading.tokens) if as_the_paper else None
    described = []
    for rows, names in zip(
        clusters, name_clusters(reading, clusters, banned, phrases), strict=True
    ):
        first = rows[:MOST_RANKED]
        ranks = by_aiss(reading, first, counts) if counts else by_coverage(reading, first, likeness)
        ranked = first[np.argsort(-ranks.round(9), kind="stable")]
        described.append(Cluster(np.append(ranked, rows[MOST_RANKED:]), names))
    return described


def rows_by_cluster(labels: Integers, weights: Integers | None = None) -> list[Integers]:
    """The clusters of two or more, the largest first. `weights` counts each text's copies."""
    sizes, order = np.bincount(labels, weights), np.argsort(labels, kind="stable")
    members = np.split(order, np.cumsum(np.bincount(labels))[:-1])
    kept = [rows for rows, size in zip(members, sizes, strict=False) if size > 1]
    return sorted(kept, key=lambda rows: (-sizes[labels[rows[0]]], rows[0]))


def groups_of(texts: pa.Table) -> list[pa.Table]:
    """Rows of `TEXTS`, by their groups' names."""
    rows = defaultdict(list)
    for row, group in enumerate(texts["group"].to_pylist()):
        rows[group or ""].append(row)
    for group, own in rows.items():
        if len(own) > MAX_GROUP:
            raise InputError(
                f"The group {group or 'of all the texts'!r} has {len(own):,} texts and the limit "
                f"is {MAX_GROUP:,}. Split it with --group-column, or give a sample."
            )
    return [texts.take(rows[group]) for group in sorted(rows)]


def summarize_group(texts: pa.Table, settings: SummarySettings, query: str = "") -> pa.Table:
    """Rows of `NUMBERED`, for one group's rows of `TEXTS`."""
    rows, group = texts.to_pylist(), texts["group"][0].as_py() or ""
    copies = defaultdict(list)
    for row, plain in zip(rows, without_markup(texts["text"].to_pylist()).to_pylist(), strict=True):
        row.update(given=row["cluster"], cluster=None, cluster_label=None, is_summary=False)
        if (text := plain.strip()[:CHARACTERS]) and row["given"] != "":
            copies[text, row["given"]].append(row)
        elif row["given"]:
            copies["", row["given"]].append(row)
    keys = sorted(copies, key=lambda key: (not key[0], stable_hash(*key)))
    weights = np.array([len(copies[key]) for key in keys], int)
    found = _clusters(keys, weights, settings, f"{group} {query}") if keys else []
    for number, cluster in enumerate(found, start=1):
        written = [keys[row] for row in cluster.rows if keys[row][0]]
        name = keys[cluster.rows[0]][1] or (f"{group}/{number}" if group else str(number))
        for key in cluster.rows:
            for row in copies[keys[key]]:
                row.update(cluster=name, cluster_label=(*cluster.phrases, f"#{number}")[0])
        for key in written[:1]:
            min(copies[key], key=lambda row: row["id"])["is_summary"] = True
    return pa.Table.from_pylist(rows, NUMBERED)


def in_input_order(parts: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables([NUMBERED.empty_table(), *parts]).sort_by("row").drop_columns("row")


def _clusters(
    keys: Sequence[tuple[str, str | None]], weights: Integers, settings: SummarySettings, query: str
) -> Iterator[Cluster]:
    texts = [text for text, _ in keys]
    reading, vectors = Reading.of(texts, settings.language, query), None
    if settings.preset is Preset.DEFAULT:
        spec = find_encoder(settings.encoder, reading.language)
        vectors = load_encoder(spec).encode_documents(texts)
    likeness, are_given = Likeness(reading.tfidf, vectors), keys[0][1] is not None
    if not are_given:
        labels = find_clusters(likeness)
    else:
        labels = np.unique([str(given) for _, given in keys], return_inverse=True)[1]
    # A user's cluster stays one even with a single text, and so does a lone text.
    clusters = rows_by_cluster(labels, weights + (are_given or len(keys) == 1))
    yield from describe(
        reading, likeness, clusters, settings.banned, settings.preset is Preset.PAPER
    )
