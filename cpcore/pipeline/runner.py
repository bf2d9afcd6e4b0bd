"""Run a job's stages in this process. Whatever the store already holds is reused."""

import hashlib
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from threading import Event
from typing import TypeAlias, cast

from threadpoolctl import threadpool_limits

from cpcore.context.server_engine import drop_index
from cpcore.memory import release_unused
from cpcore.neural.encoder import load_encoder
from cpcore.pipeline.artifacts import Artifacts
from cpcore.pipeline.graph import Stage, stages_for
from cpcore.pipeline.job import Job, Shard, code_fingerprint
from cpcore.pipeline.store import Artifact, Output, Store

# Told the share of a stage that is done, or None for a stage that an earlier run finished.
Listener: TypeAlias = Callable[[Stage, float | None], None]


def stage_function(stage: Stage) -> Callable[[Artifacts, Shard], Output]:
    """Imported only now, since NLTK and scikit-learn take longer to import than most tasks take."""
    module = import_module(f"{__package__}.stages.{stage.module}")
    return cast(Callable[[Artifacts, Shard], Output], getattr(module, stage.name))


def run_stages(
    job: Job,
    store: Store,
    last: str,
    shards: int = 1,
    listen: Listener = lambda _stage, _done: None,
) -> Artifacts:
    check_job(job)
    return advance(job, store, stages_for(job.settings.preset, last), shards, listen)


def check_job(job: Job) -> None:
    """A faulty hierarchy or a failed download should cost no work."""
    if job.taxonomy and job.encoder:
        load_encoder(job.encoder)


def advance(
    job: Job,
    store: Store,
    stages: Iterable[Stage],
    shards: int,
    listen: Listener = lambda _stage, _done: None,
) -> Artifacts:
    """Finish each stage, running those of its shards that no one has run."""
    artifacts, stopped = Artifacts(job), Event()
    running: dict[str, Future[Artifact]] = {}

    def listen_or_stop(stage: Stage, done: float | None) -> None:
        if stopped.is_set():
            raise CancelledError
        listen(stage, done)

    def wait_for(names: Iterable[str]) -> None:
        for name in running.keys() & set(names):
            artifacts.finished[name] = running.pop(name).result()

    with ThreadPoolExecutor(1) as aside:
        try:
            for stage in stages:
                wait_for(stage.inputs)
                finish = partial(_finish, stage, artifacts, store, shards, listen_or_stop)
                if stage.aside:
                    running[stage.name] = aside.submit(finish)
                else:
                    artifacts.finished[stage.name] = finish()
            wait_for(running)
        finally:
            stopped.set()  # An error or Ctrl-C must not wait for the stage aside.
    return artifacts


def run_shard(stage: Stage, key: str, shard: Shard, artifacts: Artifacts, store: Store) -> None:
    if not store.has_shard(key, shard):
        function = stage_function(stage)  # First: the limit reaches only loaded libraries.
        # BLAS rounds differently with its thread count, and a model must not depend on the cores.
        with nullcontext() if stage.aside else threadpool_limits(1):
            store.write_shard(key, shard, function(artifacts, shard))
        release_unused()


def stage_key(stage: Stage, artifacts: Artifacts) -> str:
    """Names the stage's output by all that can change it."""
    inputs = [artifacts[name].digest for name in stage.inputs if name in artifacts.finished]
    content = repr((code_fingerprint(), inputs, list(map(artifacts.job.fingerprint, stage.reads))))
    return f"{stage.name}/{hashlib.sha256(content.encode()).hexdigest()[:24]}"


def _finish(
    stage: Stage, artifacts: Artifacts, store: Store, shards: int, listen: Listener
) -> Artifact:
    if artifact := store.finished(key := stage_key(stage, artifacts)):
        listen(stage, None)
        return artifact
    count = shards if stage.sharded else 1
    for number in range(count):
        shard = Shard(number, count, partial(_tell, listen, stage, number, count))
        shard.on_progress(0)
        run_shard(stage, key, shard, artifacts, store)
    if stage.name == "harvest" and artifacts.job.engine:
        drop_index(artifacts.job.engine, artifacts.server_index)
    artifact = store.finish(key, count)
    listen(stage, 1)
    return artifact


def _tell(listen: Listener, stage: Stage, number: int, count: int, fraction: float) -> None:
    listen(stage, (number + fraction) / count)
