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
    """A unit for each item and rater, grouped by rater; and each unit's item.

    The occasions must be on one scale. None if it is not known who gave each rating.
    """
    raters: dict[str, int] = {}
    columns, traits, start = [], [], 0
    for number, ratings in enumerate(occasions.values()):
        if (found := _ratings_of(ratings)) is None or ratings.items.identity is None:
            return None
        position, names, rater, code = found
        who = np.array([raters.setdefault(name, len(raters)) for name in names])[rater]
        occasion = np.full(len(code), number)
        columns.append((ratings.items.identity[position], who, occasion, code, position + start))
        traits.append(ratings.items)
        start += len(ratings.items.key)
    identity, who, occasion, code, source = map(np.concatenate, zip(*columns, strict=True))
    distinct, item = np.unique(identity, return_inverse=True)
    key = item * len(raters) + who
    order = np.argsort(key, kind="stable")
    _, first, size = np.unique(key[order], return_index=True, return_counts=True)
    first, scale = order[first], next(iter(occasions.values())).scale
    entries = Entries(
        size, occasion[order], code[order].astype(code_type(len(scale))), len(occasions)
    )
    items = replace(
        _end_to_end(traits).take(source[first]),
        group=Factor(who[first], tuple(raters)),
        identity=identity[first],
    )
    receipt = replace(next(iter(occasions.values())).receipt, ids_recur_in_groups=False)
    by_item = Factor(item[first], tuple(map(str, distinct.tolist())))
    return from_entries(entries, scale, tuple(occasions), items, receipt), by_item


def _end_to_end(parts: list[Items]) -> Items:
    """The ids, counts, weights and clusters of all the occasions' items."""
    starts = np.cumsum([0, *(len(part.key) for part in parts)])

    def ids(positions: Array) -> list[str]:
        names = np.empty(len(positions), dtype=object)
        for part, start, end in zip(parts, starts, starts[1:], strict=False):
            if (own := (positions >= start) & (positions < end)).any():
                names[own] = part.ids(positions[own] - start)
        return list(names)

    def joined(values: list[Array | None]) -> Array | None:
        given = [each for each in values if each is not None]
        return np.concatenate(given) if len(given) == len(values) else None

    number: dict[str, int] = {}
    clusters = joined(
        [
            None
            if own is None
            else np.array([number.setdefault(n, len(number)) for n in own.names])[own.codes]
            for own in (part.cluster for part in parts)
        ]
    )
    return Items(
        np.zeros(0, dtype=int),
        np.zeros(0, dtype=int),
        ids,
        count=joined([part.count for part in parts]),
        weight=joined([part.weight for part in parts]),
        cluster=None if clusters is None else Factor(clusters, tuple(number)),
    )
