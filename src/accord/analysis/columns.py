"""Tables as named columns, which become JSON rows or data frames."""

import math
from typing import Any

import numpy as np

from accord.model.matrices import Array

Columns = dict[str, Any]  # lists or arrays of one length
Row = dict[str, Any]


def plain(values: Any) -> list[Any]:
    """Python values for strict JSON: what is undefined is None."""
    listed = values.tolist() if isinstance(values, np.ndarray) else values
    return [None if isinstance(v, float) and not math.isfinite(v) else v for v in listed]


def rows_of(columns: Columns) -> list[Row]:
    return [
        dict(zip(columns, row, strict=True))
        for row in zip(*map(plain, columns.values()), strict=True)
    ]


def by_name(columns: Columns, key: str) -> dict[str, Row]:
    return {row.pop(key): row for row in rows_of(columns)}


def lowest(values: Array, count: int) -> Array:
    """The places of the lowest few, lowest first and ties in their order; NaN goes last."""
    values = np.nan_to_num(values, nan=np.inf)
    places = np.arange(len(values))
    if len(values) > count:
        cut = np.partition(values, count - 1)[count - 1]
        below = np.flatnonzero(values < cut)
        places = np.append(below, np.flatnonzero(values == cut)[: count - len(below)])
    return places[np.argsort(values[places], kind="stable")]
