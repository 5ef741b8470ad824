"""Records of format 1 hold no reading. One is made from what their receipt says."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from accord.agreement.analysis import Analysis
from accord.agreement.breakdown import Breakdown
from accord.agreement.details import Details
from accord.agreement.raters import reference_rows
from accord.agreement.summary import summary_of
from accord.auditing.format_2 import with_coordinates
from accord.data.coefficients import ICC_FORMS
from accord.data.errors import InputError
from accord.data.fields import Json, to_json
from accord.data.ratings import Ratings
from accord.data.reading import FILE_NAME, NOT_ASKED_FOR, ColumnRole, FileReading, Reading, Role
from accord.data.scale import tidy
from accord.data.scores import Scores, numbers_of
from accord.data.source import Source
from accord.options.request import Request, request_of
from accord.options.values import DEFAULTS
from accord.reading.assemble.scan import scan
from accord.reading.formats.exports.answers import AS_LISTED
from accord.reading.formats.files import open_file
from accord.reading.formats.sheet import Sheet, is_filled
from accord.reading.formats.stacked import stacked
from accord.reading.formats.table import Table
from accord.reading.guess.confirm import with_id_rules, with_reference_raters
from accord.reading.guess.files import matched_files, matched_reference
from accord.reading.guess.header import find_header
from accord.reading.load import follow_reading
from accord.reading.opening import open_files
from accord.records.record import Record
from accord.stats.accuracy import Leaders

_FOOTER = "totals, means or footnotes below the table"
_ROLES: dict[str, Role] = {
    **{role: role for role in ("item", "rater", "cluster", "group", "weight", "reference")},
    "label": "ratings",
    "category": "ratings",
    "category names": "item",
    "total, checked": "total",
}


def recomputed(variable: Breakdown, stored: Json) -> Json:
    """Such a record has a whole result for every group, and `by_category` is by whole set."""
    results = summary_of(variable, whole=True, most_whole_groups=math.inf).to_dict()
    parts = [(variable.analysis, results, stored)]
    for name, group in variable.groups.items():
        if group is not None and name in stored.get("groups", ()):
            parts.append((group.analysis, results["groups"][name], stored["groups"][name]))
    for analysis, fresh, old in parts:
        if (ratings := analysis.ratings).scale.sets:
            whole_sets = replace(ratings, scale=replace(ratings.scale, sets=None))
            details = Details(Analysis(whole_sets, DEFAULTS.updated(single_ratings="margins")))
            fresh["by_category"] = to_json(details.by_category)
        _with_iccs_of_complete_items(analysis, fresh, old)
        _without_ties(analysis, fresh)
    return results


def _without_ties(analysis: Analysis, found: Json) -> None:
    """The majority's accuracy in such a record leaves out the items on which it was tied."""
    ratings, items = analysis.merged, analysis.merged.items
    if items.reference is None:
        return
    is_tied = ratings.profiles.spread(Leaders.of(ratings.profiles.counts).size > 1)[items.row]
    codes = items.reference.codes.copy()
    codes[items.position[is_tied]] = -1
    untied = replace(ratings, items=replace(items, reference=items.reference._replace(codes=codes)))
    *_, (key, row) = reference_rows(untied, DEFAULTS.estimation.confidence_level).items()
    found["reference"][key] = row.to_dict() | {"ties_left_out": found["reference"][key]["ties"]}


def _with_iccs_of_complete_items(analysis: Analysis, found: Json, stored: Json) -> None:
    """Where gaps left such a record with no ICC, there is no figure to check."""
    complete = Analysis(analysis.source, analysis.options.updated(complete_items=True))
    for form in ICC_FORMS.keys() & stored.get("coefficients", {}).keys():
        old = stored["coefficients"][form]
        found["coefficients"][form] = (
            old if old["estimate"] is None else complete.estimate(form).to_dict()
        )


