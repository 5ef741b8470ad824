"""Words a question for the command line, and at a terminal takes its answer."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

from accord.model import shell
from accord.model.errors import AccordError, AmbiguityError
from accord.model.messages import Voice
from accord.model.option_stages import SPECS
from accord.model.shell import arguments_for, flag
from accord.present.blocks import printable

T = TypeVar("T")


def _as_flag(name: str, value: str | float | None) -> str:
    if value is None or isinstance(value, bool):
        return flag(f"no_{name}" if value is False else name)
    return shell.join([flag(name), str(value)])


FLAGS = Voice(option=_as_flag, command=lambda name: f"`accord {name}`")


def say(message: str) -> None:
    print("\n".join(map(printable, message.splitlines())), file=sys.stderr)


def worded(error: AccordError) -> str:
    lines = [error.cause.worded(FLAGS)]
    if isinstance(error, AmbiguityError) and error.readings:
        lines.append(error.question)
        for number, reading in enumerate(error.readings, 1):
            lines += [
                f"  {number}. {reading.says}",
                f"     {shell.join(arguments_for(reading.options))}",
            ]
    return "\n".join([*lines, f"Hint: {error.hint.worded(FLAGS)}"] if error.hint else lines)


def refusal(error: AccordError) -> dict[str, Any]:
    readings = error.readings if isinstance(error, AmbiguityError) else ()
    return {
        "kind": "refusal",
        "cause": error.cause.worded(FLAGS),
        "hint": error.hint.worded(FLAGS) or None,
        "readings": [{"says": r.says, "arguments": arguments_for(r.options)} for r in readings],
    }


def asking(call: Callable[..., T], options: dict[str, Any]) -> tuple[T, str]:
    """Calls until no doubt is left. Also gives the options that were chosen, for next time."""
    answers: dict[str, Any] = {}
    while True:
        try:
            return call(**options | answers), shell.join(arguments_for(answers))
        except AmbiguityError as error:
            if not error.readings:
                raise
            say(worded(error))
            for name, value in error.readings[_number(len(error.readings)) - 1].options.items():
                earlier = (options | answers).get(name) or ()
                answers[name] = [*earlier, *value] if SPECS[name].kind == "repeated" else value


def _number(most: int) -> int:
    """No reading is the default, since Enter is too easily pressed."""
    while True:
        print(
            f"Type a number from 1 to {most}, or q to stop: ", end="", file=sys.stderr, flush=True
        )
        typed = sys.stdin.readline()
        if typed.strip().lower() == "q" or not typed:
            raise AccordError("No reading was chosen.")
        if typed.strip() in map(str, range(1, most + 1)):
            return int(typed)
