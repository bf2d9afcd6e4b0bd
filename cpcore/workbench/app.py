"""The workbench's routes. All lie under a secret path, and answer only this machine's own page."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Body, FastAPI, Query, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from cpcore.io.columns import Row
from cpcore.report.html import render
from cpcore.spec.errors import CpcoreError, InputError
from cpcore.workbench import findings
from cpcore.workbench.answering import answer_routes
from cpcore.workbench.asking import Asking
from cpcore.workbench.editing import Edit
from cpcore.workbench.export import FILES
from cpcore.workbench.project import EXPORT
from cpcore.workbench.session import Session

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "connect-src 'self'; form-action 'none'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


def guarded_app(session: Session, token: str, port: int) -> FastAPI:
    """Another page in the browser may send requests here, also by DNS rebinding."""
    app, hosts = FastAPI(openapi_url=None), {f"127.0.0.1:{port}", f"localhost:{port}"}
    app.mount(f"/{token}", _app(session))

    @app.middleware("http")
    async def guard(request: Request, call: Callable[[Request], Awaitable[Response]]) -> Response:
        host, given = request.headers.get("host"), request.scope["path"].split("/")[1]
        is_own = host in hosts and request.headers.get("origin") in {None, f"http://{host}"}
        if not is_own or not secrets.compare_digest(given.encode(), token.encode()):
            return _refusal("Open the address that `cpcore workbench` printed last.", 403)
        response = await call(request)
        response.headers.update(_HEADERS)
        return response

    return app


def _app(session: Session) -> FastAPI:
    app, asking = FastAPI(openapi_url=None), Asking(session)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    app.include_router(answer_routes(lambda: asking))
    app.add_exception_handler(CpcoreError, lambda _request, error: _refusal(str(error), 409))
    app.add_exception_handler(
        OSError, lambda _request, error: _refusal(f"Not saved: {error}.", 507)
    )

    @app.get("/")
    def page() -> HTMLResponse:
        return HTMLResponse(render("workbench.html.jinja", name=session.pile.source.path.name))

    @app.get("/state")
    def state(results: bool = False) -> Row:
        if results:
            session.want_results()
        return _state(session)

    @app.get("/categories")
    def categories() -> Row:
        return _categories(session)

    @app.post("/categories")
    def edit(edits: list[Edit], version: Annotated[int, Body()]) -> None:
        session.edit(edits, version)

    @app.post("/discover")
    def discover(count: Annotated[int | None, Body(embed=True, ge=2, le=200)] = None) -> None:
        session.want_proposals(count)

    app.include_router(_result_routes(session, asking))
    return app


def _result_routes(session: Session, asking: Asking) -> APIRouter:
    app = APIRouter()

    @app.get("/search")
    def search(wanted: Annotated[findings.Search, Query()]) -> Row:
        return findings.search(session, wanted)

    @app.post("/correct")
    def correct(ids: list[str], labels: list[str]) -> None:
        asking.correct(ids, labels)

    @app.get("/results")
    def results(by: str = "") -> Row:
        return {"html": findings.results_page(session, by)}

    app.post("/export")(session.want_export)

    @app.get("/export/{name}")
    def download(name: str) -> FileResponse:
        if name not in FILES or not (path := session.project.folder / EXPORT / name).is_file():
            raise InputError("There is no such file. Export first.")
        return FileResponse(path, filename=name)

    return app


def _refusal(message: str, status: int) -> JSONResponse:
    return JSONResponse({"detail": message.replace("`", "")}, status)


def _state(session: Session) -> Row:
    accuracy = live.model.about.accuracy if (live := session.live) else None
    return {
        "documents": len(session.pile.ids),
        "progress": session.progress if session.slow.is_busy else None,
        "error": session.slow.error or session.quick.error,
        "accuracy": accuracy and asdict(accuracy),
        "changes": [session.version, session.fits],
        "stale": session.is_stale,
        "files": FILES if session.exported else [],
        "folder": str((session.project.folder / EXPORT).resolve()),
    }


def _categories(session: Session) -> Row:
    with session.lock:
        taxonomy, results, version = session.taxonomy, session.results, session.version
        given = [id_ for row in session.project.answers.values() for id_ in row["labels"] or ()]
    listed = sorted(
        session.project.categories, key=lambda each: taxonomy.paths[each.id] if taxonomy else ()
    )
    taken = {each.name.casefold() for each in listed}
    offered: list[Any] = [
        *map(asdict, session.proposals),
        *(results.suggestions if results else ()),
    ]
    return {
        "version": version,
        "categories": [
            asdict(each)
            | {
                "depth": len(taxonomy.paths[each.id]) - 1,
                "shown": taxonomy.display_names[each.id],
                "answers": given.count(each.id),
                "documents": results.summary.under.get(each.id, 0) if results else None,
                "advice": list(map(asdict, session.advice.get(each.id, []))),
            }
            for each in listed
            if taxonomy
        ],
        "offered": [each for each in offered if each["name"].casefold() not in taken],
        "columns": list(session.pile.columns),
        "choices": session.pile.choices,
    }
