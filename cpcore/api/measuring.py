"""Python's forms of `discover`, `evaluate` and `shares`."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from cpcore.categories.category import Category
from cpcore.io.columns import Columns
from cpcore.io.examples import DRAWN, SUGGESTED
from cpcore.io.frames import FrameSource, TextColumn, as_pandas, rows_of
from cpcore.io.predictions import PREDICTIONS, Verdict, read_predictions, verdict_of
from cpcore.learn import discovery
from cpcore.review import evaluation
from cpcore.review.audit import AUDIT_COLUMNS, Sheet
from cpcore.review.naming import Naming
from cpcore.review.shares import groups_of, share_table
from cpcore.spec.errors import InputError
from cpcore.spec.settings import Period, Settings


def evaluate(
    predictions: Any, labelled: Any, label_column: str = "labels"
) -> evaluation.Evaluation:
    """Score what `classify` gave, against a review sheet or a table with gold labels.

    `predictions` may also be a file or a run's folder, and a sheet may be a file.
    """
    naming, labelled = _naming(predictions), as_pandas(labelled)
    predicted = evaluation.by_id(_verdicts(predictions), naming)
    if _is_path(labelled) or {DRAWN, SUGGESTED} & set(labelled.columns):
        return evaluation.against_sheet(predicted, _sheet(labelled, naming), naming)
    gold = evaluation.read_gold(FrameSource(labelled), label_column, naming)
    return evaluation.against_gold(predicted, gold, naming)


def shares(
    predictions: Any,
    documents: Any = None,
    *,
    by: str | Sequence[str] = (),
    audit: Any = None,
    per: str = "month",
    date_format: str | None = None,
) -> pd.DataFrame:
    """Each category's share, overall or `by` columns of `documents`, with dates `per` period.

    With an `audit`, which is a filled review sheet, they are corrected and have 95% intervals.
    """
    by, naming = [by] if isinstance(by, str) else list(by), _naming(predictions)
    if per not in list(Period) or (by and documents is None):
        raise InputError(f"`by` needs the documents, and `per` is one of {', '.join(Period)}.")
    groups = groups_of(FrameSource(documents), by, Period(per), date_format) if by else None
    answers = None if audit is None else lambda: _sheet(audit, naming).audit()
    return share_table(lambda: _verdicts(predictions), naming, answers, groups, by).to_pandas()


def discover(
    texts: Any, count: int | None = None, text_column: TextColumn = None, **settings: Any
) -> list[Category]:
    """Categories from the texts alone, the largest first. `settings` are `NameClassifier`'s."""
    found = discovery.discover(FrameSource(texts, text_column), count, Settings(**settings))
    return [Category(each.name, description=each.description) for each in found]


def _is_path(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _naming(predictions: Any) -> Naming:
    return Naming.beside(Path(predictions)) if _is_path(predictions) else Naming()


def _verdicts(predictions: Any) -> Iterator[Verdict]:
    if _is_path(predictions):
        return read_predictions(Path(predictions))
    required = dict.fromkeys(PREDICTIONS.names[:3], "Give what `classify` returned.")
    columns = Columns(required, tuple(PREDICTIONS.names[3:]))
    return map(verdict_of, rows_of(as_pandas(predictions), columns))


def _sheet(given: Any, naming: Naming) -> Sheet:
    if _is_path(given):
        return Sheet.read(given, naming)
    return Sheet.of(rows_of(as_pandas(given), AUDIT_COLUMNS), naming)
