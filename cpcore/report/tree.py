"""The categories as the report lists them: a tree with sums, the largest first."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.columns import Row
from cpcore.report.summary import CategorySummary, Summary


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    depth: int
    documents: int  # with this label, or one under it
    share: Row  # its row of the shares
    own: CategorySummary | None  # None for a parent that is only words


def tree_of(summary: Summary, taxonomy: Taxonomy) -> list[Node]:
    own = {category.id: category for category in summary.categories}
    shares = {row["category"]: row for row in summary.shares}
    children: defaultdict[str, set[str]] = defaultdict(set)
    for path in taxonomy.paths.values():
        for parent, child in zip(("", *path), path, strict=False):
            children[parent].add(child)

    def under(parent: str, depth: int) -> Iterator[Node]:
        for id_ in sorted(children[parent], key=lambda id_: (-summary.under.get(id_, 0), id_)):
            size, category = summary.under.get(id_, 0), own.get(id_)
            share = shares.get(id_) or {"share": size / (summary.documents or 1), "low": None}
            yield Node(id_, category.name if category else id_, depth, size, share, category)
            yield from under(id_, depth + 1)

    return list(under("", 0))
