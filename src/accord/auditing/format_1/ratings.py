"""The ratings of a record of format 1, read again from its sources as its receipt says."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from accord.auditing.format_1.files import Roles, reference_table, table_and_roles
from accord.auditing.format_1.headings import kind_of
from accord.auditing.format_2 import with_coordinates
from accord.data.errors import InputError
from accord.data.fields import Json
from accord.data.ratings import Ratings
from accord.data.reading import NOT_ASKED_FOR, ColumnRole, Reading, Role
from accord.data.scores import Scores, numbers_of
from accord.data.source import Source
from accord.options.request import Request, request_of
from accord.reading.assemble.ids import within
from accord.reading.assemble.scan import scan
from accord.reading.following import follow_reading
from accord.reading.formats.exports.answers import AS_LISTED
from accord.reading.formats.table import Table
from accord.records.record import Record

_FOOTER = "totals, means or footnotes below the table"
_ROLE_OF_WORD: dict[str, Role] = {
    **{role: role for role in ("item", "rater", "cluster", "group", "weight", "reference")},
    "label": "ratings",
    "category": "ratings",
    "category names": "item",
    "total, checked": "total",
}


def ratings_from_sources(record: Record, sources: Sequence[Source]) -> Ratings:
    results, scale = record.content["results"], record.scale
    # Format 1 took a question with no box ticked for a gap, and always honoured quotation marks.
    request = request_of(record.options.updated(unticked=AS_LISTED, quotes=True))
    table, roles = table_and_roles(sources, results["receipt"], request, scale)
    reading = _reading_of(table, roles, results, request)
    reference = None
    if request.design.reference is not None and reading.place("reference") is None:
        reference = reference_table(request.design.reference, request.reading.encoding, scale)
    with suppress(InputError):
        ratings = follow_reading(table, reading, reference).only_ratings()
        if isinstance(ratings.scale, Scores):
            return ratings.recoded(scale, np.searchsorted(numbers_of(scale), ratings.scale.numbers))
        if ratings.scale.categories == scale.categories:
            return ratings
    # Declared, its labels stay as they were, even those that are now joined or asked about.
    variable = replace(request.variable, categories=record.labels)
    declared = replace(reading, variables=(variable,))
    ratings = follow_reading(table, declared, reference).only_ratings()
    return ratings if any(scale.sets or ()) else replace(ratings, scale=scale)


def _reading_of(table: Table, roles: Roles, results: Json, request: Request) -> Reading:
    options, receipt = request.reading, results["receipt"]
    layout, words = receipt["layout"], [word for _, word in roles]
    has_items_across = options.transpose or words.count("item") > words.count("rater")
    is_transposed = layout == "wide" and has_items_across
    rows_name_raters = is_transposed or layout == "long"
    reading = Reading(
        kind=layout if layout in ("counts", "table") else "ratings",
        columns=_columns(table, roles, layout, is_transposed),
        variables=(request.variable,),
        files=table.files,
        named_items=True,
        items_within_groups=True,
        ids="exact" if table.receipt.question is None else "trimmed",
        raters=options.raters if rows_name_raters else None,
        dropped_raters=options.drop_rater if rows_name_raters else (),
        unnamed_raters=options.unnamed_raters,
        duplicates=options.duplicates,
    )
    if any(note["code"] == "names-joined" for note in results["notes"]):
        reading = replace(reading, ids="any spelling")
    if "consensus rows" in receipt["dropped"]:
        raters = scan(table, reading).names["rater"].names
        left_out = tuple(rater for rater in raters if kind_of(rater) == "consensus")
        reading = replace(reading, reference_raters=left_out)
    if layout == "long" and {"rater", "cluster"} <= set(words):
        reading = replace(reading, ids_within_clusters=_ids_restart_in_clusters(table, reading))
    footer_rows = _footer_rows(table, reading, receipt["dropped"].get(_FOOTER, 0))
    return replace(reading, footer_rows=footer_rows)


def _columns(
    table: Table, roles: Roles, layout: str, is_transposed: bool
) -> tuple[ColumnRole, ...]:
    role_of_word = dict(_ROLE_OF_WORD)
    if layout == "wide":
        role_of_word["item" if is_transposed else "rater"] = "ratings"
    columns = [ColumnRole("", "left out", reason=NOT_ASKED_FOR)] * len(table.headings)
    has_header = any(table.headings[:-1])  # the last column may name the files
    rater_count = 0
    for name, word in roles:
        free = (place for place, column in enumerate(columns) if column.reason)
        place = next(place for place in free if table.name(place) == name)
        role = role_of_word[word]
        if role == "ratings":
            rater_count += 1
        rater = name if has_header else f"r{rater_count}"
        columns[place] = ColumnRole(table.headings[place], role, rater)
    return with_coordinates(columns, table, layout, is_transposed)


def _ids_restart_in_clusters(table: Table, reading: Reading) -> bool:
    """Whether some rater meets one id in two clusters of one group."""
    scanned = scan(table, reading)
    assert scanned.item_hash is not None
    names = scanned.names
    groups = names["group"].codes if "group" in names else None
    meetings = within(scanned.item_hash, groups, names["rater"].codes)
    in_clusters = within(meetings, names["cluster"].codes)
    return pl.Series(in_clusters).n_unique() > pl.Series(meetings).n_unique()


def _footer_rows(table: Table, reading: Reading, filled_rows: int) -> int:
    """Return the footer's length with its blank rows, which the receipt does not count."""
    if not filled_rows:
        return 0
    places = [*reading.places("item"), *reading.places("rater"), *reading.places("ratings")]
    has_text = pl.any_horizontal(pl.all().cast(pl.String).fill_null("").str.strip_chars() != "")
    is_filled = pl.concat(batch.select(has_text) for batch in table.batches(places)).to_series()
    return len(is_filled) - int(is_filled.arg_true()[-filled_rows])
