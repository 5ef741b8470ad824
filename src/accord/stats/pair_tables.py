"""Counts every pair of raters' cross-table, in blocks that each fit in a little memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from accord.data.matrices import Array, Matrix, chunks, code_type, nonzeros, row_dots, sparse, tally
from accord.data.rows import Grid, Patterns
from accord.data.summaries import PairTables

_BLOCK_CELLS = 2**21
_ROWS_AT_ONCE = 2048
# A dense product takes K² cheap steps for each pair of raters and item, rated or not.
_QUICK_STEPS_TO_A_SPARSE_ONE = 125


@dataclass(frozen=True)
class WholeTables:
    """Some pairs' tables with every cell. Its fields broadcast, so formulas take it as they do
    the filled cells of `PairTables`."""

    first: Array
    second: Array
    mass: Array  # by pair, row and column

    @property
    def pair(self) -> Array:
        return np.arange(len(self.first))[:, None, None]

    @property
    def row(self) -> Array:
        return self.column[:, None]

    @property
    def column(self) -> Array:
        return np.arange(self.mass.shape[1])

    def sums(self, by_cell: Array) -> Array:
        return np.asarray(np.einsum("pkl,pkl->p", *np.broadcast_arrays(self.mass, by_cell)))

    def margins(self, size: int) -> tuple[Matrix, Matrix]:
        return np.einsum("pkl->pk", self.mass), np.einsum("pkl->pl", self.mass)

    def of_pairs(self, chosen: Array) -> PairTables:
        tables = self.mass[chosen]
        pair, row, column = np.nonzero(tables)
        return PairTables(
            self.first[chosen], self.second[chosen], pair, row, column, tables[pair, row, column]
        )


Tables = PairTables | WholeTables
Counting = Callable[[], Tables]


def blocks_of_pairs(rows: Patterns, mass: Array, size: int) -> list[Counting]:
    """For each block of pairs, a function that counts its tables.

    A block is a part of the Gram matrix of the indicator columns: some raters with all the later
    ones.
    """
    raters = rows.shape[1]
    if isinstance(rows, Grid) and _suits_a_dense_product(rows, size):
        blocks: list[Counting] = []
        start = 0
        while start < raters - 1:
            count = max(1, _BLOCK_CELLS // ((raters - start) * size**2))
            blocks.append(partial(_of_a_panel, rows, mass, size, start, count))
            start += count
        return blocks
    entries = rows.entries
    indicators = entries.indicators(size)
    by_column = indicators.T.tocsr()
    by_column.data *= mass[by_column.indices]

    def of_a_crowd(start: int, stop: int) -> PairTables:
        left, right, cell_mass = nonzeros(by_column[start * size : stop * size] @ indicators)
        return PairTables.of_cells(left + start * size, right, cell_mass, raters, size)

    work = np.cumsum(tally(entries.rater, entries.size[entries.row], raters)) // _BLOCK_CELLS
    bounds = [0, *(np.flatnonzero(np.diff(work)) + 1).tolist(), raters]
    return [partial(of_a_crowd, start, stop) for start, stop in pairwise(bounds)]


def _suits_a_dense_product(grid: Grid, size: int) -> bool:
    if grid.suits_dense_indicators(size):
        return True
    filled = grid.size.sum() / grid.codes.size
    return bool(size**2 < _QUICK_STEPS_TO_A_SPARSE_ONE * filled**2)


def _of_a_panel(grid: Grid, mass: Array, size: int, start: int, block_raters: int) -> WholeTables:
    """The tables of `block_raters` raters from `start` on, each with every later rater."""
    later = Grid(grid.codes[:, start:])
    later_raters = later.shape[1]
    block_raters = min(block_raters, later_raters)
    gram = np.zeros((block_raters * size, later_raters * size))
    is_unweighted = bool((mass == 1).all())
    for part in chunks(len(grid), cells=_ROWS_AT_ONCE):
        # Sums of this few ones are exact in single precision, which is twice as fast.
        hits = later.dense_indicators(part, size, np.float32 if is_unweighted else float)
        block_hits = hits[: block_raters * size]
        gram += (block_hits if is_unweighted else block_hits * mass[part]) @ hits.T
    first, second = np.triu_indices(block_raters, 1, later_raters)
    tables = gram.reshape(block_raters, size, later_raters, size)[first, :, second, :]
    do_meet = np.einsum("pkl->p", tables) > 0
    if not do_meet.all():
        first, second, tables = first[do_meet], second[do_meet], tables[do_meet]
    rater_type = code_type(grid.shape[1])
    return WholeTables(
        (first + start).astype(rater_type), (second + start).astype(rater_type), tables
    )


def sums_over_cells(
    tables: Tables, by_cell: Array, rows: Patterns, indicators: Callable[[], Matrix], size: int
) -> Array:
    """For each row of ratings, the sum of these values over the cells that its pairs fill."""
    sums = np.zeros(len(rows))
    start = int(tables.first[0])
    block_raters = int(tables.first[-1]) + 1 - start
    later_raters = rows.shape[1] - start
    if isinstance(tables, WholeTables):
        assert isinstance(rows, Grid)
        whole_tables = np.zeros((block_raters, size, later_raters, size))
        whole_tables[tables.first - start, :, tables.second - start, :] = by_cell
        later = Grid(rows.codes[:, start:])
        weights = whole_tables.reshape(block_raters * size, -1)
        for part in chunks(len(rows), cells=_ROWS_AT_ONCE):
            hits = later.dense_indicators(part, size, float)
            sums[part] = np.einsum("ji,ji->i", weights @ hits, hits[: block_raters * size])
        return sums
    left = (tables.first[tables.pair].astype(np.intp) - start) * size + tables.row
    right = tables.second[tables.pair].astype(np.intp) * size + tables.column
    all_hits = indicators()
    weights = sparse(left, right, by_cell, (block_raters * size, all_hits.shape[1]))
    block_hits = all_hits[:, start * size : (start + block_raters) * size]
    cells_per_row = int(np.diff(weights.indptr).max()) * int(np.diff(block_hits.indptr).max())
    rated_rows = np.flatnonzero(np.diff(block_hits.indptr))
    for part in chunks(len(rated_rows), min(cells_per_row, all_hits.shape[1]), _BLOCK_CELLS):
        sums[rated_rows[part]] = row_dots(
            block_hits[rated_rows[part]] @ weights, all_hits[rated_rows[part]]
        )
    return sums
