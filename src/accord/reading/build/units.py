"""Measurements that were typed with their unit, as in 54° or 53.5 mm."""

import re
from collections import Counter
from collections.abc import Iterable

from accord.model.errors import InputError, listing

# One letter counts only after a space, since 2a and 3m may be codes.
_QUANTITY = re.compile(
    r"\s*(?P<number>[-+\u2212]?\d[\d.,]*)\s*(?P<unit>[%°]|°[cf]|(?<=\s)[mgsl]|[mckµ]m[²³23]?|"
    r"[kmµ]g|m[ls]|deg|sec|min|mmhg|bpm|hz|db|lbs?|pts|points)\s*",
    re.IGNORECASE,
)
_FEWEST = 8  # fewer different ones may be the labels of a scale, such as 25%, 50% and 75%
_TOO_LONG = 40  # characters; such a text is no number with a unit


def without_unit(text: str) -> str:
    found = _QUANTITY.fullmatch(text) if len(text) < _TOO_LONG else None
    return found["number"] if found else text


def common_unit(spellings: Iterable[str]) -> str | None:
    found = filter(None, map(_QUANTITY.fullmatch, spellings))
    units = Counter(each["unit"].lower() for each in found)
    if units.total() < _FEWEST:
        return None
    if len(units) > 1:
        raise InputError(
            f"The ratings are in different units ({listing(units)}).",
            "convert them to one unit.",
        )
    return str(next(iter(units)))
