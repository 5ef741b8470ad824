"""Runs a command's work with progress and clear errors, then shows or saves its result."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from accord.model import progress
from accord.model.errors import AccordError
from accord.present.blocks import printable

if TYPE_CHECKING:
    from accord.api.results import Report, Result

_QUIET_SECONDS = 0.7


def say(message: str) -> None:
    print("\n".join(map(printable, message.splitlines())), file=sys.stderr)


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except AccordError as error:
        say(f"Error: {error}")
        raise typer.Exit(2) from None
    except MemoryError:
        say(
            "Error: This analysis needs more memory than is free.\nHint: ask for less with "
            "--coefficient."
        )
        raise typer.Exit(2) from None
    except KeyboardInterrupt:
        say("Stopped.")
        raise typer.Exit(130) from None


@contextmanager
def _progress_bar() -> Iterator[None]:
    """Appears only on a terminal, and only once the work has taken a while."""
    started, shown = time.monotonic(), dict[str, Any]()

    def listen(task: str, done: int, total: int | None) -> None:
        if not shown and time.monotonic() - started > _QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

            columns = (
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                TaskProgressColumn(),
            )
            shown["bar"] = stack.enter_context(
                Progress(*columns, console=Console(stderr=True), transient=True)
            )
            shown["task"] = shown["bar"].add_task("", total=None)
        if shown:
            shown["bar"].update(
                shown["task"], description=printable(task), completed=done, total=total or None
            )

    with ExitStack() as stack:
        if sys.stderr.isatty():
            stack.enter_context(progress.listening(listen))
        yield


def run(
    work: Callable[[], "Result | Report"],
    as_json: bool,
    outputs: Sequence[Path] | None = None,
    full: bool = False,
    record: Path | None = None,
) -> None:
    with refusing(), _progress_bar():
        from accord.api.saving import check_target
        from accord.present.describe import describe

        for path in outputs or ():
            check_target(path, ())
            if record is not None and path.resolve() == record.resolve():
                raise AccordError("--output and --record name the same file.")
        result = work()
        content = result.to_dict() if as_json else result.for_report()
        for path in outputs or ():
            result.save(path)
    if as_json:
        from accord.study.storage import readable_json

        print(readable_json(content))
    else:
        from rich.console import Console

        from accord.present import terminal

        terminal.render(describe(content), Console(), full)
    sys.stdout.flush()
    for path in [*(outputs or ()), *([record] if record and result.record else [])]:
        say(f"Wrote {path}")
    if not result.ok:
        raise typer.Exit(1)
