"""The tasks of the DAG `cpcore_summarize`."""

from airflow.sdk import Context

from cpcore.pipeline.work import Reference
from cpcore.spec.generality import SummarySettings
from cpcore_airflow.connections import connect
from cpcore_airflow.params import located, require, source_of
from cpcore_airflow.step import Step


def add_summary_tasks() -> None:
    read = Step(task_id="read", python_callable=_read)
    parts = Step.for_each_shard(read, task_id="summarize", python_callable=_summarize)
    parts >> Step(task_id="publish", python_callable=_publish, given=read.output)


def _read(_given: None, context: Context) -> list[Reference]:
    from cpcore_airflow.commands.summarize import start

    params = context["params"]
    require(params, "documents", "out")
    choices = (params[name] for name in ("preset", "encoder", "language"))
    settings = SummarySettings(*choices, banned=tuple(params["banned"] or []))  # type: ignore[misc]
    columns = (params["group_column"], params["cluster_column"])
    out = located(params["out"])
    return start(source_of(params), columns, settings, out, params["shards"], connect)


def _summarize(reference: Reference, _context: Context) -> None:
    from cpcore_airflow.commands.summarize import summarize

    summarize(reference)


def _publish(reference: Reference, _context: Context) -> None:
    from cpcore_airflow.commands.summarize import publish

    publish(reference)
