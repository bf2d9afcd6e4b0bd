"""The stages that make the model, the predictions and the report."""

import pyarrow as pa

from cpcore.bootstrap.student import Student
from cpcore.encoder import MINILM
from cpcore.model.fitted import About, Model
from cpcore.model.predict import predict_batch
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.report.html import render_report
from cpcore.report.summary import Tally
from cpcore.spec.settings import Preset


def model(given: Artifacts, _shard: Shard) -> Output:
    settings = given.settings
    about = About(
        categories=given.job.categories,
        preset=settings.preset,
        seed=settings.seed,
        window=settings.paper.window,
        encoder=MINILM if settings.preset is Preset.DEFAULT else None,
        texts=len(given.texts),
        few_texts=given.few_texts,
    )
    student = None
    if settings.preset is not Preset.PAPER:
        student = Student.from_tables(given["bootstrap"].tables())
    return (
        Model(about, given.analyser, given.vocabulary, given.context, student).to_tables().items()
    )


def predict(given: Artifacts, shard: Shard) -> Output:
    encoded = (
        dict(zip(given.texts, given.vectors, strict=False)) if given.model.about.encoder else {}
    )
    for batch in given["ingest"].batches("documents", shard):
        yield "predictions", predict_batch(given.model, batch, encoded).table


def report(given: Artifacts, _shard: Shard) -> Output:
    tally = Tally()
    for batch in given["predict"].batches("predictions"):
        tally.add(batch)
    summary = tally.summary(given.model.about.categories)
    yield "summary", summary.to_table()
    yield "page", pa.table({"html": [render_report(summary, given.model.about)]})
