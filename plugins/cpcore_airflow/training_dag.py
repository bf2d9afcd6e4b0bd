"""A job's training DAG."""

import logging
from datetime import timedelta

from airflow.providers.standard.operators.hitl import ApprovalOperator
from airflow.sdk import DAG, Context, CronTriggerTimetable, Param, chain
from airflow.sdk.exceptions import AirflowSkipException

from cpcore.operations.registry import Registry
from cpcore.operations.work import Reference
from cpcore.spec.jobs import JobSpec
from cpcore_airflow.connections import connect
from cpcore_airflow.job_files import TRAIN
from cpcore_airflow.job_parts import job_asset, job_dag
from cpcore_airflow.links import page_path
from cpcore_airflow.stage_tasks import add_stages
from cpcore_airflow.step import Step

log = logging.getLogger(__name__)

_DOC = """Trains a model on the job's documents, and makes it live if it passes the gate.

To roll back, trigger it with `roll_back_to`.
"""
_APPROVAL_WAIT = timedelta(days=3)


def training_dag(job: JobSpec) -> DAG:
    def read(_given: None, context: Context) -> list[Reference]:
        if context["params"]["roll_back_to"]:
            raise AirflowSkipException("This run rolls back.")
        from cpcore.operations import training

        return training.start(job, connect)

    def gate(reference: Reference, _context: Context) -> str:
        from cpcore.operations import training

        if not (version := training.gate(job, reference, connect)):
            raise AirflowSkipException("Training gave the model that is already live.")
        log.info("Passed: %s", ", ".join(f"{each.name} {each.found}" for each in version.checks))
        return version.id

    def publish(reference: Reference, context: Context) -> str:
        from cpcore.operations import training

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
        description="`previous`, or a version's id. Leave it empty to train.",
    )
    with job_dag(
        job,
        TRAIN,
        schedule=timetable,
        params={"roll_back_to": target},
        # It always trains on today's documents, so a backfill could only churn the live model.
        allowed_run_types=["scheduled", "manual", "operator_triggered"],
        doc_md=_DOC,
    ) as dag:
        first, model = add_stages(read, "model")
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
    return ApprovalOperator(
        task_id="approve",
        subject="Make model {{ ti.xcom_pull(task_ids='gate') }} live?",
        body=f"It passed the gate. See [its checks and its report]({page_path(dag.dag_id)}).",
        defaults=ApprovalOperator.REJECT,
        response_timeout=_APPROVAL_WAIT,
    )
