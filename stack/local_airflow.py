"""Airflow's API server, scheduler and DAG processor, with cpcore's DAGs."""

import base64
import json
import os
import secrets
import subprocess
import sys
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Self

from joblib import cpu_count

from stack.service import HOST, Service, serves

USER = "admin"
_ROOT = Path(__file__).parent.parent
_BIN = Path(sys.executable).parent


class LocalAirflow:
    """`airflow standalone` would open its log ports on every interface."""

    def __init__(self, home: Path, jobs: Path, port: int, **environment: str) -> None:
        self.home = home.absolute()
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.url = f"http://{HOST}:{port}"
        self.services: list[Service] = []
        self._running = ExitStack()
        self.password = self._secret("password")
        (passwords := self.home / "passwords.json").write_text(json.dumps({USER: self.password}))
        settings = {
            "CORE__DAGS_FOLDER": _ROOT / "dags",
            "CPCORE__JOBS_FOLDER": jobs.absolute(),
            "CORE__LOAD_EXAMPLES": False,
            "CORE__DAGS_ARE_PAUSED_AT_CREATION": False,
            "CORE__PARALLELISM": cpu_count(),
            "CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            "CORE__SIMPLE_AUTH_MANAGER_USERS": f"{USER}:admin",
            "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": passwords,
            "CORE__FERNET_KEY": self._secret("fernet"),
            "API__HOST": HOST,
            "API__PORT": port,
            "API__BASE_URL": self.url,
            "API__SECRET_KEY": self._secret("api"),
            "API_AUTH__JWT_SECRET": self._secret("jwt", 64),
            # The defaults add up to 5 s and 1 s to each task.
            "WORKERS__MIN_HEARTBEAT_INTERVAL": 1,
            "SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": 0.25,
        }
        self.environment = {
            "AIRFLOW_HOME": str(self.home),
            **{f"AIRFLOW__{name}": str(value) for name, value in settings.items()},
            **environment,
        }

    def __enter__(self) -> Self:
        self.command("db", "migrate")
        with ExitStack() as running:
            self._running = running
            self.start("dag-processor")
            self.start("api-server", ready=f"{self.url}/api/v2/version")
            self.start("scheduler", "--skip-serve-logs")
            if tuple(map(int, version("apache-airflow-core").split(".")[:2])) < (3, 3):
                self.start("triggerer", "--skip-serve-logs")  # An approval waits there.
            self._running = running.pop_all()
        return self

    def __exit__(self, *_error: object) -> None:
        self._running.close()

    def start(self, *arguments: str, ready: str = "", home: Path | None = None) -> Service:
        """A part with a `home` of its own also has its own temporary folder."""
        folder = home or self.home
        folder.mkdir(exist_ok=True)
        own = {"AIRFLOW_HOME": str(home), "TMPDIR": str(home)} if home else {}
        path = {"PATH": f"{_BIN}{os.pathsep}{os.environ['PATH']}"}
        service = Service(
            [_BIN / "airflow", *arguments],
            folder / f"{arguments[0]}.log",
            serves(ready) if ready else lambda: True,
            self.environment | path | own,
            cwd=home or Path.cwd(),
        )
        self.services.append(self._running.enter_context(service))
        return service

    def check(self) -> None:
        """Raise with the log of any part that has stopped by itself."""
        for service in self.services:
            service.check()

    def command(self, *arguments: str) -> str:
        environment = os.environ | self.environment
        done = subprocess.run(
            [_BIN / "airflow", *arguments], env=environment, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(f"airflow {arguments[0]} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def _secret(self, name: str, size: int = 32) -> str:
        if not (path := self.home / f"{name}.secret").exists():
            path.write_bytes(base64.urlsafe_b64encode(secrets.token_bytes(size)))
        return path.read_text()
