"""One background program: start it, wait until it answers, and stop it with its children."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar
from urllib.request import ProxyHandler, build_opener

import psutil

T = TypeVar("T")

HOST = "127.0.0.1"
_GRACE_SECONDS = 10


@dataclass
class Service:
    command: Sequence[object]
    log: Path
    is_ready: Callable[[], object] = lambda: True
    environment: dict[str, str] = field(default_factory=dict)
    user: str | None = None
    port: int = 0
    cwd: Path | None = None  # by default, the log's folder
    process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_error: object) -> None:
        self.stop()

    def start(self) -> Self:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                list(map(str, self.command)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.cwd or self.log.parent,
                env=os.environ | self.environment,
                user=self.user,
                start_new_session=True,
            )
        try:
            wait_for(self._answers, f"the program that writes {self.log}")
        except BaseException:
            self.stop()
            raise
        return self

    def check(self) -> None:
        if self.process and self.process.poll() is not None:
            raise RuntimeError(f"{self.command[0]} stopped:\n{self.log.read_text()[-3_000:]}")

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        if not self.process or self.process.poll() is not None:
            return
        family = [parent := psutil.Process(self.process.pid), *parent.children(recursive=True)]
        if how != signal.SIGKILL:
            self.process.send_signal(how)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(_GRACE_SECONDS)
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        self.process.wait()

    def _answers(self) -> object:
        self.check()
        with suppress(OSError):
            return self.is_ready()
        return False


def wait_for(condition: Callable[[], T], what: str, seconds: float = 180, every: float = 0.2) -> T:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds:.0f} s for {what}")
        time.sleep(every)
    return found


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def serves(url: str) -> Callable[[], bool]:
    def answers() -> bool:
        with build_opener(ProxyHandler({})).open(url, timeout=10):
            return True

    return answers


def listens(port: int) -> Callable[[], bool]:
    def accepts() -> bool:
        with socket.create_connection((HOST, port), timeout=10):
            return True

    return accepts
