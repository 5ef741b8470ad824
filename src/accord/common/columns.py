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
    return [None if isinstance(v, float) and not math.isfinite(v) else v for v in listed]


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
        some = np.sort(np.concatenate([own.start + lowest(values[own], count) for own in parts]))
        return np.asarray(some[lowest(values[some], count)])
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
    entries = ratings.frequency if items.count is None else tally(items.row, None, len(rank))
    best = best[np.isfinite(rank[best])]
    if not len(best):
        return best
    enough = min(int(np.searchsorted(np.cumsum(entries[best]), count)), len(best) - 1)
    cut = rank[best[enough]]
    by_key = np.append(rank, np.inf)[items.row_of_key]
    wanted = count - int(entries @ (rank < cut))
    under, level = by_key < cut, by_key == cut
    found, to_find = [], count - wanted
    # Most searches end within the first few thousand of millions of items.
    for part in chunks(len(items.key), cells=2**16):
        below = np.flatnonzero(under.take(items.key[part]))
        at = np.flatnonzero(level.take(items.key[part]))[:wanted] if wanted else below[:0]
        found += [below + part.start, at + part.start]
        wanted, to_find = wanted - len(at), to_find - len(below)
        if not wanted and not to_find:
            break
    positions = np.sort(np.concatenate(found))
    return positions[np.argsort(by_key[items.key[positions]], kind="stable")]
