"""Drive a running Airflow through its REST API."""

from typing import Any
from urllib.parse import quote

import urllib3

from stack.local_airflow import USER
from stack.service import wait_for

_TIMEOUT_SECONDS = 60


class RestApi:
    def __init__(self, url: str, password: str, user: str = USER) -> None:
        self.url = url
        self._headers: dict[str, str] = {}
        token = self.request("POST", "/auth/token", {"username": user, "password": password}).json()
        self._headers["authorization"] = f"Bearer {token['access_token']}"

    def request(
        self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None
    ) -> urllib3.BaseHTTPResponse:
        headers = self._headers | (headers or {})
        return urllib3.request(
            method, self.url + path, json=body, headers=headers, timeout=_TIMEOUT_SECONDS
        )

    def __call__(self, method: str, path: str, body: object = None) -> Any:
        answer = self.request(method, f"/api/v2/{path}", body)
        if answer.status >= 300:
            raise RuntimeError(f"{method} {path} gave {answer.status}: {answer.data.decode()}")
        return answer.json()

    def wait_for_dag(self, dag: str) -> None:
        wait_for(lambda: self.request("GET", f"/api/v2/dags/{dag}").status == 200, dag, every=1)

    def trigger(self, dag: str, **conf: object) -> str:
        self.wait_for_dag(dag)
        run = self("POST", f"dags/{dag}/dagRuns", {"logical_date": None, "conf": conf})
        return str(run["dag_run_id"])

    def tasks(self, dag: str, run: str) -> Any:
        return self("GET", f"dags/{dag}/dagRuns/{quote(run)}/taskInstances")["task_instances"]

    def finish(self, dag: str, run: str, expected: str = "success") -> None:
        def state() -> str:
            found = self("GET", f"dags/{dag}/dagRuns/{quote(run)}")["state"]
            return str(found) if found in {"success", "failed"} else ""

        if (found := wait_for(state, f"{dag} {run}", 1_800, every=1)) != expected:
            states = {task["task_id"]: task["state"] for task in self.tasks(dag, run)}
            raise RuntimeError(f"{dag} {run} ended as {found}: {states}")
