"""The tables of a `Result`, as data frames. Polars is loaded when the first is asked for."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from accord.agreement import items
from accord.agreement.analysis import Analysis
from accord.agreement.details import Details
from accord.agreement.estimates import rater_obstacle
from accord.agreement.fields import VariablesSummary
from accord.common.columns import Columns
from accord.common.notes import disclosures
from accord.data.errors import AccordError
from accord.data.messages import option
from accord.data.reading import Role

if TYPE_CHECKING:
    import polars as pl


def _frame(analysis: Analysis, columns: Columns, roles: Mapping[str, Role]) -> "pl.DataFrame":
    """`roles` says which columns hold the caller's own ids or labels, which keep their types."""
    from accord.common.frames import frame_of, in_callers_types

    if analysis.ratings.receipt.layout == "wide":  # its raters are headings, which are text
        roles = {name: role for name, role in roles.items() if role != "rater"}
    return in_callers_types(frame_of(columns), analysis.ratings, roles)


def _refuse(reason: str | None) -> None:
    if reason:
        raise AccordError(reason)


def coefficients(details: Details) -> "pl.DataFrame":
    from accord.common.frames import coefficient_frame

    lead = details.analysis.lead
    lead_first = {lead.name: lead} | details.analysis.coefficients
    return coefficient_frame(lead_first.values(), lead.name)


def pairs(details: Details) -> "pl.DataFrame":
    analysis = details.analysis
    if analysis.has_no_labels:
        _refuse(details.score_raters.why_no_pairs)
        columns = details.score_raters.pair_columns()
    else:
        _refuse(rater_obstacle(analysis.sample, by_pair=True))
        columns = details.pair_columns()
    return _frame(analysis, columns, {"raters": "rater"})


def pair_table(analysis: Analysis, first: str, second: str) -> "pl.DataFrame":
    import polars as pl

    _refuse(rater_obstacle(analysis.sample, by_pair=True))
    names = analysis.ratings.raters or ()
    every_pair = analysis.sample.unweighted.pairs
    if first not in names or second not in names or first == second:
        raise AccordError("Name two different raters who were analysed.")
    down, across = names.index(first), names.index(second)
    is_chosen = (every_pair.first == min(down, across)) & (every_pair.second == max(down, across))
    table = every_pair.only(np.flatnonzero(is_chosen)).tables().sum(0).astype(np.int64)
    labels = analysis.ratings.scale.categories
    corner = f"{first} \\ {second}"
    counts = dict(zip(labels, table.T if down < across else table, strict=True))
    return _frame(analysis, {corner: labels}, {corner: "ratings"}).hstack(pl.DataFrame(counts))


def every_item(details: Details) -> "pl.DataFrame":
    columns = details.item_columns()
    are_labels = not details.analysis.has_no_labels
    of_raters = (name for name in columns if name.startswith("rater: ") and are_labels)
    roles: dict[str, Role] = dict.fromkeys(of_raters, "ratings")
    roles |= {"item": "item", "majority": "ratings", "reference": "reference"}
    roles |= {"cluster": "cluster", "group": "group"}
    return _frame(details.analysis, columns, roles)


def items_to_save(details: Details) -> "pl.DataFrame":
    """Returns the items for a CSV. That has no notes, so each row says what changed the data."""
    columns = details.item_columns()
    disclosed = disclosures(details.options, [details.analysis.source])
    if changes := " ".join(note.message for note in disclosed):
        columns["disclosures"] = [changes] * len(columns["item"])
    return _frame(details.analysis, columns, {})


def categories(details: Details) -> "pl.DataFrame":
    columns = items.category_columns(details.analysis.sample_of_labels, details.options.estimation)
    return _frame(details.analysis, columns, {"category": "ratings"})


def confusions(analysis: Analysis) -> "pl.DataFrame":
    columns = items.confusion_columns(analysis.sample_of_labels)
    return _frame(analysis, columns, {"categories": "ratings", "examples": "item"})


def patterns(analysis: Analysis) -> "pl.DataFrame":
    return _frame(analysis, items.recurring_patterns(analysis.sample_of_labels), {})


def raters(details: Details) -> "pl.DataFrame":
    analysis = details.analysis
    if analysis.has_no_labels:
        _refuse(details.score_raters.why_no_offsets)
    else:
        _refuse(rater_obstacle(analysis.sample, by_pair=False))
    columns = details.rater_columns(on_labels=not analysis.has_no_labels)
    return _frame(analysis, columns, {"rater": "rater", "leans_to": "ratings"})


def reference(details: Details) -> "pl.DataFrame":
    import polars as pl

    if (by_rater := details.against_reference()) is None:
        raise AccordError("No reference was given.", f"pass {option('reference')}.")
    rows = [{"rater": name, **row.to_dict()} for name, row in by_rater.items()]
    return pl.DataFrame(rows, infer_schema_length=None)


def variables(summary: VariablesSummary) -> "pl.DataFrame":
    """Returns the report's table, with a line for every variable."""
    import polars as pl

    from accord.agreement.report.variables import variable_lines
    from accord.documents.spreadsheet import table_frame

    tables = (lines.table(len(lines.parts)) for lines in variable_lines(summary))
    return pl.concat(map(table_frame, tables), how="diagonal_relaxed")
