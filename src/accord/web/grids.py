"""Checks what was typed into a grid, and names a fault by the row that the grid shows."""

import csv
import io
from collections.abc import Sequence

from accord.auditing.record_cells import Cells, CellTable
from accord.data.errors import InputError, listing, quote
from accord.data.scale import GROUPED_NUMBER, find, fold, number_of, tidy
from accord.data.source import Source
from accord.data.text import text_of
from accord.web.submission import FieldError, Grid

_MOST_DIGITS = 15


def _cell_id(grid: int, row: int | str, column: int | str) -> str:
    return f"grid{grid}-{row}-{column}"


def _row_in_words(number: int, name: str) -> str:
    return f"Row {number + 1}" + (f" ({quote(name)})" if name not in ("", str(number + 1)) else "")


def _is_count(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= _MOST_DIGITS


def _rows_of(grid: Grid) -> list[list[str]]:
    if not grid.columns or any(len(row) != len(grid.columns) + 1 for row in grid.rows):
        raise InputError("The form could not be read: its grid's rows differ in length.")
    return [list(map(tidy, row)) for row in grid.rows]


def _counts_in(grid: Grid, place: int, total: str, remedy: str) -> list[list[int]]:
    """Return each row's counts. With a `total`, every row that is not blank must add up to it."""
    counts = []
    for number, (name, *cells) in enumerate(_rows_of(grid)):
        row = _row_in_words(number, name)
        for column, cell in enumerate(cells):
            if cell and not _is_count(cell):
                raise FieldError(
                    _cell_id(place, number, column),
                    f"{row} has {quote(cell)} under {quote(grid.columns[column])}.",
                    "a count is a whole number, 0 or more.",
                )
        row_counts = [int(cell or 0) for cell in cells]
        counts.append(row_counts)
        if total and any(cells) and sum(row_counts) != int(total):
            raise FieldError(
                _cell_id(place, number, row_counts.index(max(row_counts))),
                f"{row} totals {sum(row_counts):,}, not {total}.",
                f"correct its counts. {remedy}",
            )
    return counts


def _refuse_repeats(names: Sequence[str], fields: Sequence[str], what: str) -> None:
    first: dict[str, int] = {}
    for number, name in enumerate(names):
        if (earlier := first.setdefault(fold(name), number)) != number:
            cause = f"{what} {earlier + 1} and {number + 1} are both named {quote(name)}."
            raise FieldError(fields[number], cause, "give each its own name.")


def typed_counts(grid: Grid, name: str, *, is_planned: bool) -> Source:
    """Return a table whose first column names the items. If planned, no row may be blank."""
    total = grid.total.strip()
    categories = list(map(tidy, grid.columns))
    if total and not (_is_count(total) and int(total) > 1):
        raise FieldError("grid-total", "“Ratings per item” must be a whole number, 2 or more.")
    headings = [_cell_id(0, "heading", column) for column in range(len(categories))]
    if "" in categories:
        raise FieldError(headings[categories.index("")], "Give each category of the grid a name.")
    _refuse_repeats(categories, headings, "Categories")
    remedy = (
        "If ratings really are missing, the worksheet gives no coefficient, but the calculator "
        "does."
        if is_planned
        else "If items really have different numbers of ratings, empty “Ratings per item”."
    )
    counts = _counts_in(grid, 0, total, remedy)
    blank = [number for number, row_counts in enumerate(counts) if not any(row_counts)]
    if len(blank) == len(counts) or (blank and is_planned):
        first = next(iter(blank), 0)
        raise FieldError(_cell_id(0, first, 0), f"Row {first + 1} has no counts yet.")
    items = [tidy(row[0]) or str(number) for number, row in enumerate(grid.rows, 1)]
    _refuse_repeats(items, [_cell_id(0, number, "name") for number in range(len(items))], "Rows")
    stream = io.StringIO()
    rows = (
        [item, *row_counts]
        for item, row_counts in zip(items, counts, strict=True)
        if any(row_counts)
    )
    csv.writer(stream, delimiter="\t").writerows([[item_heading(grid), *categories], *rows])
    return Source(name, stream.getvalue().encode())


def item_heading(grid: Grid) -> str:
    heading = "item"
    while find(heading, grid.columns) is not None:
        heading += " id"
    return heading


def corrected_cells(grid: Grid, place: int, table: CellTable, total: int | None) -> list[Cells]:
    """The cells of one of a record's tables, as they were corrected."""
    if grid.columns != table.columns or len(grid.rows) != len(table.items):
        raise InputError("The form could not be read: its grid is not this record's.")
    if table.holds_counts:
        counts = _counts_in(grid, place, str(total or ""), "The protocol fixes that number.")
        return [
            dict(zip(table.columns, map(str, row_counts), strict=True)) for row_counts in counts
        ]
    return [
        {
            rater: _label(cell, table, _cell_id(place, number, column), _row_in_words(number, name))
            for column, (rater, cell) in enumerate(zip(table.columns, cells, strict=True))
            if cell
        }
        for number, (name, *cells) in enumerate(_rows_of(grid))
    ]


def _label(cell: str, table: CellTable, field: str, row: str) -> str:
    if table.labels is None:
        if "," in cell and GROUPED_NUMBER.fullmatch(cell):
            cause = f"{row} has {quote(cell)}, whose comma could stand for thousands or decimals."
            raise FieldError(field, cause, "write it with no comma.")
        if (value := number_of(cell)) is None:
            raise FieldError(field, f"{row} has {quote(cell)}, which is not a number.")
        return text_of(value)
    if (place := find(cell, table.labels)) is None:
        raise FieldError(
            field,
            f"{row} has {quote(cell)}, which is not one of the record's categories.",
            f"use one of {listing(table.labels, 12)}, or leave it blank for not rated.",
        )
    return table.labels[place]
