"""Progress reports from long work, for a front end to show."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, int, int | None], None]

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


def report(task: str, done: int, total: int | None = None) -> None:
    if listener := _listener.get():
        listener(task, done, total)


def each(task: str, parts: Collection[T]) -> Iterator[T]:
    """The parts, reporting before each one, which is also where the work can be stopped."""
    for done, part in enumerate(parts):
        if len(parts) > 1:
            report(task, done, len(parts))
        yield part


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
