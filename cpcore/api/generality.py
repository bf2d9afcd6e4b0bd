"""Entailment by generality in Python: `entails`, `summarize` and `Background`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, cast

import pandas as pd
import pyarrow as pa

from cpcore.generality.backgrounds import load_counts, save_counts
from cpcore.generality.counts import CorpusCounts
from cpcore.generality.entailment import Entailment, decide_entailment
from cpcore.generality.sources import refuse_too_many
from cpcore.generality.summaries import TEXTS, groups_of, in_input_order, summarize_group
from cpcore.io.columns import Columns
from cpcore.io.documents import MemorySource, as_text
from cpcore.io.frames import (
    TextColumn,
    as_pandas,
    cells_of,
    find_columns,
    ids_of,
    labels_of_rows,
    texts_of,
)
from cpcore.spec.errors import InputError
from cpcore.spec.generality import SummarySettings
from cpcore.spec.settings import Preset


class Background:
    """Which documents hold which words. `entails` judges by it how words predict each other."""

    def __init__(self, counts: CorpusCounts) -> None:
        self.counts = counts

    @classmethod
    def count(cls, texts: Any, text_column: TextColumn = None) -> Self:
        batches = MemorySource(texts_of(texts, text_column)).batches()
        return cls(CorpusCounts.count(batch["text"].combine_chunks() for batch in batches))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls(load_counts(Path(path)))

    def save(self, path: str | os.PathLike[str]) -> None:
        save_counts(self.counts, Path(path))


def entails(
    text: str, hypothesis: str, background: Background | None = None, measure: str | None = None
) -> Entailment:
    """The decision, and the scores of both directions.

    The judge decides. With a `measure` or a `background`, word counts do, and the result has the
    word pairs behind it. The measures are "overlap" and the paper's, such as "added-value".
    """
    counts = background.counts if background else None
    return decide_entailment(as_text(text), as_text(hypothesis), counts, measure)


def summarize(
    texts: Any,
    *,
    text_column: TextColumn = None,
    group_column: str | None = None,
    cluster_column: str | None = None,
    query: str = "",
    banned: Sequence[str] = (),
    preset: str = "default",
    encoder: str | None = None,
    language: str | None = None,
) -> pd.DataFrame:
    """A row for each text: `id`, `cluster`, `cluster_label` and `is_summary`.

    Texts are whatever `NameClassifier` takes. Each value of a table's `group_column` is clustered
    apart, and `cluster_column` gives clusters of your own. No label is only words of the `query`
    or of its group's name, and none has a `banned` word.
    """
    settings = SummarySettings(cast(Preset, preset), encoder, language, cast(Any, banned))
    texts = as_pandas(texts)
    given = texts_of(texts, text_column)
    refuse_too_many(len(given))
    named = [_column(texts, name, len(given)) for name in (group_column, cluster_column)]
    table = pa.table([range(len(given)), ids_of(texts, len(given)), given, *named], schema=TEXTS)
    parts = [summarize_group(group, settings, query) for group in groups_of(table)]
    return in_input_order(parts).to_pandas().set_axis(labels_of_rows(texts, len(given)))


def _column(texts: Any, name: str | None, count: int) -> Sequence[str | None]:
    if not name:
        return [None] * count
    if not isinstance(texts, pd.DataFrame):
        raise InputError(f"Only a table has a column {name!r}. Pass a DataFrame.")
    found = find_columns(texts, Columns({name: "Check the name."}))
    return [cell.strip() for cell in cells_of(found[name])]
