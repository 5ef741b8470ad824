"""Gives each command the options that it takes, from their one definition."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

from accord.model.options import DEFAULTS, READING, SPECS, TAKES, flag

Command = TypeVar("Command", bound=Callable[..., None])

_TYPES: dict[str, Any] = {
    "flag": bool,
    "switch": bool | None,
    "text": str | None,
    "list": str | None,
    "integer": int | None,
    "number": float | None,
    "repeated": list[str] | None,
}
_UNCERTAINTY = ("confidence_level", "interval", "bootstrap", "seed", "resample", "cluster")


def _parameter(name: str) -> inspect.Parameter:
    spec, default = SPECS[name], getattr(DEFAULTS, name)
    option = typer.Option(
        flag(name) + (f"/--no-{name}" if spec.kind == "switch" else ""),
        help=spec.help + (f" Default: {default}." if default else ""),
        metavar=spec.metavar or None,
        show_default=False,
        rich_help_panel="Reading"
        if name in READING
        else "Intervals"
        if name in _UNCERTAINTY
        else "Analysis",
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if spec.kind == "flag" else None,
        annotation=Annotated[_TYPES[spec.kind], option],
    )


def with_options(command: Command) -> Command:
    """Spells out the command's `**options`, for Typer to read."""
    signature = inspect.signature(command)
    own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
    parameters = [*own, *map(_parameter, TAKES[command.__name__])]
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command
