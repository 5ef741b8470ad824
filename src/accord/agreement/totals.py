"""Finds the variables that are the sum or the mean of others, such as a rubric's total."""

from collections.abc import Iterator, Mapping
from functools import reduce

import numpy as np

from accord.data.matrices import Array, nonzeros, tally
from accord.data.ratings import Ratings
from accord.data.scores import numbers_of

_FEWEST_PARTS = 2
_MOST_ITEMS = 300  # are compared
_FEWEST_ITEMS = 4  # with a total above 0; fewer may add up by chance
_NEARLY_ALL = 0.8  # of the items must add up, since totals are often added by hand
_ROUNDING_OF_A_MEAN = 0.051  # to one decimal


def totals_among(variables: Mapping[str, Ratings]) -> list[str]:
    """Returns the names of those that add up a run of their neighbours, or all the other parts."""
    numeric = {
        name: ratings
        for name, ratings in variables.items()
        if ratings.scale.values is not None and ratings.items.identity is not None
    }
    if len(numeric) <= _FEWEST_PARTS:
        return []
    means = _means_of_shared_items(list(numeric.values()))
    has_fractions = [bool((numbers_of(ratings.scale) % 1).any()) for ratings in numeric.values()]
    is_total = np.zeros(len(numeric), dtype=bool)
    sums, sizes = means.sum(1), np.abs(means).sum(1)
    # A grand total has the larger scores, so the subtotals are known by the time it is tried.
    for place in np.argsort(sizes, kind="stable").tolist():
        for run in _runs_beside(place, is_total):
            if not has_fractions[place]:  # a quick test on the sums over all items rules most out
                is_near = np.abs(np.cumsum(sums[run]) - sums[place]) <= sizes[place] / 2
                run = run[: np.flatnonzero(is_near).max(initial=0) + 1]
            if len(run) >= _FEWEST_PARTS:
                is_total[place] |= _adds_up(means[place], means[run], has_fractions[place])
    return [name for name, total in zip(numeric, is_total, strict=True) if total]


def _means_of_shared_items(variables: list[Ratings]) -> Array:
    """Returns each variable's mean score on some of the items that all variables have."""
    ids = [np.asarray(ratings.items.identity)[ratings.items.position] for ratings in variables]
    first = ids[0][:_MOST_ITEMS]
    if all(np.array_equal(first, others[:_MOST_ITEMS]) for others in ids):
        places = [np.arange(len(first))] * len(ids)
    else:
        shared = reduce(np.intersect1d, ids)[:_MOST_ITEMS]
        places = [np.intersect1d(shared, of_one, return_indices=True)[2] for of_one in ids]
    means = []
    for ratings, chosen in zip(variables, places, strict=True):
        rows = ratings.rows.take(ratings.items.row[chosen])
        row, code, count = nonzeros(rows.counts(len(ratings.scale)))
        means.append(tally(row, count * numbers_of(ratings.scale)[code], len(chosen)) / rows.size)
    return np.array(means)


def _runs_beside(place: int, is_total: Array) -> Iterator[Array]:
    """Yields the possible parts, the nearest first: before it, after it, and all around it."""
    parts = np.flatnonzero(~is_total)
    yield parts[parts < place][::-1]
    yield parts[parts > place]
    yield parts[parts != place]


def _adds_up(total: Array, parts: Array, may_be_mean: bool) -> bool:
    """Whether the first two or more of the parts give the total."""
    sums = np.cumsum(parts, 0)[_FEWEST_PARTS - 1 :]
    matches = np.isclose(sums, total)
    if may_be_mean:
        part_counts = np.arange(_FEWEST_PARTS, len(parts) + 1)[:, None]
        matches |= np.abs(sums / part_counts - total) < _ROUNDING_OF_A_MEAN
    # Rare codes add up wherever all are 0, and a copy of one part adds up with any blank others.
    is_telling = (sums != 0) | (total != 0)
    has_two_parts = np.cumsum(parts.any(1))[_FEWEST_PARTS - 1 :] >= _FEWEST_PARTS
    needed = np.maximum(_NEARLY_ALL * is_telling.sum(1), _FEWEST_ITEMS)
    return bool((has_two_parts & ((matches & is_telling).sum(1) >= needed)).any())
