"""Score predictions against gold labels. No other module reads gold labels."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from cpcore.corpus.documents import Records, refuse_duplicate_ids
from cpcore.corpus.gold import labels_in
from cpcore.corpus.predictions import Verdict, read_predictions
from cpcore.spec.errors import InputError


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
    accuracy: float  # `best` is one of the gold labels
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
        pairs = (id_ for _, *pair in sorted(slips) for id_ in pair)
        return list(dict.fromkeys([*pairs, *self.categories]))[:count]


def evaluate_files(predictions: Path, documents: Records, label_column: str) -> Evaluation:
    return evaluate(list(read_predictions(predictions)), documents, label_column)


def evaluate(rows: Sequence[Verdict], documents: Records, label_column: str) -> Evaluation:
    """Join the predictions to the gold labels. Either side may have more rows."""
    column = {label_column: "Name the gold labels' column with --label-column."}
    cells = [(id_, row[label_column]) for id_, row in documents.rows(column)]
    for ids in (rows, cells):
        refuse_duplicate_ids(pa.chunked_array([[row[0] for row in ids]], pa.string()))
    predicted = {row.id: row for row in rows}
    categories = {id_.casefold(): id_ for row in rows for id_ in (row.best, *row.labels) if id_}
    gold = {id_: labels for id_, cell in cells if (labels := _labels(cell, categories))}
    shared = [id_ for id_ in gold if id_ in predicted]
    if not shared:
        raise InputError(
            f"No document with a gold label in {documents} has a prediction. "
            "Check --label-column and --id-column."
        )
    seen = {label for labels in gold.values() for label in labels}
    if categories and seen.isdisjoint(categories.values()):
        raise InputError(
            f"The gold labels (such as {min(seen)!r}) are not the predicted ids (such as "
            f"{min(categories.values())!r}). Give each category its gold label as its `id`."
        )
    return _score(
        [predicted[id_] for id_ in shared],
        [gold[id_] for id_ in shared],
        without_gold=len(predicted) - len(shared),
        without_prediction=len(gold) - len(shared),
    )


def _score(
    predicted: Sequence[Verdict], gold: Sequence[Collection[str]], **left_out: int
) -> Evaluation:
    given = [row.labels for row in predicted]
    names = sorted({label for labels in [*gold, *given] for label in labels})
    # Two spare columns keep scikit-learn from reading one or two categories as a binary task.
    binarizer = MultiLabelBinarizer(classes=[*names, "", " "], sparse_output=True)
    truth, guess = binarizer.fit_transform(gold), binarizer.transform(given)
    options = {"labels": range(len(names)), "zero_division": 0}
    each = np.array(precision_recall_fscore_support(truth, guess, **options))
    micro = precision_recall_fscore_support(truth, guess, average="micro", **options)
    hits = [
        (row.best in labels, row.label in labels, bool(row.label))
        for row, labels in zip(predicted, gold, strict=True)
    ]
    confusion: dict[str, Counter[str]] = defaultdict(Counter)
    for row, labels in zip(predicted, gold, strict=True):
        confusion[row.label if row.label in labels else min(labels)][row.label] += 1
    accuracy, label_accuracy, coverage = np.mean(hits, axis=0).tolist()
    return Evaluation(
        documents=len(gold),
        **left_out,
        accuracy=accuracy,
        label_accuracy=label_accuracy,
        coverage=coverage,
        micro_precision=float(micro[0]),
        micro_recall=float(micro[1]),
        micro_f1=float(micro[2]),
        macro_f1=float(each[2, each[3] > 0].mean()),
        confusion={name: dict(sorted(confusion[name].items())) for name in sorted(confusion)},
        categories={
            name: CategoryScores(precision, recall, f1, int(support))
            for name, (precision, recall, f1, support) in zip(names, each.T.tolist(), strict=True)
        },
    )


def _labels(cell: object, categories: dict[str, str]) -> set[str]:
    """Letter case does not count."""
    labels = labels_in(cell, lambda label: label.casefold() in categories)
    exact = set(categories.values())
    return {
        label if label in exact else categories.get(label.casefold(), label) for label in labels
    }
