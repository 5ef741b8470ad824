"""Words a question for the command line, and at a terminal takes its answer."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from accord.data.errors import AccordError, AmbiguityError, quote
from accord.data.messages import Voice
from accord.data.reading import ROW_NUMBER
from accord.data.templates import one_of
from accord.data.text import join_list
from accord.documents.blocks import printable
from accord.options import shell
from accord.options.declarations import SPECS
from accord.options.shell import arguments_for, flag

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
        for number, offer in enumerate(error.readings, 1):
            lines += offer.lines(number, shell.join(arguments_for(offer.options)))
    return "\n".join([*lines, f"Hint: {error.hint.worded(FLAGS)}"] if error.hint else lines)


def refusal(error: AccordError) -> dict[str, Any]:
    offers = error.readings if isinstance(error, AmbiguityError) else ()
    columns = error.columns if isinstance(error, AmbiguityError) else ()
    return {
        "kind": "refusal",
        "cause": error.cause.worded(FLAGS),
        "hint": error.hint.worded(FLAGS) or None,
        "readings": [
            {
                "says": offer.says,
                "sample": offer.sample or None,
                "arguments": arguments_for(offer.options),
            }
            for offer in offers
        ],
        "columns": list(columns),
    }


def asking(call: Callable[..., T], options: dict[str, Any]) -> tuple[T, str]:
    """Calls until no doubt is left. Also gives the options that were chosen, for next time."""
    answers: dict[str, Any] = {}
    while True:
        try:
            return call(**options | answers), shell.join(arguments_for(answers))
        except AmbiguityError as error:
            if not (error.readings or error.columns):
                raise
            say(worded(error))
            for name, value in _answer(error).items():
                earlier = (options | answers).get(name) or ()
                answers[name] = [*earlier, *value] if SPECS[name].kind == "repeated" else value


def _answer(error: AmbiguityError) -> Mapping[str, Any]:
    """Return the options that are chosen. There is no default: Enter is too easily pressed."""
    offered = {str(number): offer.options for number, offer in enumerate(error.readings, 1)}
    ways = [f"a number from 1 to {len(offered)}"] if offered else []
    ways += ["n for none of these, to choose the columns"] if error.columns else []
    while True:
        typed = _typed(f"Type {', '.join(ways)}, or q to stop: ")
        if typed in offered:
            return offered[typed]
        if typed == "n" and error.columns:
            return _chosen_columns(error.columns)


def _chosen_columns(columns: Sequence[str]) -> dict[str, Any]:
    say("\n".join(f"  {number}. {quote(name)}" for number, name in enumerate(columns, 1)))
    ratings: list[str] = []
    while not ratings:
        ratings = _columns("Which columns hold ratings? Type their numbers, as 2,3 or 2-5", columns)
    rater = _columns("Which names the rater? Press Enter if each of those is a rater", columns)[:1]
    otherwise = "each column of ratings is an item" if rater else "each row is an item"
    item = _columns(f"Which name the item? Press Enter if {otherwise}", columns)
    if not rater:
        return {"raters": ratings, "item": join_list(item) or ROW_NUMBER}
    if not item:
        return {"headings": [one_of("item", ratings)], "rater": rater[0]}
    return {"item": join_list(item), "rater": rater[0], "label": join_list(ratings)}


def _columns(question: str, columns: Sequence[str]) -> list[str]:
    while True:
        parts = _typed(f"{question}: ").replace(",", " ").split()
        spans = [re.fullmatch(r"([1-9]\d{0,5})(?:-(\d{1,6}))?", part) for part in parts]
        numbers = [
            number
            for span in spans
            if span
            for number in range(int(span[1]), int(span[2] or span[1]) + 1)
        ]
        if all(spans) and max(numbers, default=0) <= len(columns):
            return [columns[number - 1] for number in numbers]


def _typed(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    typed = sys.stdin.readline()
    if typed.strip().lower() == "q" or not typed:
        raise AccordError("No reading was chosen.")
    return typed.strip().lower()
