"""Progress bars on standard error. In a log, each finished stage is one line."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import pyarrow as pa
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from cpcore.pipeline.graph import Stage


@contextmanager
def stage_listener() -> Iterator[Callable[[Stage, float | None], None]]:
    with _bars() as bars:
        running: dict[Stage, TaskID] = {}

        def listen(stage: Stage, done: float | None) -> None:
            if stage not in running:
                running[stage] = bars.add_task(stage.title, total=1)
            if done is not None and done < 1:
                bars.update(running[stage], completed=done)
                return
            task = next(task for task in bars.tasks if task.id == running[stage])
            outcome = "reused" if done is None else f"{task.elapsed:.1f} s"
            bars.remove_task(task.id)
            bars.console.print(f"{stage.title:<28}{outcome:>8}", style="dim", highlight=False)

        yield listen


def track_rows(batches: Iterable[pa.Table], total: int, title: str) -> Iterator[pa.Table]:
    with counter(title, total) as advance:
        for batch in batches:
            yield batch
            advance(len(batch))


@contextmanager
def counter(title: str, total: int | None) -> Iterator[Callable[..., None]]:
    """Gives a function that advances the bar, by one unless it is told otherwise."""
    with _bars() as bars:
        yield partial(bars.advance, bars.add_task(title, total=total))


def _bars() -> Progress:
    console = Console(stderr=True)
    columns = (TextColumn("{task.description:<27}"), BarColumn(), TimeElapsedColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
