"""What the commands of the two papers print."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from cpcore.cli.terminal import MOST_ROWS, brief, line, table
from cpcore.research.tables import Figures, as_markdown
from cpcore.spec.generality import Measure

if TYPE_CHECKING:
    import pyarrow as pa

    from cpcore.generality.entailment import Entailment


def show_tables(tables: Iterable[Figures]) -> None:
    for text in as_markdown(tables).splitlines():
        line(text)


def show_counts(kind: str, unit: str, counts: Counter[str]) -> None:
    table([kind, f">{unit}"], [(name, f"{count:,}") for name, count in counts.most_common()])


def show_hits(hits: Sequence[Mapping[str, Any]], uses: int, most: int) -> None:
    rows = [(hit["id"], f"{hit['score']:.2f}", hit["snippet"]) for hit in hits]
    if rows:
        table(["Id", ">Score", "Snippet"], rows, most)
    line(f"{len(hits):,} of the {uses:,} documents with the term use it in that sense.")


def show_clusters(texts: "pa.Table", summaries: "pa.Table") -> None:
    sizes = Counter(summaries["cluster"].to_pylist())
    picked = summaries.append_column("text", texts["text"]).filter(summaries["is_summary"])
    ranked = sorted(picked.to_pylist(), key=lambda row: (-sizes[row["cluster"]], row["cluster"]))
    rows = [
        (row["cluster"], f"{sizes[row['cluster']]:,}", row["cluster_label"], brief(row["text"]))
        for row in ranked
    ]
    table(["Cluster", ">Texts", "Label", "Summary"], rows, MOST_ROWS)
    line(f"{len(texts) - sizes[None]:,} of {len(texts):,} texts are in {len(rows):,} clusters.")


def show_entailment(found: "Entailment") -> None:
    line(f"Entails: {'yes' if found.entails else 'no'}")
    if found.measure in list(Measure):
        line(f"AISs(H||T) {found.score:.4g}, AISs(T||H) {found.reverse_score:.4g}")
    else:
        line(f"Probability: {found.score:.2f}. The other way round: {found.reverse_score:.2f}")
    rows = [(pair.hypothesis, pair.text or "-", f"{pair.weight:.3g}") for pair in found.pairs]
    if rows:
        table(["Hypothesis", "Text", ">Weight"], rows)
