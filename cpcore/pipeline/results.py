"""The stages that make the model, the predictions and the report."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from cpcore.bootstrap.several import Thresholds
from cpcore.bootstrap.student import Student
from cpcore.model.answers import Answers
from cpcore.model.fitted import About, Model
from cpcore.model.predict import predict_batch
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.report.html import render_report
from cpcore.report.summary import Tally
from cpcore.spec.settings import Preset
from cpcore.text.arrays import Floats


def model(given: Artifacts, _shard: Shard) -> Output:
    job, settings = given.job, given.settings
    about = About(
        categories=job.categories,
        preset=settings.preset,
        seed=settings.seed,
        paper=settings.paper,
        encoder=job.encoder,
        language=settings.language,
        multi_label=settings.multi_label,
        min_score=settings.min_score,
        texts=len(given.texts),
        few_texts=given.few_texts,
    )
    trimmer = student = thresholds = None
    if settings.preset is not Preset.PAPER:
        tables = given["bootstrap"].tables()
        trimmer, student = given.trimmer, Student.from_tables(tables)
        if settings.multi_label:
            thresholds = Thresholds.from_table(tables["thresholds"])
        if not given.few_texts:
            about = replace(about, **tables["findings"].to_pylist()[0])
    fitted = Model(
        about,
        trimmer,
        given.analyser.restrict(given.vocabulary),
        given.vocabulary,
        given.context,
        given.cues,
        Answers.of(job.examples, job.taxonomy),
        student,
        thresholds,
    )
    return fitted.to_tables().items()


def predict(given: Artifacts, shard: Shard) -> Output:
    encoded: dict[str, Floats] = {}
    if given.model.about.encoder:
        texts = given.parts.for_encoder(np.arange(len(given.vectors)))
        encoded.update(zip(texts, given.vectors, strict=True))
    for batch in given["ingest"].batches("documents", shard):
        yield "predictions", predict_batch(given.model, batch, encoded).table


def report(given: Artifacts, _shard: Shard) -> Output:
    tally = Tally()
    for batch in given["predict"].batches("predictions"):
        tally.add(batch)
    summary = tally.summary(given.model.about)
    yield "summary", summary.to_table()
    yield "page", pa.table({"html": [render_report(summary, given.model.about)]})
