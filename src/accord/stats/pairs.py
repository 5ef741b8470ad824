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


def is_thin(shared: Array, items: int) -> Array:
    """Whether so few shared items make a pair's kappa biased and noisy."""
    return np.asarray((shared > 0) & (shared < THIN_ITEMS) & (shared < items / 2))


def _disagreements(tables: Tables, distances: Distances) -> tuple[Array, Array, Array]:
    firsts, seconds = tables.margins(distances.size)
    mass, apart = row_sums(firsts), tables.sums(distances.between(tables.row, tables.column))
    return mass, apart / distances.unit / mass, distances.across(firsts, seconds) / mass**2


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
        """Several blocks need room for the `most` pairs; what stays empty costs no memory."""
        kept: list[tuple[Tables | Counting, slice]] = []
        columns = [np.zeros(0, dtype=int)] * 5
        start = cells = 0
        for block in progress.each("Counting pairs of raters", blocks):
            if not len((tables := block() if callable(block) else block).first):
                continue
            figures = tables.first, tables.second, *_disagreements(tables, distances)
            place = slice(start, start + len(tables.first))
            if len(blocks) == 1:
                columns = list(figures)
            else:
                columns = columns if start else [np.empty(most, own.dtype) for own in figures]
                for column, own in zip(columns, figures, strict=True):
                    column[place] = own
            start, cells = place.stop, cells + tables.mass.size
            kept.append((tables if cells <= _KEPT_CELLS else block, place))
        return Pairs(kept, distances, *(column[:start] for column in columns))

    def exact(self, distances: Distances) -> "Pairs":
        filled = (tables.of_pairs(np.arange(len(tables.first))) for tables, _ in self.slices())
        whole = [replace(own, mass=own.mass.astype(np.int64).astype(object)) for own in filled]
        return Pairs.of(whole, distances, len(self))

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
            yield block() if callable(block) else block, place

    def only(self, chosen: Array) -> "Pairs":
        """The chosen pairs, in that order. The last choice is kept, since a report asks again."""
        if (key := chosen.tobytes()) not in self._last_choice:
            self._last_choice.clear()
            self._last_choice[key] = self._only(chosen)
        return self._last_choice[key]

    @cached_property
    def _last_choice(self) -> dict[bytes, "Pairs"]:
        return {}

    def _only(self, chosen: Array) -> "Pairs":
        cells: list[tuple[Array, ...]] = []
        for block, place in progress.each("Listing pairs of raters", self.blocks):
            if len(own := np.flatnonzero((chosen >= place.start) & (chosen < place.stop))):
                tables = (block() if callable(block) else block).of_pairs(chosen[own] - place.start)
                cells.append((own[tables.pair], tables.row, tables.column, tables.mass))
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
        distances, expected = self.distances, self.expected[place]
        firsts, seconds = tables.margins(distances.size)
        away = distances.to_counts(row, seconds, pair) + distances.to_counts(column, firsts, pair)
        per_expected, remaining = divide(1.0, expected), 1 - self.kappa[place]
        away *= (remaining * per_expected / self.mass[place])[pair]
        away -= remaining[pair]
        away -= distances.between(row, column) / distances.unit * per_expected[pair]
        return np.asarray(away)

    def mean(self, weight: Array, rows: Patterns | None, total: float, by_items: bool) -> Fit:
        """Light's kappa, with these weights on the pairs; undefined pairs are skipped."""

        def weights(part: slice) -> Array:
            own = weight[part] * (self.expected[part] > 0)
            return np.asarray(own * self.mass[part] if by_items else own)

        whole_weight, sums = 0, [0, 0, 0]
        for part in chunks(len(self)):
            used = np.flatnonzero(own := weights(part))
            whole_weight += own.sum()
            for number, figures in enumerate((self.kappa, self.observed, self.expected)):
                sums[number] += own[used] @ figures[part][used]
        value, observed, expected = (divide(each, whole_weight) for each in sums)

        def influence() -> Array:
            """Each cell's influence on its pair's kappa, summed over the cells that a row fills."""
            assert rows is not None
            size, found = self.distances.size, np.zeros(len(rows))
            indicators = cache(lambda: rows.entries.indicators(size))
            for tables, place in self.slices():
                scale = weights(place) / whole_weight * total / self.mass[place]
                by_cell = self.cell_influence(tables, place, tables.pair, tables.row, tables.column)
                if by_items:  # weights that are overlaps vary from sample to sample too
                    by_cell += (self.kappa[place] - value)[tables.pair]
                by_cell *= scale[tables.pair]
                if not scale.all():
                    by_cell = np.nan_to_num(by_cell, copy=False)
                found += sums_over_cells(tables, by_cell, rows, indicators, size)
            return found

        return Fit(value, observed, expected, influence)


def stuart_maxwell(tables: Array) -> tuple[Array, Array, Array]:
    """Whether two raters use the categories equally often: chi-square, df and p for each table.

    The df is the rank of the covariance, so categories without a disagreement do not count.
    """
    from scipy.special import chdtrc

    shift = tables.sum(2) - tables.sum(1)
    both = tables + tables.transpose(0, 2, 1)
    diagonal = np.arange(tables.shape[1])
    both[:, diagonal, diagonal] = 0
    covariance = -both
    covariance[:, diagonal, diagonal] = both.sum(2)
    spread, axes = np.linalg.eigh(covariance)
    real = spread > ROUNDING_ERROR * spread.max(1, keepdims=True)
    along = np.einsum("pk,pkl->pl", shift, axes)
    statistic = (along**2 * real / np.where(real, spread, 1)).sum(1)
    df = real.sum(1)
    return statistic, df, np.where(df > 0, chdtrc(np.maximum(df, 1), statistic), np.nan)
