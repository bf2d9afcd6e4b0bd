"""From a folder of YAML files to DAGs. A broken file takes no other job down."""

from dataclasses import dataclass, field
from pathlib import Path

from airflow.sdk import DAG

from cpcore.jobs.job_file import JobSpec, check_schedules, load_job
from cpcore.spec.errors import InputError
from cpcore_airflow.job_files import job_files
from cpcore_airflow.notify import build_notifier
from cpcore_airflow.scoring_dag import scoring_dag
from cpcore_airflow.training_dag import training_dag


@dataclass
class Built:
    dags: dict[str, DAG] = field(default_factory=dict)
    errors: dict[Path, str] = field(default_factory=dict)


def build_jobs(folder: Path) -> Built:
    built, lists = Built(), set()
    for path in job_files(folder):
        try:
            job = load_job(path)
            lists.add(str(job.categories))
            _check(job)
            dags = {dag.dag_id: dag for dag in (training_dag(job), scoring_dag(job))}
            if dags.keys() & built.dags.keys():
                raise InputError(f"Another file is also called {job.name}. Rename one.")
            built.dags |= dags
        except Exception as error:  # Whatever one file causes, the others must still load.
            built.errors[path] = str(error)
    # A job's categories may sit beside it.
    built.errors = {at: why for at, why in built.errors.items() if str(at.resolve()) not in lists}
    return built


def _check(job: JobSpec) -> None:
    check_schedules(job)
    for spec in job.notify:
        build_notifier(spec)
