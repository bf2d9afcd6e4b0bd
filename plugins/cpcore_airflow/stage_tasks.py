"""Turn the stage graph into task groups."""

from collections.abc import Callable
from typing import Any

from airflow.providers.common.compat.sdk import AirflowSkipException
from airflow.sdk import Context, TaskGroup

from cpcore.pipeline.graph import Stage, stages_for
from cpcore.pipeline.work import Reference, read_plan
from cpcore.spec.settings import Preset
from cpcore_airflow.connections import connect
from cpcore_airflow.step import PAST_SKIPS, Step


def add_stages(read: Callable[[Any, Context], list[Reference]], last: str) -> tuple[Step, Any]:
    """Add `read`, and the stages up to `last`, to the open DAG. Returns the two end tasks.

    A task costs seconds to start, so a group's stages that have no shards share one.
    """
    ingest, *stages = stages_for(Preset.DEFAULT, last)
    groups = {name: TaskGroup(name) for name in dict.fromkeys(s.group for s in (ingest, *stages))}
    first = Step(task_id="read", python_callable=read, task_group=groups[ingest.group])
    shared = {stage.group: stage for stage in stages if not stage.sharded}
    tasks: dict[str, Any] = {ingest.name: first}
    for stage in stages:
        if stage.sharded or stage is shared[stage.group]:
            options: dict[str, Any] = {
                "task_id": stage.name,
                "python_callable": _running(stage),
                "task_group": groups[stage.group],
                "trigger_rule": PAST_SKIPS,
                "doc_md": stage.title,
            }
            tasks[stage.name] = (
                Step.for_each_shard(first, **options)
                if stage.sharded
                else Step(given=first.output, **options)
            )
    owner = {s.name: tasks[(s if s.sharded else shared[s.group]).name] for s in stages}
    for stage in stages:
        task = owner[stage.name]
        for needed in (owner.get(name, first) for name in stage.inputs):
            if needed is not task and needed.task_id not in task.upstream_task_ids:
                needed >> task
    return first, tasks[last]


def _running(stage: Stage) -> Callable[[Reference, Context], None]:
    def run_stage(reference: Reference, _context: Context) -> None:
        if (preset := read_plan(reference)["settings"]["preset"]) not in stage.presets:
            raise AirflowSkipException(f"The {preset} preset has no such stage.")
        from cpcore.pipeline.distributed import run_one_shard, run_through

        (run_one_shard if stage.sharded else run_through)(stage.name, reference, connect)

    return run_stage
