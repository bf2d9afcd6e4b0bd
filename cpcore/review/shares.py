"""Each category's share of the documents, overall or by group, corrected by an audit."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from cpcore.io.documents import Records
from cpcore.io.predictions import Verdict
from cpcore.review.audit import Audited, audit_within, paired
from cpcore.review.correction import Correction
from cpcore.review.groups import group_names
from cpcore.review.naming import Naming
from cpcore.spec.errors import InputError
from cpcore.spec.settings import Period
from cpcore.text.arrays import Floats

Group: TypeAlias = tuple[str, ...]

MAX_GROUPS = 5_000
SHARES = pa.schema(
    {
        "category": pa.string(),
        **dict.fromkeys(("share", "low", "high"), pa.float64()),
        "basis": pa.string(),
        "counted": pa.float64(),  # the share that the labels alone give
        **dict.fromkeys(("documents", "audited"), pa.int64()),  # in the group
    }
)
_NONE = ""


def groups_of(
    documents: Records, by: Sequence[str], period: Period, date_format: str | None
) -> dict[str, Group]:
    """By id."""
    if clash := [name for name in by if name in SHARES.names]:
        raise InputError(f"The shares have a column {clash[0]!r} of their own. Rename yours.")
    ids, columns = [], [list[object]() for _ in by]
    for id_, row in documents.rows(dict.fromkeys(by, "Check --by.")):
        ids.append(id_)
        for cells, name in zip(columns, by, strict=True):
            cells.append(row[name])
    names = [group_names(*each, period, date_format) for each in zip(columns, by, strict=True)]
    distinct: dict[Group, Group] = {}
    each = zip(*names, strict=True) if by else [()] * len(ids)
    groups = {id_: distinct.setdefault(own, own) for id_, own in zip(ids, each, strict=True)}
    if len(distinct) > MAX_GROUPS:
        raise InputError(f"--by makes {len(distinct):,} groups, and the limit is {MAX_GROUPS:,}.")
    if len(groups) < len(ids):
        raise InputError("The documents have duplicate ids. Name another column with --id-column.")
    return groups


def share_table(
    predictions: Callable[[], Iterable[Verdict]],
    naming: Naming,
    audit: Callable[[], list[Audited]] | None = None,
    groups: Mapping[str, Group] | None = None,
    by: Sequence[str] = (),
) -> pa.Table:
    """With no `audit`, that which the model learned from is used, if there is one.

    `audit` is called once `naming` knows the predictions' categories.
    """
    sums, answered = _Sums(), []
    for verdict in predictions():
        if groups is not None and verdict.id not in groups:
            raise InputError(
                f"No document has the id {verdict.id!r} of a prediction. Give the documents that "
                "were labelled, and the same --id-column."
            )
        naming.learn(verdict)
        sums.add(groups[verdict.id] if groups else (), verdict)
        answered += [verdict] * bool(verdict.out_of_fold)
    if not sums.labels or (groups and sums.total != len(groups)):
        raise InputError(
            f"There are {sums.total:,} predictions, for {len(groups or ()):,} documents. Give the "
            "documents that were labelled."
        )
    answers = audit() if audit else audit_within(answered)
    if audit:
        naming.refuse_unknown(id_ for answer in answers for id_ in answer.labels)
        wanted = {answer.id for answer in answers}
        answered = [verdict for verdict in predictions() if verdict.id in wanted]
    pairs = list(paired(answers, {verdict.id: verdict for verdict in answered}))
    owners = [groups[answer.id] if groups else () for answer in answers]
    return _table(sums, naming, pairs, owners, by)


class _Sums:
    """For each group and each set of labels: its documents, and their summed scores."""

    def __init__(self) -> None:
        self.labels: defaultdict[Group, Counter[Group]] = defaultdict(Counter)
        self.scores: defaultdict[Group, defaultdict[Group, float]] = defaultdict(
            lambda: defaultdict(float)
        )
        self.total = 0

    def add(self, group: Group, verdict: Verdict) -> None:
        self.labels[group][_classes(verdict)] += 1
        # An audited row is compared as unseen, so it must count as unseen here too.
        unseen = verdict.unseen if verdict.has_unseen else verdict
        self.scores[group][_classes(unseen)] += _confidence(unseen)
        self.total += 1


def _classes(verdict: Verdict) -> Group:
    """A label that stopped at a parent counts for its likeliest child."""
    return (verdict.best, *verdict.labels[1:]) if verdict.label else ()


def _confidence(verdict: Verdict) -> float:
    return verdict.score if verdict.label else 1 - verdict.score


def _table(
    sums: _Sums,
    naming: Naming,
    pairs: list[tuple[Verdict, frozenset[str]]],
    owners: list[Group],
    by: Sequence[str],
) -> pa.Table:
    answered = (id_ for _, gold in pairs for id_ in gold)
    categories = [*sorted(naming.with_ancestors([*naming.paths, *answered])), _NONE]
    numbers = {id_: number for number, id_ in enumerate(categories)}

    def vector(weights: Mapping[Group, float]) -> Floats:
        total = np.zeros(len(categories))
        for ids, weight in weights.items():
            total[[numbers[id_] for id_ in naming.with_ancestors(ids) or [_NONE]]] += weight
        return total

    correction = Correction(
        np.array([vector({_classes(own): _confidence(own)}) for own, _ in pairs]),
        np.array([vector({tuple(gold): 1}) for _, gold in pairs]),
    )
    schema, tables = pa.schema([*((name, pa.string()) for name in by), *SHARES]), []
    for group in sorted(sums.labels):
        size, rows = sums.labels[group].total(), np.array([own == group for own in owners], bool)
        counted = vector(sums.labels[group]) / size
        figures: Any = (counted, *[[None] * len(categories)] * 2)
        if pairs:
            figures = np.round(
                correction.shares(vector(sums.scores[group]) / size, 1.0 * rows, size), 6
            )
        basis = "corrected" if pairs else "uncorrected"
        constant = [[each] * len(categories) for each in (*group, basis, size, int(rows.sum()))]
        ids = [id_ or None for id_ in categories]
        columns = [*constant[:-3], ids, *figures, constant[-3], counted, *constant[-2:]]
        tables.append(pa.table(columns, schema=schema))
    return pa.concat_tables(tables)
