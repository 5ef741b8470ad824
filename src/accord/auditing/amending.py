"""What a new record takes over from the one that it amends: options, scales and the log."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from itertools import starmap
from typing import Any

from accord.common.anonymizing import LISTS_OF_NAMES
from accord.data.errors import InputError, OptionError, listing
from accord.data.messages import option
from accord.data.study import Study
from accord.options.values import DEFAULTS, Options
from accord.records.record import Record
from accord.records.seals import content_hash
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
_MANY_CHANGES = 6  # labels taken away or added, so three cells that changed
_MOST_TRIED = 50  # raters who are compared in pairs, to find two that were swapped
_NEEDED_AGAIN = ("where", "cluster", "by", "item_weight", "reference", "drop_rater", "occasion")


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
        measured = tuple(part.variable for part in earlier.parts if part.ratings.scale.measured)
        return replace(study, plan=replace(study.plan, measured=measured)).measured_as_planned()
    ratings = study.only_ratings()
    ratings = ratings.as_measured() if record.scale.measured else ratings
    if record.scale.sets is None and not record.takes_any_number(record.content["categories"]):
        ratings = replace(ratings, scale=record.scale)
    weights = record.content["categories"].get("weights")
    receipt = replace(ratings.receipt, variable=replace(ratings.receipt.variable, weights=weights))
    return Study.of(replace(ratings, receipt=receipt))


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


def _unordered(stored: dict[str, Any]) -> object:
    """Return a key that is the same whatever the order of the rows and of the raters."""
    rows = [
        {**row, "id": "", "labels": sorted(row.get("labels", {}).values())}
        for row in stored["items"]
    ]
    raters = [
        sorted(row.get("labels", {}).get(rater, "") for row in stored["items"])
        for rater in stored["raters"] or ()
    ]
    return sorted(map(content_hash, rows)), sorted(raters)


def _differ_only_in_order(
    before: Iterable[dict[str, Any]], after: Iterable[dict[str, Any]]
) -> bool:
    return list(map(_unordered, before)) == list(map(_unordered, after))


def _has_raters_in_another_order(before: dict[str, Any], after: dict[str, Any]) -> bool:
    """Whether a rater's labels changed in many items, yet nearly match what another's were."""

    def labels_of(stored: dict[str, Any]) -> dict[str, set[tuple[str, str]]]:
        labels = defaultdict(set)
        for row in stored["items"]:
            for rater, label in row.get("labels", {}).items():
                labels[rater].add((row["id"], label))
        return labels

    old, new = labels_of(before), labels_of(after)
    changed = {rater: len(labels ^ old[rater]) for rater, labels in new.items() if rater in old}
    suspects = [rater for rater, count in changed.items() if count >= _MANY_CHANGES][:_MOST_TRIED]
    return any(
        2 * len(new[rater] ^ old[other]) < changed[rater]
        and len(new[rater] ^ old[other]) < changed[other]
        for rater in suspects
        for other in suspects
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


def corrections(record: Record, study: Study, reason: str) -> list[dict[str, Any]]:
    """Return the record's log, with an entry for this correction."""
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
    has_ids = record.parts[0]["ratings"]["explicit_ids"]
    if not cells:
        raise InputError("These are the record's own ratings, so there is nothing to amend.")
    if not has_ids and _differ_only_in_order(before.values(), after.values()):
        raise InputError(
            "This record has no names to match cells by, and the file differs from it "
            "only in order.",
            "keep the rows and the raters' columns in their original order.",
        )
    pairs = ((before[key], after[key]) for key in before.keys() & after.keys())
    if record.options.report.anonymize and any(starmap(_has_raters_in_another_order, pairs)):
        raise InputError(
            "This record has no names to match raters by, and the corrected ratings seem to have "
            "them in another order.",
            "keep the rows and the raters' columns in their original order.",
        )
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
