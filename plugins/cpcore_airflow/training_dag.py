"""A job's training DAG."""

import logging
from datetime import timedelta
from inspect import signature
from typing import Any

from airflow.providers.common.compat.sdk import AirflowSkipException
from airflow.providers.standard.operators.hitl import ApprovalOperator, HITLOperator
from airflow.sdk import DAG, Context, Param, chain
from airflow.timetables.trigger import CronTriggerTimetable

from cpcore.jobs.job_file import JobSpec
from cpcore.jobs.registry import Registry
from cpcore.pipeline.work import Reference
from cpcore_airflow.connections import connect
from cpcore_airflow.job_files import TRAIN
from cpcore_airflow.job_parts import check_job, job_asset, job_dag
from cpcore_airflow.links import page_path
from cpcore_airflow.stage_tasks import add_stages
from cpcore_airflow.step import Step

log = logging.getLogger(__name__)

_DOC = """Trains a model on the job's documents, and makes it live if it passes the gate.

To roll back, trigger it with `roll_back_to`.
"""
_APPROVAL_WAIT = timedelta(days=3)


def training_dag(job: JobSpec) -> DAG:
    def doctor(_given: None, context: Context) -> None:
        if context["params"]["roll_back_to"]:
            raise AirflowSkipException("This run rolls back.")
        if context["dag_run"].run_type == "backfill":
            raise AirflowSkipException("Training reads today's documents, so it has no backfill.")
        check_job(job, TRAIN)

    def read(_given: None, _context: Context) -> list[Reference]:
        from cpcore.jobs import training

        return training.start(job, connect)

    def gate(reference: Reference, _context: Context) -> str:
        from cpcore.jobs import training

        if not (version := training.gate(job, reference, connect)):
            raise AirflowSkipException("Training gave the model that is already live.")
        log.info("Passed: %s", ", ".join(f"{each.name} {each.found}" for each in version.checks))
        return version.id

    def publish(reference: Reference, context: Context) -> str:
        from cpcore.jobs import training

        return training.publish(job, reference, context["run_id"]).version

    def roll_back(_given: None, context: Context) -> str:
        if not (target := context["params"]["roll_back_to"]):
            raise AirflowSkipException("This run trains.")
        return Registry(job.folder).roll_back(target.strip().lower(), context["run_id"]).version

    timetable = CronTriggerTimetable(
        job.training.schedule, timezone=job.time_zone.key, run_immediately=True
    )
    target = Param(
        None,
        type=["null", "string"],
        title="Roll back to",
        description_md="`previous`, or a version's id. Leave it empty to train.",
    )
    with job_dag(
        job,
        TRAIN,
        schedule=timetable,
        params={"roll_back_to": target},
        doc_md=_DOC,
    ) as dag:
        first, model = add_stages(read, "model")
        Step(task_id="doctor", python_callable=doctor) >> first
        outlets = [job_asset(job, "model")]
        chain(
            model,
            Step(task_id="gate", python_callable=gate, given=first.output),
            *([_approval(dag)] if job.training.approval else []),
            Step(task_id="publish", python_callable=publish, given=first.output, outlets=outlets),
        )
        Step(task_id="roll_back", python_callable=roll_back, outlets=outlets)
    return dag


def _approval(dag: DAG) -> ApprovalOperator:
    # The standard provider renamed the argument.
    is_renamed = "response_timeout" in signature(HITLOperator.__init__).parameters
    wait: Any = {"response_timeout" if is_renamed else "execution_timeout": _APPROVAL_WAIT}
    return ApprovalOperator(
        task_id="approve",
        subject="Make model {{ ti.xcom_pull(task_ids='gate') }} live?",
        body=f"It passed the gate. See [its checks and its report]({page_path(dag.dag_id)}).",
        defaults=ApprovalOperator.REJECT,
        **wait,
    )
