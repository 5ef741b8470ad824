"""Each rater against themselves: their occasions take the place of raters."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from accord.data.items import Factor, Items
from accord.data.matrices import Array, code_type, nonzeros
from accord.data.ratings import Ratings
from accord.data.rows import Entries
from accord.reading.assemble.ratings import from_entries

_ONLY_RATER = "the rater"


def _ratings_of(ratings: Ratings) -> tuple[Array, list[str], Array, Array] | None:
    """For each rating: its item's position, its rater among the names, and its category."""
    items = ratings.items
    if ratings.patterns is not None:
        entries = ratings.patterns.entries.take(items.row)
        return items.position[entries.row], list(ratings.raters or ()), entries.rater, entries.code
    if ratings.rows.size.max() > 1:
        return None
    row, code, _ = nonzeros(ratings.rows.counts(len(ratings.scale))[items.row])
    return items.position[row], [_ONLY_RATER], np.zeros(len(row), dtype=int), code


class Units(NamedTuple):
    """Ratings with a unit for each item and rater, and with the occasions in the raters' place."""

    ratings: Ratings
    item: Factor
    rater: Factor

    def clustered_by_item(self) -> Ratings:
        """Several raters' units of one item are related."""
        items = self.ratings.items
        cluster = items.cluster or (self.item if len(self.rater.names) > 1 else None)
        return replace(self.ratings, items=replace(items, cluster=cluster))

    def grouped_by_rater(self) -> Ratings:
        receipt = replace(self.ratings.receipt, ids_recur_in_groups=0)
        items = replace(self.ratings.items, group=self.rater)
        return replace(self.ratings, items=items, receipt=receipt)


def within_raters(occasions: Mapping[str, Ratings]) -> Units | None:
    """Returns each rater's ratings of each item as a unit.

    The occasions must be on one scale. None if it is not known who gave each rating.
    """
    rater_codes: dict[str, int] = {}
    columns = []
    item_sets = []
    start = 0  # of this occasion's items, among those of all occasions
    for number, ratings in enumerate(occasions.values()):
        listed = _ratings_of(ratings)
        if listed is None or ratings.items.identity is None:
            return None
        position, names, rater, code = listed
        shared_codes = np.array([rater_codes.setdefault(name, len(rater_codes)) for name in names])
        identity = ratings.items.identity[position]
        occasion = np.full(len(code), number)
        columns.append((identity, shared_codes[rater], occasion, code, position + start))
        item_sets.append(ratings.items)
        start += len(ratings.items.key)
    identity, rater, occasion, code, source = map(np.concatenate, zip(*columns, strict=True))
    distinct, item = np.unique(identity, return_inverse=True)
    unit = item * len(rater_codes) + rater
    order = np.argsort(unit, kind="stable")
    _, first_in_order, size = np.unique(unit[order], return_index=True, return_counts=True)
    first = order[first_in_order]  # each unit's first rating
    first_occasion = next(iter(occasions.values()))
    scale = first_occasion.scale
    entries = Entries(
        size, occasion[order], code[order].astype(code_type(len(scale))), len(occasions)
    )
    items = replace(_end_to_end(item_sets).take(source[first]), identity=identity[first])
    return Units(
        from_entries(entries, scale, tuple(occasions), items, first_occasion.receipt),
        item=Factor(item[first], tuple(map(str, distinct.tolist()))),
        rater=Factor(rater[first], tuple(rater_codes)),
    )


def _end_to_end(parts: list[Items]) -> Items:
    """The ids, counts, weights, clusters and groups of all the occasions' items."""
    starts = np.cumsum([0, *(len(part.key) for part in parts)])

    def ids(positions: Array) -> list[str]:
        names = np.empty(len(positions), dtype=object)
        for part, start, end in zip(parts, starts, starts[1:], strict=False):
            is_in_part = (positions >= start) & (positions < end)
            if is_in_part.any():
                names[is_in_part] = part.ids(positions[is_in_part] - start)
        return list(names)

    def joined(values: list[Array | None]) -> Array | None:
        given = [array for array in values if array is not None]
        return np.concatenate(given) if len(given) == len(values) else None

    return Items(
        np.zeros(0, dtype=int),
        np.zeros(0, dtype=int),
        ids,
        count=joined([part.count for part in parts]),
        weight=joined([part.weight for part in parts]),
        cluster=_joined_factor([part.cluster for part in parts]),
        group=_joined_factor([part.group for part in parts]),
    )


def _joined_factor(parts: list[Factor | None]) -> Factor | None:
    """The occasions of a record each number their clusters and groups in their own way."""
    factors = list(filter(None, parts))
    if len(factors) < len(parts):
        return None
    number_of: dict[str, int] = {}
    codes = [
        np.array([number_of.setdefault(name, len(number_of)) for name in factor.names])[
            factor.codes
        ]
        for factor in factors
    ]
    inner = _joined_factor([factor.inner for factor in factors])
    return Factor(np.concatenate(codes), tuple(number_of), inner)
