"""A training DAG and a scoring DAG in Airflow for each YAML file in the jobs folder."""

from cpcore_airflow.job_dags import build_jobs
from cpcore_airflow.job_files import jobs_folder

globals().update(build_jobs(jobs_folder()).dags)
