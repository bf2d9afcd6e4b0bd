"""The checks that a new model must pass to go live."""

from collections.abc import Iterator

import pyarrow as pa

from cpcore.corpus.documents import FileSource, checked_batches
from cpcore.corpus.predictions import verdicts
from cpcore.files import local_copy
from cpcore.model.fitted import Model
from cpcore.model.predict import predict_batch
from cpcore.operations.registry import Check
from cpcore.review.evaluation import against_gold, by_id, read_gold
from cpcore.review.naming import Naming
from cpcore.spec.jobs import JobSpec


def check_model(
    job: JobSpec, model: Model, live: Model | None, sample: pa.Table, predictions: pa.Table
) -> Iterator[Check]:
    """`predictions` are the new model's, of `sample`."""
    limits, labels = job.training, predictions["label"].to_pylist()
    texts = sample["text"].to_pylist()
    written = [label for label, text in zip(labels, texts, strict=True) if text.strip()]
    yield _at_most("unlabelled", written.count(None) / max(len(written), 1), limits.max_unlabelled)
    if live:
        # A document that moves to a new category, or out of a removed one, is no disagreement.
        shared = set(model.category_ids) & set(live.category_ids)
        before = predict_batch(live, sample).table["label"].to_pylist()
        same = [old == new for old, new in zip(before, labels, strict=True) if {old, new} <= shared]
        if same:
            yield _at_least("agreement", sum(same) / len(same), limits.min_agreement)
    if limits.labelled:
        with local_copy(limits.labelled) as path:
            labelled = FileSource(path, job.source.text)
            accuracy = _accuracy(model, labelled, limits.label_column)
            yield _at_least("accuracy", accuracy, limits.min_accuracy)
            if live and live.category_ids == model.category_ids:
                drop = _accuracy(live, labelled, limits.label_column) - accuracy
                yield _at_most("accuracy lost", max(drop, 0), limits.max_accuracy_drop)


def _accuracy(model: Model, labelled: FileSource, label_column: str) -> float:
    predictions = (predict_batch(model, batch).table for batch in checked_batches(labelled))
    naming = Naming(model.taxonomy)
    predicted = by_id(verdicts(predictions), naming)
    return against_gold(predicted, read_gold(labelled, label_column, naming), naming).accuracy


def _at_least(name: str, value: float, bound: float) -> Check:
    return Check(name, f"{value:.1%} (at least {bound:.1%})", value >= bound)


def _at_most(name: str, value: float, bound: float) -> Check:
    return Check(name, f"{value:.1%} (at most {bound:.1%})", value <= bound)
