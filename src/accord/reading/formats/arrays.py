"""Arrays, lists of rows, and a pair of raters' columns."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from accord.data.errors import InputError
from accord.data.matrices import Array
from accord.data.receipt import Receipt
from accord.reading.formats.table import Table


class RaterColumns(tuple[Any, ...]):
    """Each rater's labels, for the same items in the same order."""

    def check(self) -> None:
        """Refuse series that list their items differently, since labels are paired by position."""
        if all(type(column) is np.ndarray and column.ndim == 1 for column in self):
            return
        from narwhals.dependencies import get_pandas, is_pandas_series

        if any(isinstance(c, str) or not np.iterable(c) or getattr(c, "ndim", 1) > 1 for c in self):
            raise InputError("Each rater's labels must be a list, an array or a series.")
        indexes = [column.index for column in self if is_pandas_series(column)]
        labelled = [index for index in indexes if not isinstance(index, get_pandas().RangeIndex)]
        are_unequal = len(indexes) > 1 and not indexes[0].equals(indexes[1])
        if are_unequal and (len(labelled) > 1 or indexes[0].isin(indexes[1]).all()):
            raise InputError(
                "The two series have different indexes, so their items may not line up.",
                "join them in one frame, or pass their .to_numpy() to pair them by position.",
            )


def as_numbers(values: Any) -> Array | None:
    """The values as a NumPy array of numbers, if that is what they are."""
    if type(values) is not np.ndarray:
        if isinstance(values, np.ma.MaskedArray) or str(getattr(values, "dtype", "")) == "category":
            return None
        first_cell = next(iter(values), None)
        if isinstance(first_cell, (list, tuple, np.ndarray)):
            first_cell = next(iter(first_cell), None)
        if not isinstance(first_cell, (int, float, np.number, np.bool_)):
            return None
        try:
            values = np.asarray(values)
        except ValueError:  # rows of unequal length
            return None
    return values if values.dtype.kind in "biuf" and values.size else None


def table_of_array(data: Any, extra: Mapping[str, Any]) -> tuple[Table, bool]:
    """The table, and whether its rows differed in length, so that its columns are only slots."""
    from accord.reading.formats.frames import table_of_columns

    is_ragged = False
    if isinstance(data, RaterColumns):
        columns = list(data)
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        columns = list(data.T)
    else:
        rows = list(data) if np.iterable(data) else [data]
        are_rows = all(np.iterable(row) and not isinstance(row, str) for row in rows)
        if getattr(data, "ndim", 1) > 2 or not are_rows:
            raise InputError(
                "Ratings must be a table: a row for each item, and a column for each rater.",
                "pass a path, a data frame, a two-dimensional array or a list of rows.",
            )
        rows = [row if isinstance(row, (list, tuple)) else list(row) for row in rows]
        width = max(map(len, rows), default=0)
        is_ragged = any(len(row) < width for row in rows)
        columns = list(zip(*([*row, *[None] * (width - len(row))] for row in rows), strict=True))
    table = table_of_columns([*[""] * len(columns), *extra], [*columns, *extra.values()], Receipt())
    of_ratings = range(len(columns) if isinstance(data, RaterColumns) or is_ragged else 0)
    return replace(table, is_array=True, roles=dict.fromkeys(of_ratings, "ratings")), is_ragged
