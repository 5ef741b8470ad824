"""Each rater against themselves: their occasions take the place of raters."""

from collections.abc import Mapping
from dataclasses import replace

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


def within_raters(occasions: Mapping[str, Ratings]) -> tuple[Ratings, Factor] | None:
    """Returns ratings with a unit for each item and rater, grouped by rater; and each unit's item.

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
    items = replace(
        _end_to_end(item_sets).take(source[first]),
        group=Factor(rater[first], tuple(rater_codes)),
        identity=identity[first],
    )
    receipt = replace(first_occasion.receipt, ids_recur_in_groups=False)
    by_item = Factor(item[first], tuple(map(str, distinct.tolist())))
    return from_entries(entries, scale, tuple(occasions), items, receipt), by_item


def _end_to_end(parts: list[Items]) -> Items:
    """The ids, counts, weights and clusters of all the occasions' items."""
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

    number_of: dict[str, int] = {}

    def renumbered(cluster: Factor | None) -> Array | None:
        if cluster is None:
            return None
        numbers = np.array([number_of.setdefault(name, len(number_of)) for name in cluster.names])
        return np.asarray(numbers[cluster.codes])

    clusters = joined([renumbered(part.cluster) for part in parts])
    return Items(
        np.zeros(0, dtype=int),
        np.zeros(0, dtype=int),
        ids,
        count=joined([part.count for part in parts]),
        weight=joined([part.weight for part in parts]),
        cluster=None if clusters is None else Factor(clusters, tuple(number_of)),
    )
