"""Arrays, lists of rows, and a pair of raters' columns. Numbers never pass through a frame."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from accord.model.errors import InputError
from accord.model.matrices import Array
from accord.model.options import Options
from accord.model.ratings import Ratings
from accord.model.receipt import Receipt
from accord.read import assemble, rules
from accord.read.assemble import Origin
from accord.read.cells import Cells, encode_numbers, joint_codes
from accord.read.counts import from_counts

if TYPE_CHECKING:
    from accord.read.table import Table

_LAYOUTS = (None, "wide", "counts")


class RaterColumns(tuple[Any, ...]):
    """Each rater's labels, for the same items in the same order."""


def _place(row: int, column: int) -> str:
    return f"row {row + 1}, column {column + 1}"


_ORIGINS = {layout: Origin(Receipt(layout or "wide"), _place) for layout in _LAYOUTS}


@lru_cache(maxsize=16)
def _rater_names(count: int) -> tuple[str, ...]:
    return tuple(f"r{place + 1}" for place in range(count))


def _is_plain(options: Options) -> bool:
    picks_columns = options.raters or options.drop_rater or options.item or options.label
    has_traits = options.cluster or options.by or options.item_weight or options.reference
    return options.layout in _LAYOUTS and not (picks_columns or has_traits or options.rater)


def _numbers(values: Any) -> Array | None:
    """The values as a NumPy array of numbers, if that is what they are."""
    if type(values) is not np.ndarray:
        if isinstance(values, np.ma.MaskedArray) or hasattr(values, "cat"):
            return None
        first = next(iter(values), None)
        first = next(iter(first), None) if isinstance(first, (list, tuple, np.ndarray)) else first
        if not isinstance(first, (int, float, np.number, np.bool_)):
            return None
        try:
            values = np.asarray(values)
        except ValueError:  # rows of unequal length
            return None
    return values if values.dtype.kind in "biuf" else None


def read_numbers(data: Any, options: Options) -> Ratings | None:
    """The fast way in; None for data or options that need a table."""
    if not _is_plain(options):
        return None
    if isinstance(data, RaterColumns):
        columns = [column for each in data if (column := _numbers(each)) is not None]
        alike = {(column.shape, column.dtype.kind == "b") for column in columns}
        if (
            len(columns) < len(data)
            or len(alike) > 1
            or columns[0].ndim != 1
            or not columns[0].size
        ):
            return None
        cells = joint_codes([encode_numbers(column) for column in columns])
        return assemble.from_grid(cells, _rater_names(len(data)), _ORIGINS["wide"], options)
    numbers = _numbers(data)
    if numbers is None or numbers.ndim != 2 or not numbers.size:
        return None
    numbers = numbers.T if options.transpose else numbers
    cells = Cells(*encode_numbers(numbers), plain_numbers=True)
    width, origin = numbers.shape[1], _ORIGINS[options.layout]
    if options.layout == "counts":
        names = [str(place + 1) for place in range(width)]
        if options.categories is not None and len(options.categories) >= width:
            names = list(options.categories[:width])
        return from_counts(cells, names, origin, options)
    if options.layout is None and not (options.transpose or options.tallies):
        _refuse_counts(numbers[: rules.SAMPLE_ROWS], cells.spellings)
    assemble.check_rater_limit(width)
    return assemble.from_grid(cells, _rater_names(width), origin, options)


def _refuse_counts(sample: Array, spellings: Sequence[str]) -> None:
    blanks = None
    if sample.dtype.kind == "f":
        blanks = np.isnan(sample)
        sample = np.where(blanks, 0, sample)
        if (sample % 1).any():
            return
    if not spellings[0].startswith("-") and rules.looks_like_counts(sample, blanks):
        raise rules.counts_or_ratings()


def table_of_array(data: Any, extra: Mapping[str, Any]) -> tuple["Table", bool]:
    """The table, and whether its rows differed in length, so that its columns are only slots."""
    from accord.read.frames import table_of_columns

    ragged = False
    if isinstance(data, RaterColumns):
        columns = list(data)
        _refuse_misaligned(columns)
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        columns = list(data.T)
    else:
        rows = list(data) if np.iterable(data) else [data]
        if getattr(data, "ndim", 1) > 2 or any(
            isinstance(r, str) or not np.iterable(r) for r in rows
        ):
            raise InputError(
                "Ratings must be a table: a row for each item, and a column for each rater.",
                "pass a path, a data frame, a two-dimensional array or a list of rows.",
            )
        rows = [row if isinstance(row, (list, tuple)) else list(row) for row in rows]
        width = max(map(len, rows), default=0)
        ragged = any(len(row) < width for row in rows)
        columns = list(zip(*([*row, *[None] * (width - len(row))] for row in rows), strict=True))
    headings = [*_rater_names(len(columns)), *extra]
    table = table_of_columns(headings, [*columns, *extra.values()], Receipt())
    return replace(table, headed=False, bare=True), ragged


def _refuse_misaligned(columns: list[Any]) -> None:
    for column in columns:
        if (
            isinstance(column, str)
            or not hasattr(column, "__len__")
            or getattr(column, "ndim", 1) != 1
        ):
            raise InputError("Each rater's labels must be a list, an array or a series.")


def check_alignment(columns: RaterColumns) -> None:
    """Labels are paired by position, which is wrong for series that list items differently."""
    indexes = [column.index for column in columns if hasattr(column, "iloc")]
    labelled = [index for index in indexes if type(index).__name__ != "RangeIndex"]
    if len(labelled) == 2 and not labelled[0].equals(labelled[1]):
        raise InputError(
            "The two series have different indexes, so their items may not line up.",
            "join them in one frame, or pass their .to_numpy() to pair them by position.",
        )
