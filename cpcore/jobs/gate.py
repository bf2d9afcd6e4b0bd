"""The checks that a new model must pass to go live."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from cpcore.io.documents import DOCUMENTS, FileSource, checked_batches
from cpcore.io.predictions import verdicts
from cpcore.io.storage import local_copy
from cpcore.jobs.answers import Answer, Answers
from cpcore.jobs.job_file import JobSpec
from cpcore.jobs.learning import fits
from cpcore.jobs.registry import Check
from cpcore.model.accuracy import sign_test
from cpcore.model.fitted import Model
from cpcore.model.predict import predict_batch
from cpcore.review.evaluation import against_gold, by_id, read_gold
from cpcore.review.naming import Naming
from cpcore.text.arrays import Flags

FEWEST_HELD_OUT, _MOST_HELD_OUT = 30, 1_000
_SIGNIFICANCE = 0.1


def check_model(
    job: JobSpec, model: Model, live: Model | None, sample: pa.Table, predictions: pa.Table
) -> Iterator[Check]:
    """`predictions` are the new model's, of `sample`."""
    limits, labels = job.training, predictions["label"].to_pylist()
    texts = sample["text"].to_pylist()
    written = [label for label, text in zip(labels, texts, strict=True) if text.strip()]
    yield _at_most("unlabelled", written.count(None) / max(len(written), 1), limits.max_unlabelled)
    audit = _Audit.of(job, model, live) if live else None
    if audit:
        yield audit.check(limits.max_accuracy_drop)
    # A model that the audit finds no worse may differ from the live one by being better.
    if live and not (audit and audit.new.sum() >= audit.old.sum()):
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


@dataclass(frozen=True)
class _Audit:
    """Which of the held-out audit rows the new model and the live one get right."""

    new: Flags
    old: Flags

    @classmethod
    def of(cls, job: JobSpec, model: Model, live: Model) -> Self | None:
        """None until there are enough, with categories that both models know."""
        answers = [
            each
            for each in Answers(job.folder).all()
            if each.is_held_out and fits(each, model.taxonomy) and fits(each, live.taxonomy)
        ][:_MOST_HELD_OUT]
        pairs = zip(_are_right(model, answers), _are_right(live, answers), strict=True)
        known = [pair for pair in pairs if None not in pair] if answers else []
        return cls(*np.array(known).T) if len(known) >= FEWEST_HELD_OUT else None

    def check(self, most_lost: float) -> Check:
        """By a sign test too. A bare limit would refuse half of the models that are as good."""
        new, old = self.new, self.old
        lost, gained = int((old & ~new).sum()), int((new & ~old).sum())
        p_value = sign_test(gained, lost + gained)
        is_worse = (lost - gained) / len(new) > most_lost and p_value < _SIGNIFICANCE
        found = f"{new.mean():.1%} (the live model {old.mean():.1%}, on {len(new):,} held-out rows)"
        return Check("audit", found, passed=not is_worse)


def _are_right(model: Model, answers: list[Answer]) -> Iterator[bool | None]:
    """None where the model learned that text's answer and cannot say what it would have said."""
    documents = pa.table([[x.id for x in answers], [x.text for x in answers]], schema=DOCUMENTS)
    naming, found = Naming(model.taxonomy), verdicts([predict_batch(model, documents).table])
    for verdict, answer in zip(found, answers, strict=True):
        gold = naming.ids(answer.labels or [])
        yield naming.is_right(verdict.unseen, gold) if verdict.has_unseen else None


def _accuracy(model: Model, labelled: FileSource, label_column: str) -> float:
    predictions = (predict_batch(model, batch).table for batch in checked_batches(labelled))
    naming = Naming(model.taxonomy)
    predicted = by_id(verdicts(predictions), naming)
    return against_gold(predicted, read_gold(labelled, label_column, naming), naming).accuracy


def _at_least(name: str, value: float, bound: float) -> Check:
    return Check(name, f"{value:.1%} (at least {bound:.1%})", value >= bound)


def _at_most(name: str, value: float, bound: float) -> Check:
    return Check(name, f"{value:.1%} (at most {bound:.1%})", value <= bound)
