"""What a bootstrap draws from, in an order that depends on the ratings alone.

Units with the same ratings are one kind, and kinds are sorted by a hash of those ratings. So one
seed gives one interval, whatever the container and the order of its rows and raters.
"""

from collections.abc import Callable
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from accord.data.matrices import Array, compact, matrix, tally
from accord.data.ratings import Ratings
from accord.data.rows import Entries
from accord.data.scale import Scale, fold
from accord.data.scores import Scores, numbers_of

# Two odd numbers that scatter the bits well, as in SplitMix64.
_MIXERS = np.array([0xBF58476D1CE4E5B9, 0x94D049BB133111EB], dtype=np.uint64)
_ROUNDS_OF_TELLING_APART = 12


class Units(NamedTuple):
    counts: Array  # of each kind of item or cluster
    masses: Callable[[Array], Array]  # from how often each kind was drawn, each row's mass
    rater_ranks: Array | None  # each rater's place in the order in which raters are drawn


def _mixed(values: Array) -> Array:
    """Hashes, which wrap round when they are added."""
    mixed = values.view(np.uint64) + _MIXERS[0]
    for mixer in _MIXERS:
        mixed = (mixed ^ (mixed >> np.uint64(30))) * mixer
    return np.asarray((mixed ^ (mixed >> np.uint64(31))).view(np.int64))


def _summed(index: Array, hashes: Array, size: int) -> Array:
    sums = np.zeros(size, dtype=np.int64)
    np.add.at(sums, index, hashes)
    return sums


def _category_hashes(scale: Scale) -> Array:
    if isinstance(scale, Scores):
        return _mixed(numbers_of(scale) + 0.0)  # so that -0.0 is 0.0
    digests = (
        blake2b(fold(name).encode(errors="replace"), digest_size=8).digest()
        for name in scale.categories
    )
    hashes = np.frombuffer(b"".join(digests), dtype="<i8").astype(np.int64)
    # Two declared categories may differ in nothing but their spelling.
    return hashes if len(set(hashes.tolist())) == len(hashes) else _mixed(np.arange(len(hashes)))


def _row_hashes_by_rater(entries: Entries, label_hashes: Array, rater_hashes: Array) -> Array:
    """Each row's hash, from the hashes of its labels and of the raters who gave them."""
    return _summed(
        entries.row, _mixed(label_hashes + _mixed(rater_hashes)[entries.rater]), len(entries)
    )


def _rater_ranks(ratings: Ratings, entries: Entries, label_hashes: Array) -> Array:
    """Each rater's place in an order that depends on their ratings.

    Raters are told apart by what they said, and beside whom. Names settle the last ties.
    """
    by_name = np.argsort(ratings.raters or np.arange(entries.raters), kind="stable")
    rater_hashes = np.zeros(entries.raters, dtype=np.int64)
    kinds = 0
    for _ in range(_ROUNDS_OF_TELLING_APART):
        row_hashes = _mixed(_row_hashes_by_rater(entries, label_hashes, rater_hashes))
        rating_hashes = (
            _mixed(label_hashes + row_hashes[entries.row]) * ratings.frequency[entries.row]
        )
        rater_hashes = _mixed(rater_hashes) + _summed(entries.rater, rating_hashes, entries.raters)
        _, first, alike = np.unique(rater_hashes[by_name], return_index=True, return_counts=True)
        if len(first) == entries.raters:
            break
        if len(first) == kinds:  # those still alike mirror each other, so any of them may go first
            rater_hashes[by_name[first[alike > 1][0]]] ^= 1
        kinds = len(first)
    return np.argsort(by_name[np.argsort(rater_hashes[by_name], kind="stable")])


def _row_hashes(ratings: Ratings, by_rater: bool) -> tuple[Array, Array | None]:
    """Each row's hash; and each rater's rank, where it matters who gave a rating."""
    categories = _category_hashes(ratings.scale)
    if not by_rater or ratings.patterns is None:
        return ratings.rows.sums(categories), None
    entries = ratings.patterns.entries
    labels = categories[entries.code]
    ranks = _rater_ranks(ratings, entries, labels)
    return _row_hashes_by_rater(entries, labels, ranks), ranks


def _row_masses(row_of_kind: Array, rows: int, drawn: Array) -> Array:
    """The mass of each row in each draw. A kind's first row stands for all that are like it."""
    masses = np.zeros((len(drawn), rows))
    masses[:, row_of_kind] = drawn
    return masses


def units_of(ratings: Ratings, by_rater: bool) -> Units:
    """`by_rater` says whether it matters who gave each rating."""
    items, rows = ratings.items, len(ratings.rows)
    hashes, ranks = _row_hashes(ratings, by_rater)
    if items.cluster is None and items.weight is None:
        row = np.arange(rows)
        copies = ratings.frequency
        weight = np.ones(rows)
    else:
        row = items.row
        copies = items.copies.astype(np.int64)
        weight = items.unit_weight
        hashes = _mixed(hashes[row] + _mixed(weight))
    if items.cluster is None:
        _, first, kind = np.unique(hashes, return_index=True, return_inverse=True)
        counts = tally(kind, copies, len(first))
        if items.weight is None:
            return Units(counts, partial(_row_masses, first, rows), ranks)
        mass = matrix(np.arange(len(first)), row[first], weight[first], (len(first), rows))
        return Units(counts, lambda drawn: drawn @ mass, ranks)
    clusters, cluster = compact(items.cluster.codes[items.position], len(items.cluster.names))
    place = np.argsort(np.argsort(_summed(cluster, hashes * copies, len(clusters))))
    mass = matrix(place[cluster], row, copies * weight, (len(clusters), rows))
    return Units(np.ones(len(clusters)), lambda drawn: drawn @ mass, ranks)
