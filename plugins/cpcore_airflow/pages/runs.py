"""What Airflow's database says of a DAG's runs."""

import json
from dataclasses import dataclass
from typing import Any

from airflow.models import DagRun, TaskInstance
from airflow.models.xcom import XComModel
from airflow.utils.session import create_session
from sqlalchemy import select

from cpcore_airflow.step import CAUSE

_MOST_RUNS = 90
_FIRST_TASKS = ("read", "preprocess.read")
_WAITING = {"deferred", "awaiting_input"}


@dataclass(frozen=True)
class Run:
    id: str
    state: str
    folder: str | None  # in the store, once its first task has made it
    failure: str | None  # the task that failed or is to be tried again, and why
    awaiting: str | None  # the version that waits for approval

    @property
    def why_no_report(self) -> str:
        if self.state == "failed":
            return f"This run has no report, because {self.failure or 'it failed'}"
        if self.state != "success":
            return "This run has no report yet."
        if self.folder:
            return "This run's report was cleared by retention."
        return "This run had nothing to train on or to label, so it has no report."


def latest(dag_id: str, count: int = _MOST_RUNS) -> list[Run]:
    return _runs(
        select(DagRun).where(DagRun.dag_id == dag_id).order_by(DagRun.id.desc()).limit(count)
    )


def named(dag_id: str, run_id: str) -> Run | None:
    return next(
        iter(_runs(select(DagRun).where(DagRun.dag_id == dag_id, DagRun.run_id == run_id))), None
    )


def _runs(query: Any) -> list[Run]:
    with create_session() as session:
        return [_describe(session, run) for run in session.scalars(query).all()]


def _describe(session: Any, run: Any) -> Run:
    def pushed(key: str, *tasks: str) -> Any:
        """As it is stored, so that no class is built from it."""
        same = (XComModel.dag_id == run.dag_id, XComModel.run_id == run.run_id)
        wanted = select(XComModel.value).where(
            *same, XComModel.key == key, XComModel.task_id.in_(tasks)
        )
        return session.scalars(wanted.limit(1)).first()

    of_run = (TaskInstance.dag_id == run.dag_id, TaskInstance.run_id == run.run_id)
    tasks = session.execute(select(TaskInstance.task_id, TaskInstance.state).where(*of_run)).all()
    failure = None
    for task, state in tasks:
        if state in {"failed", "up_for_retry"} and not failure:
            again = ", and will be tried again" * (state != "failed")
            failure = f"{task} failed{again}: {_value(pushed(CAUSE, task)) or 'see its log.'}"
    waits = any(task == "approve" and state in _WAITING for task, state in tasks)
    references = _value(pushed("return_value", *_FIRST_TASKS))
    folder = references[0]["folder"] if references else None
    version = _value(pushed("return_value", "gate")) if waits else None
    return Run(run.run_id, str(run.state), folder, failure, version)


def _value(stored: Any) -> Any:
    """Some releases of Airflow store a value's JSON as a string inside the JSON column."""
    try:
        return json.loads(stored) if isinstance(stored, str) and stored[:1] in '"[' else stored
    except ValueError:
        return stored