def ratings_from_sources(record: Record, sources: Sequence[Source]) -> Ratings:
    receipt, scale = record.content["results"]["receipt"], record.scale
    # Format 1 took a question with no box ticked for a gap, and always honoured quotation marks.
    request = request_of(record.options.updated(unticked=AS_LISTED, quotes=True))
    tops = [_top(source, receipt, request, len(sources) == 1) for source in sources]
    tables = open_files(sources, request, tops)
    files = matched_files(tables, sources, request) if len(tables) > 1 else ()
    table = stacked(tables, files, [FILE_NAME]) if files else tables[0]
    plan = replace(_plan(table, receipt, request), files=files)
    reference = None
    if request.design.reference is not None and plan.place("reference") is None:
        reference = open_files([Source.at(Path(request.design.reference))], Request())[0]
        reference = replace(reference, file=matched_reference(reference, request, ()))
    with suppress(InputError):
        ratings = follow_reading(table, plan, reference).only_ratings()
        if isinstance(ratings.scale, Scores):
            return ratings.recoded(scale, np.searchsorted(numbers_of(scale), ratings.scale.numbers))
        if ratings.scale.categories == scale.categories:
            return ratings
    # Declared, its labels stay as they were, even those that are now joined or asked about.
    members = tuple(sorted({member for each in scale.sets or () for member in each}))
    variable = replace(request.variable, categories=members or tuple(scale.categories))
    ratings = follow_reading(table, replace(plan, variables=(variable,)), reference).only_ratings()
    return ratings if members else replace(ratings, scale=scale)


def _top(source: Source, receipt: dict[str, Any], request: Request, is_alone: bool) -> FileReading:
    sheet = open_file(source, request.reading, FileReading())
    if not isinstance(sheet, Sheet):
        return FileReading()
    if not is_alone or receipt["question"]:  # the receipt speaks of the first plain table only
        header, start = find_header(sheet, request.reading)
        return replace(sheet.file, header_row=header, first_row=start)
    names = {c["name"] for c in receipt["columns"] if not re.fullmatch(r"column \d+", c["name"])}
    filled = [number for number, row in enumerate(sheet.rows) if is_filled(row)]
    above = filled[: receipt["dropped"].get("title rows", 0) + bool(names)]
    if not names:
        return replace(sheet.file, first_row=filled[len(above)])
    best = max(reversed(above), key=lambda n: len(names & set(map(tidy, sheet.rows[n]))))
    return replace(sheet.file, header_row=best, first_row=above[-1] + 1)


def _plan(table: Table, receipt: dict[str, Any], request: Request) -> Reading:
    options, layout = request.reading, receipt["layout"]
    listed = [(column["name"], column["role"]) for column in receipt["columns"]]
    roles = [role for _, role in listed]
    transposed = layout == "wide" and (
        options.transpose or roles.count("item") > roles.count("rater")
    )
    words = dict(_ROLES)
    if layout == "wide":
        words["item" if transposed else "rater"] = "ratings"
    columns = [ColumnRole("", "left out", reason=NOT_ASKED_FOR)] * len(table.headings)
    raters = 0
    for name, word in listed:
        free = (n for n, column in enumerate(columns) if column.reason)
        place = next(n for n in free if table.name(n) == name)
        if words[word] == "ratings":
            raters += 1
        rater = name if any(table.headings[:-1]) else f"r{raters}"
        columns[place] = ColumnRole(table.headings[place], words[word], rater)
    by_rows = transposed or layout == "long"
    plan = Reading(
        layout if layout in ("counts", "table") else "ratings",
        tuple(with_coordinates(columns, table, {"layout": layout, "transposed": transposed})),
        (request.variable,),
        named_items=True,
        items_within_groups=True,
        ids="exact" if table.receipt.question is None else "trimmed",
        raters=options.raters if by_rows else None,
        dropped_raters=options.drop_rater if by_rows else (),
        unnamed_raters=options.unnamed_raters,
        duplicates=options.duplicates,
    )
    if "consensus rows" in receipt["dropped"]:
        plan = with_reference_raters(plan, scan(table, plan).names["rater"].names)
    if layout == "long" and plan.place("cluster") is not None:
        plan = with_id_rules(plan, scan(table, plan))
    return replace(plan, footer_rows=_footer_rows(table, plan, receipt["dropped"].get(_FOOTER, 0)))


def _footer_rows(table: Table, plan: Reading, filled_rows: int) -> int:
    if not filled_rows:
        return 0
    read = [
        n for n, column in enumerate(plan.columns) if column.role in ("item", "rater", "ratings")
    ]
    is_used = pl.any_horizontal(pl.all().cast(pl.String).fill_null("").str.strip_chars() != "")
    used = np.concatenate([b.select(is_used).to_series().to_numpy() for b in table.batches(read)])
    return len(used) - int(np.flatnonzero(used)[-filled_rows])
