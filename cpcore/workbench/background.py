"""Work on a thread of its own. What is asked for twice before it starts is done once."""

import logging
from collections.abc import Callable
from threading import Condition, Thread

from cpcore.spec.errors import CpcoreError

log = logging.getLogger(__name__)


class Background:
    def __init__(self) -> None:
        self.error = ""
        self._waiting: dict[Callable[[], None], None] = {}
        self._running: Callable[[], None] | None = None
        self._changed = Condition()
        Thread(target=self._work, daemon=True).start()

    def ask(self, *tasks: Callable[[], None]) -> None:
        with self._changed:
            self._waiting.update(dict.fromkeys(tasks))
            self.error = ""
            self._changed.notify_all()

    def has(self, task: Callable[[], None]) -> bool:
        return task == self._running or task in self._waiting

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting or self._running)

    def wait(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.is_busy)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._running = None
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._waiting)
                self._running = task = next(iter(self._waiting))
                del self._waiting[task]
            try:
                task()
            except (CpcoreError, OSError) as error:
                self.error = str(error)
            except Exception as error:  # The thread must outlive a fault, and the page tell of it.
                log.exception("A background task failed.")
                self.error = f"Something failed ({error!r}). The terminal has more."
