"""Score predictions against gold labels, or against a review sheet."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TypeAlias

import pyarrow as pa

from cpcore.io.documents import Records, refuse_duplicate_ids
from cpcore.io.examples import NONE
from cpcore.io.gold import labels_in
from cpcore.io.predictions import Verdict
from cpcore.model.accuracy import wilson
from cpcore.review.audit import Sheet, paired
from cpcore.review.naming import Naming
from cpcore.spec.errors import InputError, Note

Pair: TypeAlias = tuple[Verdict, frozenset[str]]  # with its gold labels


@dataclass(frozen=True)
class CategoryScores:
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Evaluation:
    """Shares from 0 to 1. Precision, recall and F1 are of `labels`, so a null is a miss."""

    documents: int  # with both a gold label and a prediction
    without_gold: int
    without_prediction: int
    accuracy: float  # `best` is a gold label, or the text fits none and has no label
    accuracy_interval: tuple[float, float] | None  # None where the rows were chosen
    label_accuracy: float
    coverage: float
    micro_precision: float
    micro_recall: float
    micro_f1: float
    macro_f1: float
    categories: dict[str, CategoryScores]
    confusion: dict[str, dict[str, int]]  # by gold label and then by `label`, with "" for none

    def most_confused(self, count: int) -> list[str]:
        """That many categories, with those that are mistaken for each other side by side."""
        slips = [
            (-times, gold, label)
            for gold, row in self.confusion.items()
            for label, times in row.items()
            if label not in {gold, ""}
        ]
        pairs = (id_ for _, *pair in sorted(slips) for id_ in pair if id_)
        return list(dict.fromkeys([*pairs, *self.categories]))[:count]


def by_id(predictions: Iterable[Verdict], naming: Naming) -> dict[str, Verdict]:
    rows = list(predictions)
    refuse_duplicate_ids(pa.chunked_array([[row.id for row in rows]], pa.string()))
    for row in rows:
        naming.learn(row)
    return {row.id: row for row in rows}


def read_gold(documents: Records, label_column: str, naming: Naming) -> dict[str, frozenset[str]]:
    """By id. An empty cell is no gold label. `none`, or an empty list, is a text that fits none."""
    column = {label_column: "Name the gold labels' column with --label-column."}
    cells = [(id_, row[label_column]) for id_, row in documents.rows(column)]
    refuse_duplicate_ids(pa.chunked_array([[id_ for id_, _ in cells]], pa.string()))
    written = ((id_, [NONE] if x in ([], "[]") else labels_in(x, naming.knows)) for id_, x in cells)
    gold = {id_: naming.ids(labels) for id_, labels in written if labels}
    seen = {label for labels in gold.values() for label in labels}
    if naming.paths and seen and seen.isdisjoint(naming.paths):
        raise InputError(
            f"The gold labels (such as {min(seen)!r}) are not the predicted ids (such as "
            f"{min(naming.paths)!r}). Give each category its gold label as its `id`."
        )
    return gold


def against_gold(
    predicted: dict[str, Verdict], gold: dict[str, frozenset[str]], naming: Naming
) -> Evaluation:
    """Either side may have more rows. A learned answer with nothing out of fold is left out."""
    shared = [predicted[id_] for id_ in gold if id_ in predicted]
    unseen = [row for row in shared if row.has_unseen]
    if not unseen:
        raise InputError(
            "No document with a gold label has a prediction that the model made unaided. Check "
            "--label-column and --id-column."
        )
    found = _score([(row.unseen, gold[row.id]) for row in unseen], naming)
    left_out = (len(predicted) - len(unseen), len(gold) - len(shared))
    return replace(found, without_gold=left_out[0], without_prediction=left_out[1])


def against_sheet(predicted: dict[str, Verdict], sheet: Sheet, naming: Naming) -> Evaluation:
    """Its random rows alone, where it has any."""
    answers = sheet.audit() if sheet.random else sheet.chosen
    naming.refuse_unknown(id_ for answer in answers for id_ in answer.labels)
    found = _score(list(paired(answers, predicted)), naming)
    found = replace(found, without_gold=len(predicted) - len(answers))
    if sheet.random:
        return found
    message = "These rows were chosen, not drawn at random, so they do not measure the corpus."
    warnings.warn(message, Note, stacklevel=1)
    return replace(found, accuracy_interval=None)


def confusion_row(verdict: Verdict, gold: frozenset[str]) -> str:
    return verdict.label if verdict.label in gold else min(gold, default="")


def _score(pairs: Sequence[Pair], naming: Naming) -> Evaluation:
    given = Counter(id_ for row, _ in pairs for id_ in set(row.labels))
    wanted = Counter(id_ for _, gold in pairs for id_ in gold)
    hits = Counter(id_ for row, gold in pairs for id_ in gold.intersection(row.labels))
    categories = {x: _scores(hits[x], given[x], wanted[x]) for x in sorted({*given, *wanted})}
    micro = _scores(hits.total(), given.total(), wanted.total())
    confusion: dict[str, Counter[str]] = defaultdict(Counter)
    for row, gold in pairs:
        confusion[confusion_row(row, gold)][row.label] += 1
    accuracy = fmean(naming.is_right(*pair) for pair in pairs)
    return Evaluation(
        documents=len(pairs),
        without_gold=0,
        without_prediction=0,
        accuracy=accuracy,
        accuracy_interval=wilson(accuracy, len(pairs)),
        label_accuracy=fmean(naming.is_right(row._replace(best=row.label), x) for row, x in pairs),
        coverage=fmean(bool(row.label) for row, _ in pairs),
        micro_precision=micro.precision,
        micro_recall=micro.recall,
        micro_f1=micro.f1,
        macro_f1=fmean([each.f1 for each in categories.values() if each.support] or [0]),
        confusion={name: dict(sorted(confusion[name].items())) for name in sorted(confusion)},
        categories=categories,
    )


def _scores(hits: int, given: int, wanted: int) -> CategoryScores:
    f1 = 2 * hits / max(given + wanted, 1)
    return CategoryScores(hits / max(given, 1), hits / max(wanted, 1), f1, wanted)
