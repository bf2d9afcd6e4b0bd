"""A job's training run: fit, store the version, and put it through the gate."""

from dataclasses import asdict
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from cpcore.files import Folder
from cpcore.model.predict import predict_batch
from cpcore.model.storage import model_version, save_model
from cpcore.operations.drift import shares_of
from cpcore.operations.fitting import Fit, run_through
from cpcore.operations.gate import check_model
from cpcore.operations.registry import Check, Registry, Release, Version
from cpcore.operations.sources import dated_source
from cpcore.operations.stored_models import load_version
from cpcore.operations.work import REPORT, Connect, Reference, new_folder
from cpcore.pipeline.store import Artifact
from cpcore.report.html import render_report
from cpcore.report.summary import Tally
from cpcore.spec.errors import GateError
from cpcore.spec.hashing import stable_hash
from cpcore.spec.jobs import JobSpec
from cpcore.spec.times import timestamp

_SAMPLE = 2_000
_CANDIDATE = "candidate.json"


def start(job: JobSpec, connect: Connect) -> list[Reference]:
    folder = new_folder(Folder(job.folder) / "work")
    engine, columns = job.training.engine, job.source.text
    fit = Fit(job.categories, job.settings, engine, job.shards, job.examples, columns, job.rules)
    return fit.start(dated_source(job, connect, newest=job.training.documents), folder.url, folder)


def gate(job: JobSpec, reference: Reference, connect: Connect) -> Version | None:
    """The version, if it may go live. None if it already is."""
    given, registry = run_through("model", reference, connect), Registry(job.folder)
    model, live, folder = given.model, registry.live(), Folder(reference["folder"])
    sample = _spread_sample(given["ingest"])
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
        if any(new.rollback and old.version == id_ for old, new in pairwise(registry.releases())):
            checks.append(Check("history", "this very model was rolled back", passed=False))
        elif registry.is_held():
            checks.append(Check("history", "a rollback holds the live model", passed=False))
        categories = f"{stable_hash(model.about.categories):016x}"
        created = timestamp(datetime.now(UTC))
        shares = shares_of(summary)
        accuracy = asdict(model.about.accuracy) if model.about.accuracy else None
        version = Version(id_, created, categories, len(sample), shares, checks, accuracy)
        registry.add(version, Path(scratch))
    if failed := [f"{check.name} {check.found}" for check in checks if not check.passed]:
        raise GateError(
            f"Model {id_} stays out of use: {', '.join(failed)}. To use it anyway, trigger this "
            f"DAG with roll_back_to = {id_}."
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
