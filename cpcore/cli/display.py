"""Results as tables on standard output."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from cpcore.studies.tables import Figures, as_markdown

if TYPE_CHECKING:
    import pyarrow as pa

    from cpcore.corpus.index_sink import Ledger
    from cpcore.evaluation import Evaluation
    from cpcore.generality.entailment import Entailment
    from cpcore.model.explain import Explanation
    from cpcore.model.fitted import About, Model
    from cpcore.report.summary import Summary

_MOST_ROWS = 30
_LOG_WIDTH = 160


def show_summary(summary: "Summary") -> None:
    rows = [
        (
            category.id,
            f"{category.documents:,}",
            f"{category.documents / (summary.documents or 1):.1%}",
            _number(category.mean_score),
            ", ".join(list(dict.fromkeys(evidence.term for evidence in category.evidence))[:4]),
        )
        for category in summary.categories
    ]
    _table(["Category", ">Documents", ">Share", ">Mean score", "Top evidence"], rows, _MOST_ROWS)
    _line(
        f"Labelled {summary.documents - summary.unlabelled:,} of {summary.documents:,} documents."
    )
    show_estimate(summary.accuracy)


def show_estimate(accuracy: float | None) -> None:
    if accuracy is not None:
        _line(f"Estimated accuracy of the top category, without labels: {accuracy:.0%}.")


def show_rules(model: "Model") -> None:
    rules = Counter(model.context.rules["category"].to_pylist())
    classifiers = Counter(model.context.classifiers.table["category"].to_pylist())
    rows = [
        (id_, f"{rules[id_]:,}", f"{classifiers[id_]:,}")
        for id_ in model.category_ids
        if rules[id_]
    ]
    _table(["Category", ">Rules", ">Classifiers"], rows, _MOST_ROWS)


def show_model(about: "About") -> None:
    _line(f"Learned from {about.texts:,} distinct texts, with the {about.preset} preset.")
    for note in about.notes:
        _line(f"Note: {note}")


def show_ledger(ledger: "Ledger") -> None:
    _line(f"Sink: {ledger}.")


def show_paths(**paths: Path) -> None:
    for name, path in paths.items():
        _line(f"{name.capitalize() + ':':<13}{path}")


def show_evaluation(evaluation: "Evaluation") -> None:
    rows = [
        (name, f"{each.precision:.1%}", f"{each.recall:.1%}", f"{each.f1:.1%}", f"{each.support:,}")
        for name, each in evaluation.categories.items()
    ]
    _table(["Category", ">Precision", ">Recall", ">F1", ">Gold"], rows)
    _line(f"Accuracy of best {evaluation.accuracy:.1%}, of label {evaluation.label_accuracy:.1%}")
    _line(
        f"Micro-F1 {evaluation.micro_f1:.1%}, macro-F1 {evaluation.macro_f1:.1%}, "
        f"coverage {evaluation.coverage:.1%}"
    )
    _line(
        f"Scored {evaluation.documents:,} documents. Left out {evaluation.without_gold:,} with no "
        f"gold label and {evaluation.without_prediction:,} with no prediction."
    )


def show_explanation(explanation: "Explanation") -> None:
    _line(f"Label: {' > '.join(explanation.path) or '(none)'}")
    if len(explanation.labels) > 1:
        _line("Also: " + ", ".join(explanation.labels[1:]))
    if explanation.best:
        _line(f"Score: {explanation.score:.2f}, the chance that {explanation.best} is right")
        likeliest = list(explanation.chances.items())[:3]
        _line("Likeliest: " + ", ".join(f"{id_} {chance:.2f}" for id_, chance in likeliest))
    if explanation.evidence:
        reasons = (
            f"{each['term'] or 'the whole text'} ({each['kind']})" for each in explanation.evidence
        )
        _line("Evidence: " + ", ".join(reasons))
    if not explanation.matches:
        _line("No name or rule matches this text.")
        return
    rows = [
        (
            match.term,
            match.category,
            match.kind,
            match.verdict,
            *(_number(score, "+.3f") for score in (match.c_h_t, match.c_r_t)),
            _number(match.c_h_r),
            shorten(match.sentence, 70, placeholder="..."),
        )
        for match in explanation.matches
    ]
    _table(
        ["Match", "Category", "Rule", "Verdict", ">C_h(t)", ">C_r(t)", ">C_h(r)", "Sentence"], rows
    )


def show_tables(tables: Iterable[Figures]) -> None:
    for line in as_markdown(tables).splitlines():
        _line(line)


def show_counts(kind: str, unit: str, counts: Counter[str]) -> None:
    _table([kind, f">{unit}"], [(name, f"{count:,}") for name, count in counts.most_common()])


def show_hits(hits: Sequence[Mapping[str, Any]], uses: int, most: int) -> None:
    rows = [(hit["id"], f"{hit['score']:.2f}", hit["snippet"]) for hit in hits]
    if rows:
        _table(["Id", ">Score", "Snippet"], rows, most)
    _line(f"{len(hits):,} of the {uses:,} documents with the term use it in that sense.")


def show_clusters(texts: "pa.Table", summaries: "pa.Table") -> None:
    sizes = Counter(summaries["cluster"].to_pylist())
    picked = summaries.append_column("text", texts["text"]).filter(summaries["is_summary"])
    ranked = sorted(picked.to_pylist(), key=lambda row: (-sizes[row["cluster"]], row["cluster"]))
    rows = [
        (row["cluster"], f"{sizes[row['cluster']]:,}", row["cluster_label"], _brief(row["text"]))
        for row in ranked
    ]
    _table(["Cluster", ">Texts", "Label", "Summary"], rows, _MOST_ROWS)
    _line(f"{len(texts) - sizes[None]:,} of {len(texts):,} texts are in {len(rows):,} clusters.")


def show_entailment(found: "Entailment") -> None:
    _line(f"Entails: {'yes' if found.entails else 'no'}")
    if found.measure:
        _line(f"AISs(H||T) {found.score:.4g}, AISs(T||H) {found.reverse_score:.4g}")
    else:
        _line(f"Chance: {found.score:.2f}. The other way round: {found.reverse_score:.2f}")
    rows = [(pair.hypothesis, pair.text or "-", f"{pair.weight:.3g}") for pair in found.pairs]
    _table(["Hypothesis", "Text", ">Weight"], rows)


def _brief(text: str) -> str:
    return shorten(text, 90, placeholder="...")


def _number(value: float | None, style: str = ".2f") -> str:
    return "-" if value is None else format(value, style)


def _table(headers: Iterable[str], rows: Sequence[Iterable[str]], most: int | None = None) -> None:
    """A header that starts with `>` is a column of numbers. Only the last column wraps."""
    columns = [
        Column(header.lstrip(">"), justify="right" if header[0] == ">" else "left", no_wrap=True)
        for header in headers
    ]
    columns[-1].no_wrap = False
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows[:most]:
        table.add_row(*map(_printable, row))
    if table.row_count < len(rows):
        table.add_row(f"and {len(rows) - table.row_count:,} more")
    _console().print(table)


def _line(text: str) -> None:
    _console().print(_printable(text), soft_wrap=True)


def _console() -> Console:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _LOG_WIDTH
    return console


def _printable(text: str) -> str:
    """Users' text must neither reach the terminal as escape codes, nor fail in its encoding."""
    plain = "".join(character if character.isprintable() else " " for character in text)
    encoding = sys.stdout.encoding or "utf-8"
    return plain.encode(encoding, errors="replace").decode(encoding)
