"""What a job's two DAGs have in common."""

import logging
from datetime import UTC, datetime
from typing import Any

from airflow.sdk import DAG, Asset, Context

from cpcore.jobs.history import clear_old
from cpcore.jobs.job_file import JobSpec
from cpcore.spec.errors import CpcoreError
from cpcore_airflow.connections import connect
from cpcore_airflow.job_files import TAG, TRAIN, dag_id_of
from cpcore_airflow.notify import on_failure
from cpcore_airflow.step import RETRIES, Step

log = logging.getLogger(__name__)


def job_asset(job: JobSpec, kind: str) -> Asset:
    return Asset(f"cpcore_{job.name}_{kind}", f"x-cpcore://{job.name}/{kind}", group="cpcore")


def check_job(job: JobSpec, role: str) -> None:
    """As `cpcore doctor` does, for what one of the two DAGs needs."""
    from cpcore.jobs.doctor import examine

    findings = examine(job, connect, training=role == TRAIN, scoring=role != TRAIN)
    for finding in findings:
        log.info("%s: %s", finding.subject, finding.message)
    if faults := [each for each in findings if each.error]:
        error = CpcoreError(" ".join(f"{each.subject}: {each.message}" for each in faults))
        error.is_lasting = any(getattr(each.error, "is_lasting", False) for each in faults)
        raise error


def job_dag(job: JobSpec, role: str, **options: Any) -> DAG:
    """With its retention task, which waits for no other: old text goes even while runs fail."""

    def clear(_given: None, _context: Context) -> None:
        log.info("Removed: %s", ", ".join(clear_old(job, datetime.now(UTC))) or "nothing")

    dag = DAG(
        dag_id_of(job.name, role),
        default_args=RETRIES | {"on_failure_callback": on_failure(job)},
        tags={TAG, job.name},
        catchup=False,
        auto_register=False,
        **options,
    )
    Step(task_id="clear_old", python_callable=clear, dag=dag)
    return dag
