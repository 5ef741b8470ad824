"""Every pair of raters' kappa, and Light's (1971) mean of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from accord.data import progress
from accord.data.lazy import cached_property
from accord.data.matrices import ROUNDING_ERROR, Array, chunks, row_sums
from accord.data.rows import Patterns
from accord.data.summaries import PairTables
from accord.stats.chance import Fit, divide
from accord.stats.pair_tables import Counting, Tables, sums_over_cells
from accord.stats.weights import Distances

THIN_ITEMS = 50
_KEPT_CELLS = 2**22  # of the tables; the rest are counted again whenever they are needed


def _counted(block: Tables | Counting) -> Tables:
    return block() if callable(block) else block


def is_thin(shared: Array, items: int) -> Array:
    """Whether so few shared items make a pair's kappa biased and noisy."""
    return np.asarray((shared > 0) & (shared < THIN_ITEMS) & (shared < items / 2))


def _disagreements(tables: Tables, distances: Distances) -> tuple[Array, Array, Array]:
    """Each pair's mass, its observed disagreement, and that expected by chance."""
    first_totals, second_totals = tables.margins(distances.size)
    mass = row_sums(first_totals)
    first_totals, second_totals = map(distances.for_chance, (first_totals, second_totals))
    total_distance = tables.sums(distances.between(tables.row, tables.column))
    observed = total_distance / distances.unit / mass
    expected = distances.across(first_totals, second_totals) / mass**2
    return mass, observed, expected


