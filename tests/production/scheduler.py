"""Drive a running Airflow through its REST API."""

import json
import secrets
from contextlib import ExitStack, contextmanager
from urllib.parse import quote

import urllib3

from stack import servers
from stack.local_airflow import USER, LocalAirflow
from stack.service import free_port, wait_for
from tests.conftest import ROOT
from tests.production.conftest import installed

SECRET = secrets.token_hex(12)


class Scheduler:
    def __init__(self, url, password):
        self.url = url
        login = {"username": USER, "password": password}
        token = urllib3.request("POST", f"{url}/auth/token", json=login, timeout=60).json()
        self.headers = {"authorization": f"Bearer {token['access_token']}"}

    def request(self, method, path, body=None):
        return urllib3.request(method, self.url + path, json=body, headers=self.headers, timeout=60)

    def __call__(self, method, path, body=None):
        answer = self.request(method, f"/api/v2/{path}", body)
        assert answer.status < 300, answer.data
        return answer.json()

    def wait_for_dag(self, dag):
        wait_for(lambda: self.request("GET", f"/api/v2/dags/{dag}").status == 200, dag, every=1)

    def unpause(self, dag):
        self.wait_for_dag(dag)
        self("PATCH", f"dags/{dag}", {"is_paused": False})

    def trigger(self, dag, **conf):
        self.wait_for_dag(dag)
        return self("POST", f"dags/{dag}/dagRuns", {"logical_date": None, "conf": conf})[
            "dag_run_id"
        ]

    def runs(self, dag, kind=None):
        runs = self("GET", f"dags/{dag}/dagRuns?limit=100&order_by=id")["dag_runs"]
        return [run for run in runs if kind in (None, run["run_type"])]

    def first_run(self, dag, kind=None):
        return wait_for(lambda: self.runs(dag, kind), f"a run of {dag}", every=1)[0]["dag_run_id"]

    def tasks(self, dag, run):
        return self("GET", f"dags/{dag}/dagRuns/{quote(run)}/taskInstances")["task_instances"]

    def wait_for_task(self, dag, run, name, *states):
        def reached():
            return [
                t for t in self.tasks(dag, run) if t["task_id"] == name and t["state"] in states
            ]

        return wait_for(reached, f"{name} to be {states}", 600, every=0.5)[0]

    def finish(self, dag, run, expected="success"):
        def state():
            found = self("GET", f"dags/{dag}/dagRuns/{quote(run)}")["state"]
            return found in ("success", "failed") and found

        found = wait_for(state, f"{dag} {run}", 900, every=1)
        assert found == expected, {task["task_id"]: task["state"] for task in self.tasks(dag, run)}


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
            PYTHONPATH=str(ROOT),
            **environment,
        )
        running.enter_context(airflow)
        yield airflow, Scheduler(airflow.url, airflow.password)


def backfill(airflow, api, dag, last="2024-04-03T12:00:00Z"):
    """From the first day of the tests' week."""
    dates = ["--from-date", "2024-03-27T12:00:00Z", "--to-date", last]
    airflow.command(
        "backfill", "create", "--dag-id", dag, *dates, "--reprocess-behavior", "completed"
    )
    return [run["dag_run_id"] for run in api.runs(dag, "backfill")]
