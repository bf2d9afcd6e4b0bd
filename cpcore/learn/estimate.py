"""How good the labels are: measured on an audit, or else guessed."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cpcore.categories.taxonomy import Taxonomy
from cpcore.io.examples import Example
from cpcore.io.predictions import DECIMALS, OUT_OF_FOLD
from cpcore.learn.data import Answers
from cpcore.learn.signals import Witnesses
from cpcore.learn.teacher import PseudoLabels
from cpcore.model.accuracy import FEWEST_AUDITED, Accuracy
from cpcore.text.arrays import Flags, Floats, Integers

_SMALL = 0.25  # of an even share
_MOST_DOUBTED = 5


def accuracy_of(
    labels: PseudoLabels, examples: Sequence[Example], right: Flags, has_basis: bool
) -> Accuracy | None:
    """`right` is out of fold, for each example. Only a person's random rows measure."""
    draws = np.array([example.audited for example in examples], int)
    if draws.sum() >= FEWEST_AUDITED:
        return Accuracy.measured(int(draws @ right), int(draws.sum()))
    people = sum(example.by_person for example in examples)
    return Accuracy.estimated(labels.accuracy, people) if has_basis else None


def held_out_labels(
    probabilities: Floats, examples: Sequence[Example], taxonomy: Taxonomy
) -> tuple[pa.Table, Flags]:
    """What is said of each example without its answer, and whether that is right."""
    ids, catch_all = [topic.id for topic in taxonomy.topics], taxonomy.catch_alls.get("")
    rows, right = [], []
    for own, example in zip(probabilities, examples, strict=True):
        best, fits = ids[own[:-1].argmax()], own.argmax() < len(ids)
        if not fits and catch_all:
            rows.append({"best": catch_all, "label": catch_all, "score": own[-1]})
        else:
            rows.append({"best": best, "label": best if fits else None, "score": own[:-1].max()})
        right.append(rows[-1]["best"] in example.topics if example.topics else not fits)
    rounded = [row | {"score": round(float(row["score"]), DECIMALS)} for row in rows]
    return pa.Table.from_pylist(rounded, pa.schema(list(OUT_OF_FOLD)[:3])), np.array(right, bool)


def unsupported(witnesses: Witnesses, labels: PseudoLabels, answers: Answers) -> Integers:
    """The categories that got few documents, hardly any of which mention them."""
    data, best = witnesses.space.data, labels.probabilities[:, :-1].argmax(axis=1)
    sizes = np.bincount(best, minlength=data.categories)
    mentions = np.bincount(best, data.validated[np.arange(data.size), best] > 0, data.categories)
    small = sizes + 1 < _SMALL * data.size / data.categories
    return np.flatnonzero(small & (mentions <= sizes / 20 + 1) & ~answers.topics.any(axis=0))


def doubted(witnesses: Witnesses, labels: PseudoLabels) -> Integers:
    """The categories with the most documents on which the witnesses differ, the most first."""
    views, best = witnesses.views, labels.probabilities[:, :-1].argmax(axis=1)
    differ = (views.names.argmax(axis=1) != best) | (views.self_trained.argmax(axis=1) != best)
    counts, sizes = np.bincount(best, differ), np.bincount(best)
    ranked = np.argsort(-counts, kind="stable")
    return np.asarray(ranked[3 * counts[ranked] > sizes[ranked]][:_MOST_DOUBTED])
