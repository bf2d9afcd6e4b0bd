"""An Airflow for tests, on Postgres."""

import json
import secrets
from contextlib import ExitStack, contextmanager

from stack import servers
from stack.local_airflow import LocalAirflow
from stack.rest import RestApi
from stack.service import free_port, wait_for
from tests.conftest import ROOT
from tests.production.conftest import installed

SECRET = secrets.token_hex(12)


class Scheduler(RestApi):
    def unpause(self, dag):
        self.wait_for_dag(dag)
        self("PATCH", f"dags/{dag}", {"is_paused": False})

    def runs(self, dag, kind=None):
        runs = self("GET", f"dags/{dag}/dagRuns?limit=100&order_by=id")["dag_runs"]
        return [run for run in runs if kind in (None, run["run_type"])]

    def first_run(self, dag, kind=None):
        return wait_for(lambda: self.runs(dag, kind), f"a run of {dag}", every=1)[0]["dag_run_id"]

    def wait_for_task(self, dag, run, name, *states):
        def reached():
            return [
                t for t in self.tasks(dag, run) if t["task_id"] == name and t["state"] in states
            ]

        return wait_for(reached, f"{name} to be {states}", 600, every=0.5)[0]


def connection(url):
    host, port = url.removeprefix("http://").split(":")
    login = {"login": "me", "password": SECRET, "schema": "http"}
    return json.dumps({"conn_type": "opensearch", "host": host, "port": int(port), **login})


@contextmanager
def airflow_on_postgres(folder, **environment):
    with ExitStack() as running:
        with installed():
            port = running.enter_context(servers.postgres(SECRET)).port
        database = f"postgresql+psycopg2://airflow:{SECRET}@127.0.0.1:{port}/postgres"
        airflow = LocalAirflow(
            folder / "home",
            folder,
            free_port(),
            AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=database,
            AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION="True",
            AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL="900",
            AIRFLOW__CORE__AUTH_MANAGER="tests.production.auth.FewDagsForGuests",
            AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS="admin:admin,guest:viewer",
            PYTHONPATH=str(ROOT),
            **environment,
        )
        running.enter_context(airflow)
        yield airflow, Scheduler(airflow.url, airflow.password)


def backfill(airflow, api, dag, last="2024-04-03T12:00:00Z"):
    """From the first day of the tests' week."""

    def none_is_open():
        return all(
            each["completed_at"] for each in api("GET", f"backfills?dag_id={dag}")["backfills"]
        )

    wait_for(none_is_open, "the last backfill to close", every=1)
    dates = ["--from-date", "2024-03-27T12:00:00Z", "--to-date", last]
    airflow.command(
        "backfill", "create", "--dag-id", dag, *dates, "--reprocess-behavior", "completed"
    )
    return [run["dag_run_id"] for run in api.runs(dag, "backfill")]
