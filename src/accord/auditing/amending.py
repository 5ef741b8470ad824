"""What a new record takes over from the one that it amends: options, scales and the log."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from accord.auditing.unnamed_rows import refuse_other_order
from accord.common.anonymizing import LISTS_OF_NAMES
from accord.data.errors import InputError, OptionError, listing
from accord.data.messages import option
from accord.data.ratings import Ratings
from accord.data.study import Study
from accord.options.values import DEFAULTS, Options
from accord.records.record import Record
from accord.records.stored_ratings import changed_cells, store_ratings

_NAMES_OF_COLUMNS = (
    "item",
    "rater",
    "label",
    "count",
    "variable",
    "variables",
    "occasion",
    "sheet",
    "question",
    "raters",
    *LISTS_OF_NAMES,
)
_NEEDED_AGAIN = (
    "where",
    "cluster",
    "by",
    "item_weight",
    "reference",
    "drop_rater",
    "occasion",
    "pair",
    "ranked",
)


def options_for_amending(record: Record, given: Options) -> Options:
    """Return the record's options, with those that say how to read the corrected file."""
    record.require_intact()
    record.study()  # raises if the record holds no ratings
    options, changes = record.options, given.changed()
    for name in _NEEDED_AGAIN:
        if name in changes and not options[name]:
            raise OptionError(
                f"An amendment corrects ratings; {option(name)} would change the analysis."
            )
        if options.report.anonymize and options[name] and name not in changes:
            raise OptionError(
                f"The record is anonymized, so give {option(name)} again, with the real name."
            )
    if given.reading.ranking and not options.reading.ranking:
        raise OptionError(f"The record holds no rankings, so leave out {option('ranking', True)}.")
    if options.report.anonymize:
        changes = {name: DEFAULTS[name] for name in _NAMES_OF_COLUMNS} | changes
    if "parts" in record.content or record.takes_any_number(record.content["categories"]):
        return options.updated(**changes)
    return options.updated(**changes, categories=options.scale.categories or record.labels)


def on_recorded_scale(study: Study, record: Record) -> Study:
    """Declaring the categories in order to read the file must not change what the record says."""
    if "parts" in record.content:
        earlier = record.study()
        _refuse_other_scales(study, earlier)
        study = _with_recorded_kinds(study, earlier)
        measured = tuple(part.variable for part in earlier.parts if part.ratings.scale.measured)
        return replace(study, plan=replace(study.plan, measured=measured)).measured_as_planned()
    ratings = study.only_ratings()
    ratings = ratings.as_measured() if record.scale.measured else ratings
    if record.scale.sets is None and not record.takes_any_number(record.content["categories"]):
        ratings = replace(ratings, scale=record.scale)
    return Study.of(_as_declared_for(ratings, record.study().only_ratings()))


def _as_declared_for(ratings: Ratings, earlier: Ratings) -> Ratings:
    """Return the ratings with the kind of scale and the weights of the `earlier` ones."""
    declared = earlier.receipt.variable
    variable = replace(ratings.receipt.variable, scale=declared.scale, weights=declared.weights)
    return replace(ratings, receipt=replace(ratings.receipt, variable=variable))


def _with_recorded_kinds(study: Study, earlier: Study) -> Study:
    recorded = {part.variable: part.ratings for part in earlier.parts}
    parts = (
        part._replace(ratings=_as_declared_for(part.ratings, recorded[part.variable]))
        for part in study.parts
    )
    return replace(study, parts=tuple(parts))


def _scales(study: Study) -> dict[str, object]:
    """Return each variable's weights, and its categories if they were declared."""
    return {
        name: (
            ratings.receipt.variable.weights,
            ratings.scale.declared and ratings.scale.categories,
        )
        for name, _, ratings in study.parts
    }


def _refuse_other_scales(study: Study, earlier: Study) -> None:
    now, before = _scales(study), _scales(earlier)
    if differing := [name for name in now | before if now.get(name) != before.get(name)]:
        raise OptionError(
            f"An amendment corrects ratings, but these variables or their scales are not as "
            f"recorded: {listing(differing)}.",
            "keep the variables as they were. If the record is anonymized, give "
            f"{option('codebook')} again.",
        )


def _main_results(results: dict[str, Any]) -> dict[str, Any]:
    main: dict[str, Any] = {
        key: results[key]
        for key in ("data", "agreement", "coefficients", "pooled")
        if key in results
    }
    if "variables" in results:
        main["variables"] = {
            name: _main_results(variable) for name, variable in results["variables"].items()
        }
    return main


def corrections(
    record: Record, study: Study, reason: str, is_read_again: bool
) -> list[dict[str, Any]]:
    """Return the record's log, with an entry for this correction.

    Unless the study `is_read_again`, it is the record's own with some cells changed.
    """
    if not reason.strip():
        raise OptionError("The reason must say why the ratings were corrected.")
    content = record.content
    before = {(part["variable"], part["occasion"]): part["ratings"] for part in record.parts}
    after = {(part.variable, part.occasion): store_ratings(part.ratings) for part in study.parts}
    nothing: dict[str, Any] = {"items": []}
    cells = [
        {kind: name for kind, name in zip(("variable", "occasion"), key, strict=True) if name}
        | cell
        for key in before | after
        for cell in changed_cells(before.get(key, nothing), after.get(key, nothing))
    ]
    has_ids = all(stored["explicit_ids"] for stored in (*before.values(), *after.values()))
    if not cells:
        raise InputError("These are the record's own ratings, so there is nothing to amend.")
    if is_read_again and not has_ids:
        refuse_other_order(before, after, are_raters_named=not record.options.report.anonymize)
    entry = {
        "at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "reason": reason.strip(),
        "earlier_record": record.fingerprint,
        "earlier_sources": content["sources"],
        "earlier_results": _main_results(content["results"]),
        "matched_by": "item id" if has_ids else "row order",
        "changed_cells": cells,
    }
    return [*content["corrections"], entry]
