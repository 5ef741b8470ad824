"""A log of corrections under neutral names, for a record whose forerunner had the real ones."""

from collections.abc import Iterable, Sequence

from accord.common.anonymizing import WITHHELD
from accord.data.fields import Json
from accord.data.study import Study

_NAMED_FIELDS = ("cluster", "group", "subgroups")


def neutral_log(log: Sequence[Json], named: Study, neutral: Study) -> list[Json]:
    """The two studies hold the same ratings, before and after their names were replaced."""
    names = _neutral_names(named, neutral)
    return [
        entry
        | {
            "earlier_sources": [
                source | {"name": f"file {number}"}
                for number, source in enumerate(entry["earlier_sources"], 1)
            ],
            "earlier_results": _estimates_alone(entry["earlier_results"], names["variable"]),
            "changed_cells": [_neutral_cell(cell, names) for cell in entry["changed_cells"]],
        }
        for entry in log
    ]


def _names_by_kind(study: Study) -> dict[str, Iterable[str]]:
    items_of_parts = (part.ratings.items for part in study.parts)
    return {
        "item": (name for items in items_of_parts for name in items.ids(items.position)),
        "rater": study.raters,
        "variable": study.variables,
        "occasion": study.occasions,
    }


def _neutral_names(named: Study, neutral: Study) -> dict[str, dict[str, str]]:
    """Return each real name's replacement, for each kind of name."""
    neutral_names = _names_by_kind(neutral)
    by_kind = {}
    for kind, real_names in _names_by_kind(named).items():
        replacements: dict[str, str] = {}
        for name, replacement in zip(real_names, neutral_names[kind], strict=True):
            # An id that recurs in several groups names no one item.
            is_ambiguous = replacements.get(name, replacement) != replacement
            replacements[name] = WITHHELD if is_ambiguous else replacement
        by_kind[kind] = replacements
    return by_kind


def _neutral_cell(cell: Json, names: dict[str, dict[str, str]]) -> Json:
    """What is no longer in the study has no neutral name."""
    replaced = {kind: names[kind].get(cell[kind], WITHHELD) for kind in names if kind in cell}
    if cell.get("field") in _NAMED_FIELDS:
        replaced |= {side: WITHHELD for side in ("before", "after") if cell[side] is not None}
    return cell | replaced


def _estimates_alone(results: Json, variables: dict[str, str]) -> Json:
    """A coefficient's other fields may name a pair of raters or a variable."""
    kept: Json = {
        key: {
            name: {field: coefficient.get(field) for field in ("estimate", "se", "ci")}
            for name, coefficient in results[key].items()
        }
        for key in ("coefficients", "pooled")
        if key in results
    }
    if "variables" in results:
        kept["variables"] = {
            variables[name]: _estimates_alone(variable, variables)
            for name, variable in results["variables"].items()
            if name in variables
        }
    return kept
