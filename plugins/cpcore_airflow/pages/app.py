"""The plugin's routes. Airflow guards none by default, so the app itself guards them all."""

from typing import Annotated, Literal
from urllib.parse import urlencode

from airflow.api_fastapi.core_api.security import requires_access_dag
from fastapi import Depends, FastAPI, HTTPException, Path, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse

from cpcore.io.storage import Folder
from cpcore.jobs.partitions import Partitions
from cpcore.jobs.registry import Registry
from cpcore.jobs.wording import in_job_words
from cpcore.pipeline.work import REPORT
from cpcore.spec.errors import CpcoreError, InputError
from cpcore_airflow.job_files import job_of
from cpcore_airflow.links import base_path, page_path
from cpcore_airflow.pages import audit, runs
from cpcore_airflow.pages.job import job_page
from cpcore_airflow.pages.responses import DagId, html, job_behind, render

Name = Annotated[str, Path(pattern=r"^[0-9A-Za-z]+$")]

app = FastAPI(dependencies=[Depends(requires_access_dag("GET"))], openapi_url=None)
app.include_router(audit.routes, prefix="/{dag_id}/audit")


@app.exception_handler(CpcoreError)
@app.exception_handler(OSError)
def _explain(request: Request, error: Exception) -> Response:
    return _refusal(
        request, in_job_words(str(error)), 404 if isinstance(error, InputError) else 503
    )


@app.exception_handler(HTTPException)
def _refuse(request: Request, error: HTTPException) -> Response:
    is_logged_out = error.status_code == 401 or "token" in str(error.detail).lower()
    if is_logged_out and _is_for_a_person(request):
        back = urlencode({"next": str(request.url)})
        return RedirectResponse(f"{base_path()}/api/v2/auth/login?{back}")
    if is_logged_out:
        return _refusal(request, "You are logged out. Load the page again.", error.status_code)
    right = "Answering needs the right to edit this DAG. Other pages need the right to read it."
    return _refusal(
        request, right if error.detail == "Forbidden" else error.detail, error.status_code
    )


@app.get("/{dag_id}")
def overview(dag_id: DagId) -> HTMLResponse:
    if job_of(dag_id):
        return html(job_page(job_behind(dag_id), page_path(dag_id)))
    return html(render("runs", dag_id=dag_id, here=page_path(dag_id), runs=runs.latest(dag_id)))


@app.get("/{dag_id}/report")
@app.get("/{dag_id}/runs/{run_id:path}")
def run_report(dag_id: DagId, run_id: str) -> HTMLResponse:
    if not (run := runs.named(dag_id, run_id)):
        raise InputError("There is no such run.")
    try:
        if run.folder:
            return html(Folder(run.folder).read(REPORT))
    except FileNotFoundError:
        pass
    raise InputError(run.why_no_report)


@app.get("/{dag_id}/{kind}/{name}")
def stored_report(
    dag_id: DagId, kind: Literal["intervals", "relabelled", "versions"], name: Name
) -> HTMLResponse:
    folder = job_behind(dag_id).folder
    partitions = Partitions.of_intervals if kind == "intervals" else Partitions.of_relabellings
    try:
        if kind == "versions":
            page = (Registry(folder).models / name).read(REPORT)
        else:
            page = partitions(folder).reports.read(f"{name}.html")
    except FileNotFoundError:
        raise InputError("There is no such report. Retention may have cleared it.") from None
    back = render("back", here=page_path(dag_id))
    return html(page.replace(b"<body>", f"<body>{back}".encode(), 1))


def _refusal(request: Request, message: str, status: int) -> Response:
    if "x-requested-with" in request.headers:
        return JSONResponse({"detail": message}, status)
    return html(render("message", message=message), status)


def _is_for_a_person(request: Request) -> bool:
    return request.method == "GET" and "text/html" in request.headers.get("accept", "")