@dataclass(frozen=True)
class Pairs:
    """The pairs that share an item, in the raters' order, each on the items that both rated."""

    blocks: list[tuple[Tables | Counting, slice]]  # each with its place among the pairs
    distances: Distances
    first: Array
    second: Array
    mass: Array
    observed: Array  # disagreements
    expected: Array

    @staticmethod
    def of(blocks: Sequence[Tables | Counting], distances: Distances, most: int = 0) -> "Pairs":
        """Counts the blocks. Several get room for `most` pairs; what stays empty is free."""
        kept: list[tuple[Tables | Counting, slice]] = []
        columns = [np.zeros(0, dtype=int)] * 5
        start = cells = 0
        for block in progress.each("Counting pairs of raters", blocks):
            tables = _counted(block)
            if not len(tables.first):
                continue
            figures = tables.first, tables.second, *_disagreements(tables, distances)
            place = slice(start, start + len(tables.first))
            if len(blocks) == 1:
                columns = list(figures)
            else:
                if not start:
                    columns = [np.empty(most, values.dtype) for values in figures]
                for column, values in zip(columns, figures, strict=True):
                    column[place] = values
            start = place.stop
            cells += tables.mass.size
            kept.append((tables if cells <= _KEPT_CELLS else block, place))
        return Pairs(kept, distances, *(column[:start] for column in columns))

    def exact(self, distances: Distances) -> "Pairs":
        filled = (tables.of_pairs(np.arange(len(tables.first))) for tables, _ in self.slices())
        of_integers = [
            replace(tables, mass=tables.mass.astype(np.int64).astype(object)) for tables in filled
        ]
        return Pairs.of(of_integers, distances, len(self))

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def kappa(self) -> Array:
        kappa = np.empty(len(self), np.result_type(self.observed, float))
        for part in chunks(len(self)):
            kappa[part] = 1 - divide(self.observed[part], self.expected[part])
        return kappa

    def matching(self) -> Array:
        """The share of each pair's items with equal labels, whatever the weights."""
        same = [tables.sums(tables.row == tables.column) for tables, _ in self.slices()]
        return np.asarray(np.concatenate(same) / self.mass)

    def slices(self) -> Iterator[tuple[Tables, slice]]:
        for block, place in progress.each("Comparing pairs of raters", self.blocks):
            yield _counted(block), place

    def only(self, chosen: Array) -> "Pairs":
        """The chosen pairs, in that order. The last choice is kept, since a report asks again."""
        key = chosen.tobytes()
        if key not in self._last_choice:
            self._last_choice.clear()
            self._last_choice[key] = self._only(chosen)
        return self._last_choice[key]

    @cached_property
    def _last_choice(self) -> dict[bytes, "Pairs"]:
        return {}

    def _only(self, chosen: Array) -> "Pairs":
        cells: list[tuple[Array, ...]] = []
        for block, place in progress.each("Listing pairs of raters", self.blocks):
            in_block = np.flatnonzero((chosen >= place.start) & (chosen < place.stop))
            if len(in_block):
                tables = _counted(block).of_pairs(chosen[in_block] - place.start)
                cells.append((in_block[tables.pair], tables.row, tables.column, tables.mass))
        first, second = self.first[chosen], self.second[chosen]
        joined = map(np.concatenate, zip(*cells or [(chosen,) * 4], strict=True))
        blocks: list[tuple[Tables | Counting, slice]] = [
            (PairTables(first, second, *joined), slice(0, len(chosen)))
        ]
        figures = self.mass[chosen], self.observed[chosen], self.expected[chosen]
        return Pairs(blocks, self.distances, first, second, *figures)

    def tables(self) -> Array:
        """Each pair's full table; rows are the first rater's labels."""
        whole = np.zeros((len(self), self.distances.size, self.distances.size))
        for tables, place in self.slices():
            np.add.at(whole[place], (tables.pair, tables.row, tables.column), tables.mass)
        return whole

    def cell_influence(
        self, tables: Tables, place: slice, pair: Array, row: Array, column: Array
    ) -> Array:
        """What one item in each of these cells does to the kappa of its pair among the tables."""
        distances = self.distances
        first_totals, second_totals = map(distances.for_chance, tables.margins(distances.size))
        per_expected = divide(1.0, self.expected[place])
        shortfall = 1 - self.kappa[place]
        # It is built in place, since it has an entry for every cell.
        influence = distances.to_counts(row, second_totals, pair) + distances.to_counts(
            column, first_totals, pair
        )
        influence *= (shortfall * per_expected / self.mass[place])[pair]
        influence -= shortfall[pair]
        influence -= distances.between(row, column) / distances.unit * per_expected[pair]
        return np.asarray(influence)

    def mean(self, weight: Array, rows: Patterns | None, total_mass: float, by_items: bool) -> Fit:
        """Light's kappa, with these weights on the pairs; undefined pairs are skipped."""

        def weights(part: slice) -> Array:
            if_defined = weight[part] * (self.expected[part] > 0)
            return np.asarray(if_defined * self.mass[part] if by_items else if_defined)

        whole_weight = kappa_sum = observed_sum = expected_sum = 0
        for part in chunks(len(self)):
            pair_weight = weights(part)
            used = np.flatnonzero(pair_weight)
            whole_weight += pair_weight.sum()
            kappa_sum += pair_weight[used] @ self.kappa[part][used]
            observed_sum += pair_weight[used] @ self.observed[part][used]
            expected_sum += pair_weight[used] @ self.expected[part][used]
        mean_kappa = divide(kappa_sum, whole_weight)
        observed = divide(observed_sum, whole_weight)
        expected = divide(expected_sum, whole_weight)

        def influence() -> Array:
            """Each cell's influence on its pair's kappa, summed over the cells that a row fills."""
            assert rows is not None
            size = self.distances.size
            by_row = np.zeros(len(rows))
            indicators = cache(lambda: rows.entries.indicators(size))
            for tables, place in self.slices():
                scale = weights(place) / whole_weight * total_mass / self.mass[place]
                by_cell = self.cell_influence(tables, place, tables.pair, tables.row, tables.column)
                if by_items:  # weights that are overlaps vary from sample to sample too
                    by_cell += (self.kappa[place] - mean_kappa)[tables.pair]
                by_cell *= scale[tables.pair]
                if not scale.all():
                    by_cell = np.nan_to_num(by_cell, copy=False)
                by_row += sums_over_cells(tables, by_cell, rows, indicators, size)
            return by_row

        return Fit(mean_kappa, observed, expected, influence)


def stuart_maxwell(tables: Array) -> tuple[Array, Array, Array]:
    """Whether two raters use the categories equally often: chi-square, df and p for each table.

    The df is the rank of the covariance, so categories without a disagreement do not count.
    """
    from scipy.special import chdtrc

    margin_difference = tables.sum(2) - tables.sum(1)
    disagreements = tables + tables.transpose(0, 2, 1)
    diagonal = np.arange(tables.shape[1])
    disagreements[:, diagonal, diagonal] = 0
    covariance = -disagreements
    covariance[:, diagonal, diagonal] = disagreements.sum(2)
    eigenvalues, eigenvectors = np.linalg.eigh(covariance)
    is_nonzero = eigenvalues > ROUNDING_ERROR * eigenvalues.max(1, keepdims=True)
    projections = np.einsum("pk,pkl->pl", margin_difference, eigenvectors)
    statistic = (projections**2 * is_nonzero / np.where(is_nonzero, eigenvalues, 1)).sum(1)
    df = is_nonzero.sum(1)
    return statistic, df, np.where(df > 0, chdtrc(np.maximum(df, 1), statistic), np.nan)
