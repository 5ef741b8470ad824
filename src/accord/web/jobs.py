"""Runs work off the event loop, and lets the page ask how far it is."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TypeVar

from starlette.concurrency import run_in_threadpool

from accord.model import progress
from accord.model.errors import AccordError

T = TypeVar("T")


@dataclass
class _Job:
    task: str = "Working"
    done: int = 0
    total: int | None = None
    stopped: bool = False

    def hear(self, task: str, done: int, total: int | None) -> None:
        if self.stopped:
            raise AccordError("Stopped.")
        self.task, self.done, self.total = task, done, total


class Jobs:
    """Holds a job's progress while it runs, and nothing afterwards."""

    def __init__(self) -> None:
        self._running: dict[str, _Job] = {}

    async def run(self, name: str, work: Callable[[], T]) -> T:
        job = self._running[name] = _Job()

        def tracked() -> T:
            with progress.listening(job.hear):
                return work()

        try:
            return await run_in_threadpool(tracked)
        finally:
            self._running.pop(name, None)

    def state(self, name: str) -> dict[str, object]:
        return asdict(self._running.get(name, _Job()))

    def stop(self, name: str) -> None:
        self._running.get(name, _Job()).stopped = True

    def stop_all(self) -> None:
        for job in self._running.values():
            job.stopped = True
