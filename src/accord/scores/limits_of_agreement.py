"""Two raters' scores on the items that both gave: their bias, its limits, and their concordance."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from accord.data.lazy import cached_property
from accord.data.matrices import Array, compact, dense, matrix, tally
from accord.scores.score_table import NOISE, ScoreTable
from accord.stats.chance import divide

Z_95 = 1.96  # as Bland and Altman have it, whatever the intervals' level
_DIFFERENCE_NOISE = 1e2 * NOISE  # subtracting the covariance loses further digits


class Errors(NamedTuple):
    """Standard errors, and their degrees of freedom."""

    bias: Any
    lower: Any
    upper: Any
    concordance: Any
    df: Any


@dataclass(frozen=True)
class ScorePairs:
    """An entry for each pair of raters. Means and variances are over its shared items."""

    first: Array
    second: Array
    items: Array
    bias: Array  # the first one's score minus the second's
    first_variance: Array
    second_variance: Array
    covariance: Array

    @staticmethod
    def of(table: ScoreTable, mass: Array) -> "ScorePairs":
        raters = table.rater_count
        count, total, sums, squares, products = np.zeros((5, raters, raters))
        for block in table.blocks():

            def spread(values: Array | None, block: Any = block) -> Any:
                return matrix(block.row, block.rater, values, (block.length, raters))

            weight, rated = mass[block.rows][block.row], spread(None)
            frequency = table.ratings.frequency[block.rows][block.row]
            weighted = spread(weight * block.score)
            count += dense(spread(1.0 * frequency).T @ rated)
            total += dense(spread(weight).T @ rated)
            sums += dense(weighted.T @ rated)
            squares += dense(spread(weight * block.score**2).T @ rated)
            products += dense(weighted.T @ spread(block.score))
        a, b = np.nonzero(np.triu(count, 1))
        x, y, xx, yy, xy = (
            own / total[a, b]
            for own in (sums[a, b], sums[b, a], squares[a, b], squares[b, a], products[a, b])
        )
        noise = NOISE * (xx + yy)
        own = [v * (v > noise) for v in (xx - x**2, yy - y**2)]
        return ScorePairs(a, b, count[a, b], x - y, own[0], own[1], xy - x * y)

    def only(self, chosen: Array) -> "ScorePairs":
        return ScorePairs(*(getattr(self, name)[chosen] for name in self.__dataclass_fields__))

    @cached_property
    def _difference_variance(self) -> Array:
        both = self.first_variance + self.second_variance
        variance = both - 2 * self.covariance
        return np.asarray(variance * (variance > _DIFFERENCE_NOISE * both))

    @cached_property
    def sd(self) -> Array:
        """The standard deviation of the differences."""
        return np.asarray(np.sqrt(divide(self._difference_variance * self.items, self.items - 1)))

    @cached_property
    def _unrelated(self) -> Array:
        """The mean squared difference, if the two had scored unrelated items."""
        return np.asarray(self.first_variance + self.second_variance + self.bias**2)

    @cached_property
    def concordance(self) -> Array:
        """Lin (1989)."""
        apart = self._difference_variance + self.bias**2
        return np.asarray(1 - divide(apart, self._unrelated * (self.items > 1)))

    def trend(self) -> tuple[Array, Array]:
        """The slope of the difference on the mean of the two scores, and its p-value."""
        from scipy.special import stdtr

        together = (self.first_variance - self.second_variance) / 2
        of_means = (self.first_variance + self.second_variance + 2 * self.covariance) / 4
        df = np.where(self.items > 2, self.items - 2, np.nan)
        with np.errstate(all="ignore"):
            square = np.minimum(divide(together**2, of_means * self._difference_variance), 1)
            return divide(together, of_means), 2 * stdtr(df, -np.sqrt(df * square / (1 - square)))

    def errors(self) -> Errors:
        """For independent items: Bland & Altman (1999), and Lin (2000)."""
        n, value = self.items, self.concordance
        with np.errstate(all="ignore"):
            limit = self.sd * np.sqrt(1 / n + Z_95**2 / (2 * (n - 1)))
            scale = np.sqrt(self.first_variance * self.second_variance)
            r = self.covariance / scale
            accuracy = 2 * scale / self._unrelated
            shift = self.bias**2 / scale
            variance = (1 - r**2) * (1 - value**2) * accuracy**2
            variance += value**2 * accuracy * shift * (2 * (1 - value) - accuracy * shift / 2)
            lin = np.sqrt(divide(variance, (n - 2) * (n > 2)))
            return Errors(self.sd / np.sqrt(n), limit, limit, lin, np.where(n > 1, n - 1, np.nan))

    def errors_between_units(self, table: ScoreTable) -> Errors:
        """For clusters or item weights, by linearisation."""
        found = [self._linearised(table, pair) for pair in range(len(self.items))]
        return Errors(*np.array(found, dtype=float).reshape(-1, len(Errors._fields)).T)

    def _linearised(self, table: ScoreTable, pair: int) -> list[float]:
        items = table.ratings.items
        x, y = (own[items.row] for own in scores_by_row(table, self.first[pair], self.second[pair]))
        shared = np.isfinite(x + y)
        codes = items.unit
        names, unit = compact(codes[shared], int(codes.max()) + 1)
        if len(names) < 2:
            return [np.nan] * len(Errors._fields)
        weight, copies = items.unit_weight[shared], items.copies[shared]
        weight = weight / (weight @ copies)
        x, y = (own[shared] - (weight * copies) @ own[shared] for own in (x, y))
        bias, variance, off = self.bias[pair], self._difference_variance[pair], x - y
        reach = Z_95 * divide(off**2 - variance, 2 * np.sqrt(variance)) if variance else 0 * off
        unrelated = x**2 + y**2 + bias**2 + 2 * bias * off
        lin = divide(
            (1 - self.concordance[pair]) * unrelated - (off + bias) ** 2, self._unrelated[pair]
        )
        weight = weight * items.error_copies[shared]
        sums = (
            tally(unit, weight * own, len(names)) for own in (off, off - reach, off + reach, lin)
        )
        df = len(names) - 1
        return [*(float(np.sqrt(own @ own * len(names) / df)) for own in sums), df]


def scores_by_row(table: ScoreTable, *raters: int) -> list[Array]:
    """NaN where a rater gave none."""
    found = [np.full(len(table.size), np.nan) for _ in raters]
    entries = table.entries
    for scores, rater in zip(found, raters, strict=True):
        own = np.flatnonzero(entries.rater == rater)
        scores[entries.row[own]] = table.score_of(entries.code[own])
    return found
