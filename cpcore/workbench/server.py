"""Serve a workbench on loopback."""

import secrets
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from threadpoolctl import threadpool_limits

from cpcore.categories.category import Category
from cpcore.io.documents import FileSource
from cpcore.spec.errors import InputError
from cpcore.spec.settings import Settings
from cpcore.workbench.app import guarded_app
from cpcore.workbench.pile import Pile
from cpcore.workbench.project import Project
from cpcore.workbench.session import Session


def serve(
    source: FileSource,
    categories: tuple[Category, ...],
    settings: Settings,
    folder: Path,
    port: int,
    on_ready: Callable[[str, bool], None],
) -> None:
    """`on_ready` gets the address, and whether saved categories stand in place of those given."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Port {port} is busy ({error.strerror}). Give another --port.") from error
    # One limit for the whole process: two threads that each set and restored it would race.
    with listener, threadpool_limits(1):
        pile = Pile(source)
        with Project.opened(folder) as project:
            resumed = bool(project.categories or project.answers)
            if categories and not resumed:
                project.save(categories, [])
            token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
            app = guarded_app(Session(pile, project, settings), token, port)
            on_ready(f"http://127.0.0.1:{port}/{token}/", resumed and bool(categories))
            uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
