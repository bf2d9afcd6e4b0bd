"""Results as tables on standard output."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cpcore.cli.terminal import MOST_ROWS, brief, line, table
from cpcore.io.documents import FileSource

if TYPE_CHECKING:
    import pyarrow as pa

    from cpcore.elastic.sink import Ledger
    from cpcore.model.explain import Explanation
    from cpcore.model.fitted import About, Model
    from cpcore.report.overview import Suggestion
    from cpcore.report.summary import Summary
    from cpcore.review.evaluation import Evaluation


def show_lines(lines: Sequence[str]) -> None:
    for each in lines:
        line(each)


def show_account(source: object) -> None:
    if isinstance(source, FileSource):
        line(source.account.note(source.text_columns))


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
    table(["Category", ">Documents", ">Share", ">Mean score", "Top evidence"], rows, MOST_ROWS)
    line(f"Labelled {summary.documents - summary.unlabelled:,} of {summary.documents:,} documents.")
    if summary.shares:
        line("Shares count the labels. The report and `cpcore shares` correct them by the audit.")


def show_rules(model: "Model") -> None:
    rules = Counter(model.context.rules["category"].to_pylist())
    classifiers = Counter(model.context.classifiers.table["category"].to_pylist())
    rows = [
        (id_, f"{rules[id_]:,}", f"{classifiers[id_]:,}")
        for id_ in model.category_ids
        if rules[id_]
    ]
    table(["Category", ">Rules", ">Classifiers"], rows, MOST_ROWS)


def show_model(about: "About", more_notes: Sequence[str] = ()) -> None:
    line(f"Learned from {about.texts:,} distinct texts, with the {about.preset} preset.")
    if about.accuracy:
        line(str(about.accuracy))
    for note in (*about.notes, *more_notes):
        line(f"Note: {note}")


def show_suggestions(suggestions: Sequence["Suggestion"]) -> None:
    if suggestions:
        named = (f"{each['name']} ({each['documents']:,})" for each in suggestions[:4])
        line(f"Categories that the list may lack: {', '.join(named)}.")


def show_outdated(paths: Sequence[Path]) -> None:
    for path in paths:
        line(f"Note: {path} is not of this run. Add --format {path.suffix[1:]} to replace it.")


def show_ledger(ledger: "Ledger") -> None:
    line(f"Sink: {ledger}.")


def show_paths(**paths: Path) -> None:
    for name, path in paths.items():
        line(f"{name.capitalize() + ':':<13}{path}")


def show_evaluation(evaluation: "Evaluation") -> None:
    rows = [
        (name, f"{each.precision:.1%}", f"{each.recall:.1%}", f"{each.f1:.1%}", f"{each.support:,}")
        for name, each in evaluation.categories.items()
    ]
    table(["Category", ">Precision", ">Recall", ">F1", ">Gold"], rows)
    line(f"Accuracy of best {evaluation.accuracy:.1%}, of label {evaluation.label_accuracy:.1%}")
    if interval := evaluation.accuracy_interval:
        line(
            f"Its 95% interval is {interval[0]:.1%} to {interval[1]:.1%}. About "
            f"{3 * evaluation.documents:,} more random rows would halve it."
        )
    line(
        f"Micro-F1 {evaluation.micro_f1:.1%}, macro-F1 {evaluation.macro_f1:.1%}, "
        f"coverage {evaluation.coverage:.1%}"
    )
    line(
        f"Scored {evaluation.documents:,} documents. Left out {evaluation.without_gold:,} with no "
        f"gold label and {evaluation.without_prediction:,} with no prediction."
    )


def show_shares(shares: "pa.Table") -> None:
    by, rows = shares.column_names[: shares.column_names.index("category")], shares.to_pylist()
    cells = [
        (
            *(row[name] or "(empty)" for name in by),
            row["category"] or "(none)",
            f"{row['share']:.1%}",
            "" if row["low"] is None else f"{row['low']:.1%} to {row['high']:.1%}",
        )
        for row in rows
    ]
    table([*(f" {name}" for name in by), "Category", ">Share", ">95% interval"], cells, MOST_ROWS)
    if rows[0]["low"] is None:
        line("Uncorrected: these count the labels, mistakes included. Give --audit for intervals.")
    elif by:
        line("A group's interval rests on its own audited rows, so more of them narrow it.")


def show_explanation(explanation: "Explanation") -> None:
    line(f"Label: {' > '.join(explanation.path) or '(none)'}")
    if explanation.reason:
        line(f"Why no category: {explanation.reason}")
    if len(explanation.labels) > 1:
        line("Also: " + ", ".join(explanation.labels[1:]))
    if explanation.best:
        line(f"Score: {explanation.score:.2f}, the probability that {explanation.best} is right")
        likeliest = ", ".join(f"{id_} {p:.2f}" for id_, p in list(explanation.chances.items())[:3])
        line(f"{'If it fitted a category' if explanation.reason else 'Likeliest'}: {likeliest}")
    if explanation.evidence:
        reasons = (
            f"{each['term'] or 'the whole text'} ({each['kind']})" for each in explanation.evidence
        )
        line("Evidence: " + ", ".join(reasons))
    for removed in explanation.removed:
        line(f"Set aside: {brief(removed)}")
    if not explanation.matches:
        line("No name or rule matches this text.")
        return
    rows = [
        (
            match.term,
            match.category,
            match.kind,
            match.verdict,
            *(_number(score, "+.3f") for score in (match.c_h_t, match.c_r_t)),
            _number(match.c_h_r),
            brief(match.sentence, 70),
        )
        for match in explanation.matches
    ]
    table(["Match", "Category", "Rule", "Verdict", ">Topic", ">Sense", ">Prior", "Sentence"], rows)
    line(
        "Above 0, the context fits the category (Topic) and the word's listed meaning (Sense). "
        "Prior is how often the word is used that way."
    )


def _number(value: float | None, style: str = ".2f") -> str:
    return "-" if value is None else format(value, style)
