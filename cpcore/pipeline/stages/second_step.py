"""The stages of the second step: the views, and then the teacher and its student."""

import json
from dataclasses import asdict, replace

import numpy as np
import pyarrow as pa

from cpcore.learn.data import TrainingData
from cpcore.learn.distil import distil
from cpcore.learn.estimate import accuracy_of, doubted, held_out_labels, unsupported
from cpcore.learn.judging import Verdicts, choose_questions
from cpcore.learn.signals import Witnesses
from cpcore.learn.space import Space
from cpcore.learn.teacher import Teacher
from cpcore.learn.views import Views
from cpcore.memory import unload
from cpcore.model.rarity import rarest_readable, rarity
from cpcore.model.student import Student
from cpcore.model.thresholds import Thresholds
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.pipeline.training_data import training_data, with_answers
from cpcore.text.arrays import weigh

# The share of texts whose words are not rare enough for a check. Long or many cost more to encode.
_USUAL_IF_SHORT, _USUAL_IF_LONG = 0.95, 0.995


def views(artifacts: Artifacts, _shard: Shard) -> Output:
    space = Space.build(training_data(artifacts), artifacts.settings.seed)
    found = Views.of(space)
    yield from space.to_tables().items()
    yield "views", found.to_table()
    if artifacts.has_judge:
        names = [hypothesis.subject for hypothesis in artifacts.hypotheses]
        yield "questions", choose_questions(found, artifacts.texts, names)


def learn(artifacts: Artifacts, _shard: Shard) -> Output:
    data, answers = with_answers(training_data(artifacts), artifacts)
    if data.is_large:
        artifacts.forget("context", "engine")
        unload()  # A fit's memory peaks here, and WordNet and the judge have done their part.
    witnesses, ids = (
        witnesses_of(artifacts, data),
        np.array([x.id for x in artifacts.job.taxonomy.topics]),
    )
    labels = Teacher.from_names(witnesses).label(answers)
    findings: dict[str, object] = {
        "unsupported": ids[unsupported(witnesses, labels, answers)].tolist(),
        "doubted": ids[doubted(witnesses, labels)].tolist(),
    }
    del witnesses
    student = _with_reach(distil(data, labels, answers, artifacts.settings.seed), artifacts, data)
    held_out, right = held_out_labels(
        labels.held_out, artifacts.job.examples, artifacts.job.taxonomy
    )
    has_basis = bool(data.embeddings) and data.categories > 1
    accuracy = accuracy_of(labels, artifacts.job.examples, right, has_basis)
    findings["accuracy"] = accuracy and asdict(accuracy)
    yield "findings", pa.table({"json": [json.dumps(findings)]})
    yield "held_out", held_out
    if artifacts.settings.multi_label:
        taught = artifacts.taught(artifacts.settings.preset)
        logits = student.terms.logits(weigh(data.counts[:taught], student.idf))[:, :-1]
        named = artifacts.context.named(artifacts["evidence"].table("evidence"), taught)
        yield "thresholds", Thresholds.measure(logits, named).to_table()
    yield from student.to_tables().items()


def witnesses_of(artifacts: Artifacts, data: TrainingData) -> Witnesses:
    tables = artifacts["views"].tables()
    space, verdicts = Space.from_tables(data, tables), None
    # Answered texts from outside the sample need views too.
    is_whole = len(tables["views"]) == data.size
    found = Views.from_table(tables["views"]) if is_whole else Views.of(space)
    if artifacts.has_judge:
        logits = artifacts["judge"].table("logits")["logit"].to_numpy()
        verdicts = Verdicts.of(tables["questions"], logits, data.categories)
    return Witnesses(space, found, verdicts)


def _with_reach(student: Student, artifacts: Artifacts, data: TrainingData) -> Student:
    if cascade := student.cascade:
        cost = max(data.fullness, data.is_large)
        share = _USUAL_IF_SHORT + (_USUAL_IF_LONG - _USUAL_IF_SHORT) * cost
        usual = float(np.quantile(rarity(artifacts.corpus, data.idf), share))
        student = replace(student, cascade=replace(cascade, rare_above=usual))
    # Another encoder may well read languages that the corpus lacks.
    if artifacts.reads_any_language:
        return student
    return replace(student, rarest=rarest_readable(artifacts.corpus, data.idf))
