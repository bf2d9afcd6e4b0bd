"""The command that checks a scheduled job."""

import json
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, cast

import typer

from cpcore.cli import options
from cpcore.spec.errors import InputError

if TYPE_CHECKING:
    from cpcore.elastic.client import Server

app = typer.Typer()


@app.command()
def doctor(
    job: Annotated[Path, typer.Argument(help="A job's .yaml file.")], as_json: options.Json = False
) -> None:
    """Check a job's servers, fields, sink, store and models, and change nothing."""
    from cpcore.cli import terminal
    from cpcore.jobs.doctor import examine
    from cpcore.jobs.job_file import load_job
    from cpcore.jobs.wording import in_job_words

    findings = examine(load_job(job), _connect)
    rows = [("FIX" if x.error else "ok", x.subject, in_job_words(x.message)) for x in findings]
    if as_json:
        shown = [{"ok": ok == "ok", "subject": what, "message": said} for ok, what, said in rows]
        typer.echo(json.dumps(shown, indent=2))
    else:
        for state, subject, message in rows:
            terminal.line(f"{state:4}{subject}: {message}")
    if faults := [each.subject for each in findings if each.error]:
        raise InputError(f"{job.name} cannot run yet. Fix: {', '.join(faults)}.")


def _connect(name: str) -> "Server":
    from cpcore.elastic.connections import from_environment

    if server := from_environment(name):
        return server
    if not find_spec("airflow"):
        raise InputError(
            f"There is no connection {name!r} here. Run this where Airflow is installed, or set "
            f"AIRFLOW_CONN_{name.upper()}."
        )
    stored = resolve_name("cpcore_airflow.connections:connect_outside_a_task")
    return cast("Server", stored(name))
