"""A job's training run: fit, store the version, and put it through the gate."""

from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from cpcore.elastic.source import IndexSource
from cpcore.io.storage import Folder
from cpcore.jobs.answers import Answers
from cpcore.jobs.drift import shares_of
from cpcore.jobs.gate import check_model
from cpcore.jobs.job_file import JobSpec
from cpcore.jobs.learning import keep_corrections, with_answers
from cpcore.jobs.registry import Check, Registry, Release, Version
from cpcore.jobs.sources import dated_source, sink_of
from cpcore.jobs.store_format import open_for_writing
from cpcore.jobs.stored_models import load_version
from cpcore.model.predict import predict_batch
from cpcore.model.storage import model_version, save_model
from cpcore.pipeline.distributed import run_through, start_fit
from cpcore.pipeline.recipe import Recipe
from cpcore.pipeline.store import Artifact
from cpcore.pipeline.work import REPORT, Connect, Reference, new_folder
from cpcore.report.html import render_report
from cpcore.report.summary import Tally
from cpcore.spec.errors import GateError
from cpcore.spec.hashing import stable_hash
from cpcore.spec.times import timestamp

_SAMPLE = 2_000
_CANDIDATE = "candidate.json"


def recipe_of(job: JobSpec) -> Recipe:
    return Recipe(job.categories, job.settings, job.examples, job.rules, job.source.text)


def start(job: JobSpec, connect: Connect) -> list[Reference]:
    open_for_writing(job.folder)
    source, answers = dated_source(job, connect), Answers(job.folder)
    if sink := sink_of(job, connect):
        keep_corrections(answers, source, sink)
    if isinstance(source, IndexSource):
        source = replace(source, newest=job.training.documents)
    fit = with_answers(recipe_of(job).job(source), answers.all())
    folder = new_folder(Folder(job.folder) / "work")
    return start_fit(fit, folder.url, folder, job.shards, job.training.engine)


def gate(job: JobSpec, reference: Reference, connect: Connect) -> Version | None:
    """The version, if it may go live. None if it already is."""
    artifacts, registry = run_through("model", reference, connect), Registry(job.folder)
    model, live, folder = artifacts.model, registry.live(), Folder(reference["folder"])
    sample = _spread_sample(artifacts["ingest"])
    predictions, tally = predict_batch(model, sample).table, Tally()
    tally.add(predictions)
    summary = tally.summary(model.about)
    folder.write(REPORT, page := render_report(summary, model.about).encode())
    with TemporaryDirectory(prefix="cpcore-") as scratch:
        Path(scratch, REPORT).write_bytes(page)
        save_model(model, saved := Path(scratch, "model"))
        id_ = model_version(saved)
        if live and live.version == id_:
            return None
        current = load_version(registry, live.version) if live else None
        checks = list(check_model(job, model, current, sample, predictions))
        if objection := registry.objection_to(id_):
            checks.append(Check("history", objection, passed=False))
        categories = f"{stable_hash(model.about.categories):016x}"
        created = timestamp(datetime.now(UTC))
        shares = shares_of(summary)
        accuracy = asdict(model.about.accuracy) if model.about.accuracy else None
        version = Version(id_, created, categories, len(sample), shares, checks, accuracy)
        registry.add(version, Path(scratch))
    if failed := [f"{check.name} {check.found}" for check in checks if not check.passed]:
        raise GateError(
            f"Model {id_} stays out of use: {', '.join(failed)}. To use it anyway, trigger this "
            f"DAG with `roll_back_to` set to {id_}."
        )
    folder.write_json(_CANDIDATE, {"id_": id_, "compared_with": live and live.since})
    return version


def publish(job: JobSpec, reference: Reference, run: str) -> Release:
    return Registry(job.folder).publish(
        run=run, **Folder(reference["folder"]).read_json(_CANDIDATE)
    )


def _spread_sample(ingested: Artifact) -> pa.Table:
    step = -(-ingested.rows("documents") // _SAMPLE)
    batches = ingested.batches("documents")
    return pa.concat_tables(batch.take(np.arange(0, len(batch), step)) for batch in batches)
