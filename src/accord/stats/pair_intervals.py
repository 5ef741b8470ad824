"""The interval of every pair's kappa at once: what Cohen's kappa of those two raters would get."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from accord.data.matrices import Array, chunks, compact, dense, row_sums, sparse
from accord.options.declarations import EstimateOptions
from accord.stats.chance import divide
from accord.stats.interval import Evidence
from accord.stats.pair_tables import Tables
from accord.stats.pairs import Pairs
from accord.stats.sample import Sample

_CELLS = 2**21


class _Sums(NamedTuple):
    """For each pair of a block."""

    squares: Array  # of its units' influence on its kappa
    units: Array  # items or clusters
    effective: Array  # the effective number of items


def pair_intervals(
    sample: Sample, pairs: Pairs, options: EstimateOptions
) -> Iterator[tuple[float, float] | None]:
    """`pairs` are the sample's, or some of them."""
    items, size = sample.ratings.items, pairs.distances.size
    sums_of = _of_cells if items.cluster is None and items.weight is None else _of_items
    for block, part in pairs.slices():
        squares, units, effective = sums_of(sample, pairs, block, part)
        se = np.sqrt(divide(squares * units, units - 1)) / pairs.mass[part]
        firsts, seconds = block.margins(size)
        for some in chunks(len(se), size, _CELLS):
            yield from Evidence(
                pairs.kappa[part][some],
                se[some],
                pairs.expected[part][some],
                effective[some],
                units[some] - 1,
                2,
                pairs.distances.moments(dense(firsts[some] + seconds[some]) > 0),
            ).intervals(options)


def _of_cells(sample: Sample, pairs: Pairs, block: Tables, part: slice) -> _Sums:
    """Independent items of one weight need only the pair's table."""
    influence = pairs.cell_influence(block, part, block.pair, block.row, block.column)
    return _Sums(block.sums(influence**2), pairs.mass[part], pairs.mass[part])


def _of_items(sample: Sample, pairs: Pairs, block: Tables, part: slice) -> _Sums:
    """Weights and clusters need the rows that the two raters share."""
    ratings, items = sample.ratings, sample.ratings.items
    assert ratings.patterns is not None
    entries, square = ratings.patterns.entries, ratings.weight_sums(2)
    # Codes are counted from 1 here, since 0 is a gap in a sparse matrix.
    codes = sparse(entries.rater, entries.row, entries.code + 1.0, entries.shape[::-1])
    by_cluster = None
    if items.cluster is not None:
        names, unit = compact(items.cluster.codes[items.position], len(items.cluster.names))
        weight = items.copies * items.unit_weight
        by_cluster = sparse(items.row, unit, weight, (len(entries), len(names)))
    found = []
    for some in chunks(len(block.first), int(np.diff(codes.indptr).max()), _CELLS):
        first, second = codes[block.first[some]], codes[block.second[some]]
        scores, others = first * second.sign(), second * first.sign()
        scores.sort_indices()
        others.sort_indices()
        shared = scores.sign()
        local = np.repeat(np.arange(some.start, some.stop), np.diff(scores.indptr))
        row, column = (each.data.astype(np.intp) - 1 for each in (scores, others))
        scores.data = pairs.cell_influence(block, part, local, row, column)
        effective = pairs.mass[part][some] ** 2 / (shared @ square)
        if by_cluster is None:
            found.append(((scores * scores) @ square, shared @ ratings.frequency, effective))
        else:
            sums, units = scores @ by_cluster, row_sums((shared @ by_cluster).sign())
            found.append((row_sums(sums * sums), units, np.sqrt(effective * units)))
    return _Sums(*map(np.concatenate, zip(*found, strict=True)))
