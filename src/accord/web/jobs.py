"""Runs work off the event loop, tells the page how far it is, and stops it when nobody waits."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from accord.data import progress

T = TypeVar("T")


class StoppedError(Exception):
    """Nobody waits for the job. No AccordError, since a study of several variables outlives one."""


@dataclass
class _Job:
    task: str = "Working"
    done: int = 0
    total: int | None = None
    stopped: bool = False

    def hear(self, task: str, done: int, total: int | None) -> None:
        if self.stopped:
            raise StoppedError
        self.task, self.done, self.total = task, done, total


class Jobs:
    """Holds a job's progress while it runs, and nothing afterwards."""

    def __init__(self) -> None:
        self._running: dict[str, _Job] = {}

    async def run(self, name: str, work: Callable[[], T], request: Request) -> T:
        """Return the work's result, from another thread. The request's body must have been read."""
        job = self._running[name] = _Job()

        def tracked() -> T:
            with progress.listening(job.hear):
                return work()

        async def stop_when_the_page_hangs_up() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            job.stopped = True

        watch = asyncio.create_task(stop_when_the_page_hangs_up())
        try:
            return await run_in_threadpool(tracked)
        finally:
            watch.cancel()
            self._running.pop(name, None)

    def state(self, name: str) -> dict[str, object] | None:
        if (job := self._running.get(name)) is None:
            return None
        return {"task": job.task, "done": job.done, "total": job.total}

    def stop_all(self) -> None:
        for job in self._running.values():
            job.stopped = True
