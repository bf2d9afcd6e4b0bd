"""What the Explore and Results views show."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, Field

from cpcore.io.columns import Row
from cpcore.io.predictions import Verdict, verdicts
from cpcore.report.html import render
from cpcore.review.cards import as_written, plain_card
from cpcore.review.evaluation import against_gold
from cpcore.review.naming import Naming
from cpcore.review.shares import groups_of, share_table
from cpcore.spec.settings import Period
from cpcore.text.arrays import Integers
from cpcore.workbench.session import Results, Session

_PAGE, _EXCERPT = 40, 700
_WEAKEST, _MOST_GROUPS = 5, 60


class Search(BaseModel):
    words: str = Field("", max_length=500)
    label: str = ""  # an id after `=`, or `-` for none
    low: float = 0
    high: float = 1
    column: str = ""
    value: str = ""
    order: Literal["", "sure", "unsure"] = ""
    start: int = Field(0, ge=0)


def search(session: Session, wanted: Search) -> Row:
    pile, results = session.pile, session.results
    rows = pile.where(wanted.column, wanted.value) if wanted.column else np.arange(len(pile.ids))
    rows = _filtered(rows, results, wanted) if results else rows
    rows = pile.holding(wanted.words.split(), rows)
    if results and wanted.order:
        scores = results.predictions["score"].to_numpy()[rows]
        rows = rows[np.argsort(scores if wanted.order == "unsure" else -scores, kind="stable")]
    page = rows[wanted.start : wanted.start + _PAGE].tolist()
    return {"found": len(rows), "rows": [_hit(session, results, row, wanted) for row in page]}


def results_page(session: Session, by: str) -> str:
    """A fragment of HTML, from the report's own templates."""
    if not (results := session.results):
        return ""
    model, summary = results.artifacts.model, results.summary
    naming, columns = Naming(model.taxonomy), [by] * bool(by)

    def predicted() -> Iterator[Verdict]:
        return verdicts(results.predictions.to_batches(4_096))

    groups = groups_of(session.pile, columns, Period.MONTH, None) if by else None
    rows = share_table(predicted, naming, None, groups, columns).to_pylist()
    shown: dict[str, list[Row]] = {}
    for row in sorted(rows, key=lambda row: (row.get(by, ""), -row["share"])):
        shown.setdefault(row.get(by, ""), []).append(row)
    names = model.taxonomy.display_names
    return render(
        "results.html.jinja",
        about=model.about,
        summary=summary,
        gain=results.gain,
        answers=len(results.artifacts.job.examples),
        weakest=_weakest(results, naming),
        groups=dict(list(shown.items())[:_MOST_GROUPS]),
        hidden=max(len(shown) - _MOST_GROUPS, 0),
        scale=max(row["high"] or row["share"] for row in rows),
        names=names,
        hues={id_: round(215 + 137.5 * at) % 360 for at, id_ in enumerate(names)},
    )


def _filtered(rows: Integers, results: Results, wanted: Search) -> Integers:
    table = results.predictions
    scores = table["score"].to_numpy()
    kept = (wanted.low <= scores) & (scores <= wanted.high)
    if wanted.label == "-":
        kept &= table["label"].is_null().to_numpy()
    elif wanted.label:
        paths, labels = results.artifacts.model.taxonomy.paths, table["labels"].combine_chunks()
        under = [id_ for id_, path in paths.items() if wanted.label[1:] in path] or [""]
        owners = pc.list_parent_indices(labels).filter(pc.is_in(labels.flatten(), pa.array(under)))
        kept &= np.isin(np.arange(len(table)), owners.to_numpy())
    return np.asarray(rows[kept[rows]])


def _hit(session: Session, results: Results | None, row: int, wanted: Search) -> Row:
    id_ = session.pile.ids[row]
    text = " ".join(plain_card(id_, session.pile.text(row))["text"].split())
    start = max(
        min((text.lower().find(x) for x in wanted.words.lower().split()), default=0) - 200, 0
    )
    text = "…" * bool(start) + text[start : start + _EXCERPT] + "…" * (len(text) > start + _EXCERPT)
    answer = session.project.answers.get(id_, {}).get("labels")
    hit: Row = {"id": id_, "text": text, "answer": answer, "labels": [], "evidence": []}
    if results:
        [own] = results.predictions.slice(row, 1).to_pylist()
        evidence = as_written(
            results.artifacts.model, text, [each["term"] for each in own["evidence"]]
        )
        hit |= {"labels": own["labels"], "score": own["score"], "evidence": evidence}
    return hit


def _weakest(results: Results, naming: Naming) -> list[tuple[str, Any]]:
    """Among the answered texts, each scored without its answer."""
    table = results.predictions
    answered = {row.id: row for row in verdicts([table.filter(table["out_of_fold"].is_valid())])}
    if not answered or not results.artifacts.model.student:
        return []
    gold = {id_: frozenset(row.labels) for id_, row in answered.items()}
    scores = against_gold(answered, gold, naming).categories.items()
    weak = [(id_, own) for id_, own in scores if own.support >= 2 and own.f1 < 1]
    return sorted(weak, key=lambda each: (each[1].f1, -each[1].support))[:_WEAKEST]
