"""Render a page, with the headers that keep it private and its text inert."""

from typing import Annotated, Any

from fastapi import Path
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, PackageLoader

from cpcore.jobs.job_file import JobSpec
from cpcore.jobs.store_format import read_format
from cpcore.report.html import POLICY, templates
from cpcore.spec.errors import InputError
from cpcore_airflow.job_files import job_of

# Not `~`, which Airflow reads as "any DAG".
DagId = Annotated[str, Path(pattern=r"^[\w.-]+$")]

_templates = templates().overlay(
    loader=ChoiceLoader([PackageLoader(__package__), PackageLoader("cpcore.report")])
)


def html(content: str | bytes, status: int = 200, policy: str = POLICY) -> HTMLResponse:
    """A report comes from the store, so the policy in its own head is not enough."""
    headers = {
        "Content-Security-Policy": f"{policy}; frame-ancestors 'self'",
        "Cache-Control": "private, no-store",
    }
    return HTMLResponse(content, status, headers)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html.jinja").render(**values)


def job_behind(dag_id: DagId) -> JobSpec:
    if not (job := job_of(dag_id)):
        raise InputError(f"{dag_id} belongs to no job.")
    read_format(job.folder)
    return job
