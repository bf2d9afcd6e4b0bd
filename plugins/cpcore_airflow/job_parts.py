"""What a job's two DAGs have in common."""

import logging
from datetime import UTC, datetime
from typing import Any

from airflow.sdk import DAG, Asset, Context

from cpcore.operations.history import clear_old
from cpcore.spec.jobs import JobSpec
from cpcore_airflow.job_files import TAG, dag_id_of
from cpcore_airflow.notify import on_failure
from cpcore_airflow.step import RETRIES, Step

log = logging.getLogger(__name__)


def job_asset(job: JobSpec, kind: str) -> Asset:
    return Asset(f"cpcore_{job.name}_{kind}", f"x-cpcore://{job.name}/{kind}", group="cpcore")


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
