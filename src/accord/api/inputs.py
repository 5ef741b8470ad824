"""From a call's arguments to options."""

import os
from typing import Any

from accord.model.errors import OptionError
from accord.model.options import DEFAULTS, TAKES, Options, flag
from accord.read.weights_file import with_weight_matrix

_PER_ITEM = ("cluster", "by", "item_weight", "reference")


def parse(keywords: dict[str, Any]) -> tuple[Options, dict[str, Any]]:
    """The options, and any values that were given for each item in place of a column's name."""
    if not keywords:
        return DEFAULTS, {}
    extra = {
        name: keywords[name]
        for name in _PER_ITEM
        if hasattr(keywords.get(name), "__len__")
        and not isinstance(keywords[name], (str, os.PathLike))
    }
    options = Options.of(**keywords | {name: name for name in extra})
    return with_weight_matrix(options), extra


def parse_for(command: str, keywords: dict[str, Any]) -> tuple[Options, dict[str, Any]]:
    options, extra = parse(keywords)
    if others := [flag(name) for name in options.changed() if name not in TAKES[command]]:
        raise OptionError(f"{command} does not take {', '.join(others)}.")
    return options, extra
