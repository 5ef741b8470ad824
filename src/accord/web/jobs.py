"""Runs work off the event loop, and lets the page ask how far it is."""

from collections.abc import Callable
from typing import TypeVar

from starlette.concurrency import run_in_threadpool

from accord.model import progress
from accord.model.errors import AccordError

T = TypeVar("T")


class Jobs:
    """Holds a job's progress while it runs, and nothing afterwards."""

    def __init__(self) -> None:
        self._running: dict[str, tuple[str, int, int | None]] = {}

    async def run(self, job: str, work: Callable[[], T]) -> T:
        def listen(task: str, done: int, total: int | None) -> None:
            if job not in self._running:
                raise AccordError("Stopped.")
            self._running[job] = task, done, total

        def tracked() -> T:
            with progress.listening(listen):
                return work()

        self._running[job] = "Working", 0, None
        try:
            return await run_in_threadpool(tracked)
        finally:
            self.stop(job)

    def state(self, job: str) -> dict[str, object]:
        task, done, total = self._running.get(job, ("Working", 0, None))
        return {"task": task, "done": done, "total": total}

    def stop(self, job: str) -> None:
        self._running.pop(job, None)

    def stop_all(self) -> None:
        self._running.clear()
