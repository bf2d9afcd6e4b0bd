"""The stages that make the model and the predictions."""

from dataclasses import replace

from cpcore.bootstrap.several import Thresholds
from cpcore.bootstrap.student import Student
from cpcore.model.answers import Answers
from cpcore.model.fitted import About, Model
from cpcore.model.predict import predict_batches
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.job import Shard
from cpcore.pipeline.store import Output
from cpcore.spec.settings import Preset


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
    batches = given["ingest"].batches("documents", shard)
    for _, predictions in predict_batches(given.model, batches, given.encoded):
        yield "predictions", predictions.table
