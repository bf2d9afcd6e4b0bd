"""The pipeline's stages as separate tasks. Each finishes what it needs, so any can be retried."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import pyarrow as pa

from cpcore.categories.category import load_categories
from cpcore.io.examples import Example
from cpcore.io.storage import Folder
from cpcore.lexicon.records import ListedRule
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.graph import stages_for
from cpcore.pipeline.job import Job, Shard
from cpcore.pipeline.runner import advance, check_job, run_shard, stage_key
from cpcore.pipeline.store import Store
from cpcore.pipeline.work import Connect, Reference, hand_out, read_plan
from cpcore.spec.errors import InputError
from cpcore.spec.settings import CHOICES, Settings


def start_fit(
    job: Job, store: str, folder: Folder, shards: int, engine: str | None, **more: Any
) -> list[Reference]:
    """Read the documents, and record the job. No later task opens a user's file.

    `engine` is a connection's name. `more` goes into the plan.
    """
    check_job(job)
    advance(job, Store(store), stages_for(job.settings.preset, "ingest"), shards)
    plan = {
        "store": store,
        "documents": job.documents.digest(),
        "categories": list(map(asdict, job.categories)),
        "examples": job.examples,
        "rules": job.rules,
        "columns": job.columns,
        "settings": {name: getattr(job.settings, name) for name in CHOICES},
        "engine": engine,
    }
    return hand_out(folder, plan | more, shards)


def run_through(last: str, reference: Reference, connect: Connect) -> Artifacts:
    job, store = _open(reference, connect)
    return advance(job, store, stages_for(job.settings.preset, last), reference["shards"])


def run_one_shard(name: str, reference: Reference, connect: Connect) -> None:
    job, store = _open(reference, connect)
    *inputs, stage = stages_for(job.settings.preset, name)
    artifacts = advance(job, store, inputs, reference["shards"])
    if not store.finished(key := stage_key(stage, artifacts)):
        run_shard(stage, key, Shard(reference["shard"], reference["shards"]), artifacts, store)


def _open(reference: Reference, connect: Connect) -> tuple[Job, Store]:
    plan = read_plan(reference)
    job = Job(
        _AlreadyRead(plan["documents"]),
        load_categories(plan["categories"]),
        Settings(**plan["settings"]),
        connect(plan["engine"]) if plan["engine"] else None,
        tuple(Example(text, tuple(topics), *rest) for text, topics, *rest in plan["examples"]),
        tuple(ListedRule(*rule) for rule in plan["rules"]),
        (tuple(plan["columns"][0]), plan["columns"][1]),
    )
    return job, Store(plan["store"])


@dataclass(frozen=True)
class _AlreadyRead:
    recorded: str

    def digest(self) -> str:
        return self.recorded

    def batches(self) -> Iterator[pa.Table]:
        raise InputError(
            "The documents that this run read are not in the store under this worker's key. Give "
            "every worker the same cpcore and libraries, then clear the whole run."
        )
