"""A record of format 1 or 2 may refer to its source, which must then be read as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_IN_FORCE = ContextVar("format 2", default=False)


def in_force() -> bool:
    return _IN_FORCE.get()


@contextmanager
def reading_for(record_format: int) -> Iterator[None]:
    token = _IN_FORCE.set(record_format <= 2)
    try:
        yield
    finally:
        _IN_FORCE.reset(token)
