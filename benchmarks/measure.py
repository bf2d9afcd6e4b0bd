"""Time a whole process, watch the memory of it and its children, and print figures."""

import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import TypeVar

import psutil

T = TypeVar("T")

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int
    log: str = ""


def measure(module: str, *arguments: object) -> Cost:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with TemporaryFile("w+") as log:
        cost, code = watch(lambda: subprocess.call(command, stdout=log, stderr=log))
        log.seek(0)
        if code:
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()}")
        return replace(cost, log=log.read())


def watch(work: Callable[[], T]) -> tuple[Cost, T]:
    """The memory is that of all the processes below this one."""
    start, peak = time.perf_counter(), 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        while wait([running], _POLL_SECONDS).not_done:
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process().children(recursive=True)
                peak = max(peak, sum(each.memory_info().rss for each in family))
    return Cost(time.perf_counter() - start, peak), running.result()


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
