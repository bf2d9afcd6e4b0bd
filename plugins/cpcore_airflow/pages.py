"""The plugin's routes. Airflow guards none by default, so the app itself guards them all."""

from itertools import islice
from typing import Annotated, Any, Literal

from airflow.api_fastapi.core_api.security import requires_access_dag
from airflow.models import DagRun
from airflow.models.xcom import XComModel
from airflow.utils.session import create_session
from fastapi import Depends, FastAPI, Path, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from sqlalchemy import select

from cpcore.files import Folder
from cpcore.operations.partitions import Partitions
from cpcore.operations.registry import Registry
from cpcore.operations.work import REPORT
from cpcore.report.html import POLICY
from cpcore.spec.errors import CpcoreError, InputError
from cpcore.spec.jobs import JobSpec
from cpcore_airflow.job_files import job_of
from cpcore_airflow.links import page_path

_MOST_ROWS = 90
_COLOURS = 9
_FIRST_TASKS = ("read", "preprocess.read")
# A report comes from the store, so the policy in its own head is not enough.
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "private, no-store",
}
_templates = Environment(
    loader=PackageLoader("cpcore_airflow"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)

# Not `~`, which Airflow reads as "any DAG".
DagId = Annotated[str, Path(pattern=r"^[\w.-]+$")]
Name = Annotated[str, Path(pattern=r"^[0-9A-Za-z]+$")]

app = FastAPI(dependencies=[Depends(requires_access_dag("GET"))], openapi_url=None)


@app.exception_handler(CpcoreError)
def _explain(_request: Request, error: CpcoreError) -> HTMLResponse:
    return _page("message", status=404, message=str(error))


@app.get("/{dag_id}")
def overview(dag_id: DagId) -> HTMLResponse:
    if not (job := job_of(dag_id)):
        return _page("runs", dag_id=dag_id, here=page_path(dag_id), runs=_latest_runs(dag_id))
    registry = Registry(job.folder)
    intervals = list(islice(Partitions.of_intervals(job.folder).newest_first(), _MOST_ROWS))
    totals: dict[str, float] = {}
    for record in intervals:
        for label, share in record.shares.items():
            totals[label] = totals.get(label, 0) + share * record.documents
    return _page(
        "job",
        job=job,
        here=page_path(dag_id),
        live=registry.live(),
        released={release.version: release for release in registry.releases()},
        versions=registry.versions()[:_MOST_ROWS],
        intervals=intervals,
        relabelled=list(islice(Partitions.of_relabellings(job.folder).newest_first(), _MOST_ROWS)),
        largest=sorted(totals, key=lambda label: -totals[label])[:_COLOURS],
    )


@app.get("/{dag_id}/report")
def run_report(dag_id: DagId, run_id: str) -> HTMLResponse:
    query = XComModel.get_many(
        run_id=run_id, key="return_value", task_ids=_FIRST_TASKS, dag_ids=dag_id, limit=1
    )
    with create_session() as session:
        row = session.scalars(query).first()
        references = row and XComModel.deserialize_value_primitives(row)
    if not references:
        raise InputError("This run has no report yet.")
    return _report(Folder(references[0]["folder"]), REPORT)


@app.get("/{dag_id}/{kind}/{name}")
def stored_report(
    dag_id: DagId, kind: Literal["intervals", "relabelled", "versions"], name: Name
) -> HTMLResponse:
    folder = _job(dag_id).folder
    if kind == "versions":
        return _report(Registry(folder).models / name, REPORT)
    partitions = Partitions.of_intervals if kind == "intervals" else Partitions.of_relabellings
    return _report(partitions(folder).reports, f"{name}.html")


def _job(dag_id: str) -> JobSpec:
    if job := job_of(dag_id):
        return job
    raise InputError(f"{dag_id} belongs to no job.")


def _latest_runs(dag_id: str) -> list[Any]:
    runs = select(DagRun.run_id, DagRun.state).where(DagRun.dag_id == dag_id)
    with create_session() as session:
        return list(session.execute(runs.order_by(DagRun.id.desc()).limit(_MOST_ROWS)))


def _report(folder: Folder, name: str) -> HTMLResponse:
    try:
        return HTMLResponse(folder.read(name), headers=_HEADERS)
    except FileNotFoundError:
        raise InputError("There is no report: its run is not done, or it was cleared.") from None


def _page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    page = _templates.get_template(f"{template}.html.jinja").render(**values)
    return HTMLResponse(page, status, _HEADERS)
