"""The stages that make the model and the predictions."""

import json
from dataclasses import replace

from cpcore.model.accuracy import Accuracy
from cpcore.model.answers import Answers
from cpcore.model.fitted import About, Model
from cpcore.model.predict import predict_batches
from cpcore.model.student import Student
from cpcore.model.thresholds import Thresholds
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.spec.settings import Preset
from cpcore.text.languages import ENGLISH


def model(artifacts: Artifacts, _shard: Shard) -> Output:
    job, settings, language = artifacts.job, artifacts.settings, artifacts.analyser.language
    about = About(
        categories=job.categories,
        preset=settings.preset,
        seed=settings.seed,
        paper=settings.paper,
        encoder=artifacts.encoder,
        language=settings.language,
        multi_label=settings.multi_label,
        min_score=settings.min_score,
        texts=len(artifacts.texts),
        few_texts=artifacts.few_texts,
        columns=job.columns[0],
        id_column=job.columns[1],
        recognised=None if settings.language or language == ENGLISH else language,
        foreign=artifacts["sample"].table("left_out")["foreign"][0].as_py(),
    )
    trimmer = student = thresholds = held_out = None
    if settings.preset is not Preset.PAPER:
        tables = artifacts["learn"].tables()
        trimmer, student = artifacts.trimmer, Student.from_tables(tables)
        if settings.multi_label:
            thresholds = Thresholds.from_table(tables["thresholds"])
        findings, held_out = json.loads(tables["findings"]["json"][0].as_py()), tables["held_out"]
        accuracy = findings["accuracy"] and Accuracy(**findings["accuracy"])
        about = replace(about, **findings | {"accuracy": accuracy})
    fitted = Model(
        about,
        trimmer,
        artifacts.analyser.restrict(artifacts.vocabulary),
        artifacts.vocabulary,
        artifacts.context,
        artifacts.cues,
        Answers.of(job.examples, job.taxonomy, held_out),
        student,
        thresholds,
    )
    return fitted.to_tables().items()


def predict(artifacts: Artifacts, shard: Shard) -> Output:
    batches = artifacts["ingest"].batches("documents", shard)
    for _, predictions in predict_batches(artifacts.model, batches, artifacts.encoded):
        yield "predictions", predictions.table
