"""The interval of every pair's kappa at once: what Cohen's kappa of those two raters would get."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from accord.data.matrices import Array, chunks, compact, dense, row_sums, sparse
from accord.options.declarations import EstimateOptions
from accord.stats.chance import divide
from accord.stats.interval import Evidence
from accord.stats.misses import Misses
from accord.stats.pair_tables import Tables
from accord.stats.pairs import Pairs
from accord.stats.sample import Sample

_MARGIN_CELLS_AT_ONCE = 2**21  # pairs × categories
_SHARED_ROWS_AT_ONCE = 2**21  # pairs × the rows of the busiest rater


class _Sums(NamedTuple):
    """What an interval needs, for each pair of a block."""

    squares: Array  # of its units' influence on its kappa
    units: Array  # items or clusters
    effective: Array  # the effective number of items


def pair_intervals(
    sample: Sample, pairs: Pairs, options: EstimateOptions
) -> Iterator[tuple[float, float] | None]:
    """An interval for each of `pairs`, which are the sample's or some of them."""
    items, size = sample.ratings.items, pairs.distances.size
    sums_of = (
        _sums_from_tables
        if items.cluster is None and items.weight is None
        else _sums_from_shared_rows
    )
    for block, part in pairs.slices():
        squares, units, effective = sums_of(sample, pairs, block, part)
        se = np.sqrt(divide(squares * units, units - 1)) / pairs.mass[part]
        first_totals, second_totals = block.margins(size)
        mean_square = _mean_squared_distance(pairs, block, part)
        for chunk in chunks(len(se), size, _MARGIN_CELLS_AT_ONCE):
            is_used = dense(first_totals[chunk] + second_totals[chunk]) > 0
            moments = pairs.distances.moments(is_used)
            reach = 1.0
            if mean_square is not None:
                misses = Misses(pairs.observed[part][chunk], mean_square[chunk])
                reach = misses.reach(moments, effective[chunk])
            yield from Evidence(
                estimate=pairs.kappa[part][chunk],
                se=se[chunk],
                expected=pairs.expected[part][chunk],
                items=effective[chunk],
                df=units[chunk] - 1,
                ratings_per_item=2,
                moments=moments,
                reach=reach,
            ).intervals(options)


def _mean_squared_distance(pairs: Pairs, block: Tables, part: slice) -> Array | None:
    """Returns each pair's mean over its items; None without weights."""
    if pairs.distances.table is None:
        return None
    distance = pairs.distances.between(block.row, block.column) / pairs.distances.unit
    return np.asarray(block.sums(distance**2) / pairs.mass[part])


def _sums_from_tables(sample: Sample, pairs: Pairs, block: Tables, part: slice) -> _Sums:
    """Independent items of one weight need only the pair's table."""
    influence = pairs.cell_influence(block, part, block.pair, block.row, block.column)
    return _Sums(block.sums(influence**2), pairs.mass[part], pairs.mass[part])


def _sums_from_shared_rows(sample: Sample, pairs: Pairs, block: Tables, part: slice) -> _Sums:
    """Weights and clusters need the rows that the two raters share."""
    ratings, items = sample.ratings, sample.ratings.items
    assert ratings.patterns is not None
    entries = ratings.patterns.entries
    squared_weights = ratings.weight_sums(2)
    # Codes are counted from 1 here, since 0 is a gap in a sparse matrix.
    codes = sparse(entries.rater, entries.row, entries.code + 1.0, entries.shape[::-1])
    by_cluster = None
    if items.cluster is not None:
        clusters, cluster = compact(items.cluster.codes[items.position], len(items.cluster.names))
        weight = items.copies * items.unit_weight
        by_cluster = sparse(items.row, cluster, weight, (len(entries), len(clusters)))
    sums_by_chunk = []
    most_rows = int(np.diff(codes.indptr).max())
    for chunk in chunks(len(block.first), most_rows, _SHARED_ROWS_AT_ONCE):
        first, second = codes[block.first[chunk]], codes[block.second[chunk]]
        first_shared = first * second.sign()
        second_shared = second * first.sign()
        first_shared.sort_indices()
        second_shared.sort_indices()
        shared = first_shared.sign()
        pair = np.repeat(np.arange(chunk.start, chunk.stop), np.diff(first_shared.indptr))
        row = first_shared.data.astype(np.intp) - 1
        column = second_shared.data.astype(np.intp) - 1
        influence = first_shared  # which has an entry for each shared row
        influence.data = pairs.cell_influence(block, part, pair, row, column)
        effective = pairs.mass[part][chunk] ** 2 / (shared @ squared_weights)
        if by_cluster is None:
            squares = (influence * influence) @ squared_weights
            units = shared @ ratings.frequency
        else:
            cluster_sums = influence @ by_cluster
            squares = row_sums(cluster_sums * cluster_sums)
            units = row_sums((shared @ by_cluster).sign())
            effective = np.sqrt(effective * units)
        sums_by_chunk.append((squares, units, effective))
    return _Sums(*map(np.concatenate, zip(*sums_by_chunk, strict=True)))
