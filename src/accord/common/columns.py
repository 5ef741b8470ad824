"""Tables as named columns, which become typed rows or data frames."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from accord.data.matrices import Array, chunks, tally
from accord.stats.sample import Sample

Columns = dict[str, Any]  # lists or arrays of one length
Row = TypeVar("Row")

_AT_ONCE = 2**20  # values, since finding the lowest makes several copies


def plain(values: Any) -> list[Any]:
    """Python values, in which what is undefined is None."""
    listed = values.tolist() if isinstance(values, np.ndarray) else values
    return [
        None if isinstance(value, float) and not math.isfinite(value) else value for value in listed
    ]


def rows_of(kind: Callable[..., Row], columns: Columns) -> list[Row]:
    rows = zip(*map(plain, columns.values()), strict=True)
    return [kind(**dict(zip(columns, row, strict=True))) for row in rows]


def by_name(kind: Callable[..., Row], columns: Columns, key: str) -> dict[str, Row]:
    others = {name: values for name, values in columns.items() if name != key}
    return dict(zip(columns[key], rows_of(kind, others), strict=True))


def lowest(values: Array, count: int) -> Array:
    """The places of the lowest few, lowest first and ties in their order; NaN goes last."""
    if len(values) > _AT_ONCE > 2 * count:
        parts = chunks(len(values), cells=_AT_ONCE)
        candidates = np.sort(
            np.concatenate([part.start + lowest(values[part], count) for part in parts])
        )
        return np.asarray(candidates[lowest(values[candidates], count)])
    values = np.nan_to_num(values, nan=np.inf)
    places = np.arange(len(values))
    if len(values) > count:
        cut = np.partition(values, count - 1)[count - 1]
        below = np.flatnonzero(values < cut)
        places = np.append(below, np.flatnonzero(values == cut)[: count - len(below)])
    return places[np.argsort(values[places], kind="stable")]


def first_items(sample: Sample, rank: Array, count: int) -> Array:
    """The positions of the items whose rows rank lowest; rows ranked at infinity never come."""
    ratings, items = sample.ratings, sample.ratings.items
    best = lowest(rank, count)
    items_in_row = ratings.frequency if items.count is None else tally(items.row, None, len(rank))
    best = best[np.isfinite(rank[best])]
    if not len(best):
        return best
    last_needed = min(int(np.searchsorted(np.cumsum(items_in_row[best]), count)), len(best) - 1)
    cut = rank[best[last_needed]]
    by_key = np.append(rank, np.inf)[items.row_of_key]
    is_below_cut = by_key < cut
    is_at_cut = by_key == cut
    wanted_below = int(items_in_row @ (rank < cut))
    wanted_at_cut = count - wanted_below
    chosen = []
    # Most searches end within the first few thousand of millions of items.
    for part in chunks(len(items.key), cells=2**16):
        keys = items.key[part]
        below = np.flatnonzero(is_below_cut.take(keys))
        chosen.append(below + part.start)
        wanted_below -= len(below)
        if wanted_at_cut:
            at_cut = np.flatnonzero(is_at_cut.take(keys))[:wanted_at_cut]
            chosen.append(at_cut + part.start)
            wanted_at_cut -= len(at_cut)
        if not wanted_below and not wanted_at_cut:
            break
    positions = np.sort(np.concatenate(chosen))
    return positions[np.argsort(by_key[items.key[positions]], kind="stable")]
