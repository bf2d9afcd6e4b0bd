"""Time a whole process, watch the memory of it and its children, and print figures."""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryFile

import psutil

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int
    log: str = ""


def measure(module: str, *arguments: object) -> Cost:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        with subprocess.Popen(command, stdout=log, stderr=log) as process:
            watched = psutil.Process(process.pid)
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    family = [watched, *watched.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
        seconds = time.perf_counter() - start
        log.seek(0)
        if process.returncode:
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()}")
        return Cost(seconds, peak, log.read())


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
