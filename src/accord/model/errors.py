"""Errors that name the cause, the place and the fix."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice


class AccordError(ValueError):
    """The root of accord's errors."""

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(f"{cause}\nHint: {hint}" if hint else cause)
        self.cause = cause
        self.hint = hint


class InputError(AccordError):
    """The data cannot be read as ratings."""


class OptionError(AccordError):
    """An option is unknown, out of range, or at odds with the data."""


class LimitError(InputError):
    """The input is past a documented limit."""


@dataclass(frozen=True)
class Question:
    """What a person must settle: the option that answers it, and the candidates."""

    option: str
    prompt: str
    choices: tuple[str, ...] = ()
    label: str = ""  # the label in doubt, if the question is about one


class AmbiguityError(InputError):
    """The data can be read in more than one way."""

    def __init__(self, cause: str, hint: str = "", question: Question | None = None) -> None:
        super().__init__(cause, hint)
        self.question = question


def shorten(text: str, width: int = 40) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def quote(text: str) -> str:
    return repr(shorten(text))


def listing(names: Iterable[str], most: int = 8) -> str:
    """The first few names, quoted, for a message."""
    shown = [quote(name) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
