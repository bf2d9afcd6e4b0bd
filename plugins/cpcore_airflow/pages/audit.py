"""The Answer view on a job's audit rows, and the list of its stored answers."""

from importlib.resources import files
from typing import Annotated, Literal
from urllib.parse import urlsplit

from airflow.api_fastapi.core_api.security import requires_access_dag
from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from cpcore.jobs.answers import Answers
from cpcore.jobs.audit_queue import AuditQueue
from cpcore.jobs.job_file import JobSpec
from cpcore.spec.times import time_in
from cpcore.workbench.answering import answer_routes
from cpcore_airflow.links import page_path
from cpcore_airflow.pages.responses import DagId, html, job_behind, render

Job = Annotated[JobSpec, Depends(job_behind)]

_LISTED = 100
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'"
)


def refuse_forgery(request: Request) -> None:
    """Another site's page can send the login's cookie, but can neither add nor fake these."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        is_own = site == "same-origin"
    else:  # Browsers send that header only over TLS, or to this machine.
        is_own = urlsplit(headers.get("origin", "")).netloc in {"", headers.get("host")}
    if not is_own or headers.get("x-requested-with") != "cpcore":
        raise HTTPException(403, "This request did not come from the job's own page.")


def _queue(job: Job) -> AuditQueue:
    return AuditQueue(job.folder)


routes = APIRouter(dependencies=[Depends(requires_access_dag("PUT"))])
routes.include_router(answer_routes(_queue, [Depends(refuse_forgery)]))


@routes.get("/")
def answer_view(dag_id: DagId, job: Job) -> HTMLResponse:
    return html(render("audit", job=job, here=page_path(dag_id)), policy=_POLICY)


@routes.get("/answers")
def stored_answers(dag_id: DagId, job: Job, find: str = "") -> HTMLResponse:
    words = find.strip().casefold()
    found = [
        each
        for each in Answers(job.folder).all()
        if words == each.id.casefold() or words in each.text.casefold()
    ]
    shown = {"answers": found[:_LISTED], "count": len(found), "find": find, "time_in": time_in}
    return html(render("answers", job=job, here=page_path(dag_id), **shown), policy=_POLICY)


@routes.post("/delete", dependencies=[Depends(refuse_forgery)])
def delete_answer(job: Job, key: Annotated[str, Body(embed=True)]) -> None:
    AuditQueue(job.folder).delete(key)


@routes.get("/static/{name}")
def static(name: Literal["audit.js", "answer.js", "page.js", "workbench.css"]) -> Response:
    """A mounted folder would need no login."""
    package = __package__ if name == "audit.js" else "cpcore.workbench"
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    return Response(files(package).joinpath(f"static/{name}").read_bytes(), media_type=kind)
