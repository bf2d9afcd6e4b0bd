"""Show broken job files among the DAG import errors in the Airflow UI.

An import error stops every DAG of its file, so the jobs' DAGs are in another.
"""

from cpcore.spec.errors import InputError
from cpcore_airflow.job_dags import build_jobs
from cpcore_airflow.job_files import jobs_folder

if errors := build_jobs(jobs_folder()).errors:
    raise InputError("".join(f"\n{path.name}: {error}" for path, error in errors.items()))
