"""The stages of the second step: the views, and then the teacher and its student."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from cpcore.learn.data import Answers, TrainingData
from cpcore.learn.distil import distil
from cpcore.learn.judging import Verdicts, choose_questions
from cpcore.learn.signals import Witnesses
from cpcore.learn.space import Space
from cpcore.learn.teacher import PseudoLabels, Teacher
from cpcore.learn.views import Views
from cpcore.model.rarity import rarest_readable, rarity
from cpcore.model.student import Student
from cpcore.model.thresholds import Thresholds
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.pipeline.training_data import training_data, with_answers
from cpcore.text.arrays import Flags, weigh

_USUAL_WORDS = 0.95  # the share of the corpus that is never checked for novelty when it is sure
_SMALL = 0.25  # of an even share


def views(given: Artifacts, _shard: Shard) -> Output:
    space = Space.build(training_data(given), given.settings.seed)
    found = Views.of(space)
    yield from space.to_tables().items()
    yield "views", found.to_table()
    if given.has_judge:
        names = [hypothesis.subject for hypothesis in given.hypotheses]
        yield "questions", choose_questions(found, given.texts, names)


def learn(given: Artifacts, _shard: Shard) -> Output:
    data, answers = with_answers(training_data(given), given)
    labels = Teacher.from_names(witnesses_of(given, data)).label(answers)
    student = _with_reach(distil(data, labels, answers, given.settings.seed), given, data)
    topics, unsupported = given.job.taxonomy.topics, _unsupported(data, labels, answers)
    has_basis = data.embeddings and data.categories > 1
    findings = {
        "accuracy": round(float(labels.accuracy), 3) if has_basis else None,
        "unsupported": [topics[number].id for number in np.flatnonzero(unsupported)],
    }
    yield "findings", pa.Table.from_pylist([findings])
    if given.settings.multi_label:
        taught = given.taught(given.settings.preset)
        logits = student.terms.logits(weigh(data.counts[:taught], student.idf))[:, :-1]
        named = given.context.named(given["evidence"].table("evidence"), taught)
        yield "thresholds", Thresholds.measure(logits, named).to_table()
    yield from student.to_tables().items()


def witnesses_of(given: Artifacts, data: TrainingData) -> Witnesses:
    tables = given["views"].tables()
    space, verdicts = Space.from_tables(data, tables), None
    # Answered texts from outside the sample need views too.
    is_whole = len(tables["views"]) == data.size
    found = Views.from_table(tables["views"]) if is_whole else Views.of(space)
    if given.has_judge:
        logits = given["judge"].table("logits")["logit"].to_numpy()
        verdicts = Verdicts.of(tables["questions"], logits, data.categories)
    return Witnesses(space, found, verdicts)


def _with_reach(student: Student, given: Artifacts, data: TrainingData) -> Student:
    if cascade := student.cascade:
        usual = float(np.quantile(rarity(given.corpus, data.idf), _USUAL_WORDS))
        student = replace(student, cascade=replace(cascade, rare_above=usual))
    # Another encoder may well read languages that the corpus lacks.
    if given.reads_any_language:
        return student
    return replace(student, rarest=rarest_readable(given.corpus, data.idf))


def _unsupported(data: TrainingData, labels: PseudoLabels, answers: Answers) -> Flags:
    """The categories that got few documents, hardly any of which mention them."""
    best = labels.probabilities[:, :-1].argmax(axis=1)
    sizes = np.bincount(best, minlength=data.categories)
    mentions = np.bincount(best, data.validated[np.arange(data.size), best] > 0, data.categories)
    small = sizes + 1 < _SMALL * data.size / data.categories
    return np.asarray(small & (mentions <= sizes / 20 + 1) & ~answers.topics.any(axis=0))
