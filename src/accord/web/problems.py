"""An error or a question, as the page shows it."""

import re

from accord.data.codebook import DEFINITION
from accord.data.errors import (
    AccordError,
    AmbiguityError,
    DoubtfulLabelError,
    Offer,
    UnknownOrderError,
)
from accord.data.fields import Json
from accord.documents.blocks import printable
from accord.options.declarations import SPECS
from accord.reading.guess.doubts import VariableDoubts
from accord.web.submission import FieldError, Value
from accord.web.wording import FIELD_NAMES

_ABOUT_LABELS = {
    "scale",
    "categories",
    "missing",
    "merge",
    "weights",
    "define",
    "unticked",
    "decimal",
}
_FIXED_BY_A_PROTOCOL = {"categories", "merge", "drop_rater", "multi_label", "define"}
_ROW = re.compile(r"row (\d+)")


def problem_of(error: AccordError, has_protocol: bool = False) -> Json:
    hint = printable(error.hint.worded(FIELD_NAMES))
    field = error.field if isinstance(error, FieldError) else next(iter(error.cause.options), "")
    problem: Json = {
        "cause": [printable(line) for line in error.cause.worded(FIELD_NAMES).split("\n")],
        "hint": hint[:1].upper() + hint[1:],
        "field": field,
        "mentions": error.cause.options + error.hint.options,
        "isAboutOrder": isinstance(error, UnknownOrderError),
    }
    if not isinstance(error, AmbiguityError):
        return problem
    offers = [
        offer
        for offer in error.readings
        if not has_protocol or _FIXED_BY_A_PROTOCOL.isdisjoint(offer.options)
    ]
    doubts = error.by_variable.values() if isinstance(error, VariableDoubts) else [error]
    cells = [
        cell_of(doubt.label, doubt.place)
        for doubt in doubts
        if isinstance(doubt, DoubtfulLabelError)
    ]
    offers_set_labels = all(offer.options.keys() <= _ABOUT_LABELS for offer in offers)
    return problem | {
        "question": printable(error.question) if offers else "",
        "answers": list(map(answer_of, offers)),
        "offersColumns": bool(error.columns),
        "cells": cells,
        "isAboutLabels": bool(cells or (offers and offers_set_labels)),
    }


def cell_of(label: str, place: str = "") -> Json:
    row = _ROW.search(place)
    return {"label": label, "row": int(row[1]) if row else 1}


def answer_of(offer: Offer) -> Json:
    """Return the offer for the page, where `sets` replaces fields and `adds` lengthens them."""
    values = {name: _as_field(name, value) for name, value in offer.options.items()}
    added = {name for name in values if SPECS[name].kind == "repeated" and name != "coefficient"}
    defined = (DEFINITION.fullmatch(rule) for rule in offer.options.get("define", ()))
    listed = [match[1] for match in defined if match and match[2] == "categories"]
    return {
        "says": printable(offer.says).removesuffix("."),
        "sample": printable(offer.sample),
        "sets": {name: value for name, value in values.items() if name not in added},
        "adds": {name: values[name] for name in added},
        # Categories that accord itself listed are in no order that the user vouches for.
        "unordered": listed + [""] * ("categories" in values),
    }


def _as_field(name: str, value: object) -> Value:
    if isinstance(value, bool):
        return value if SPECS[name].kind == "flag" else "yes" if value else "no"
    return list(map(str, value)) if isinstance(value, (list, tuple)) else str(value)
