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

            def as_grid(values: Array | None, block: Any = block) -> Any:
                return matrix(block.row, block.rater, values, (block.length, raters))

            weight = mass[block.rows][block.row]
            frequency = table.ratings.frequency[block.rows][block.row]
            rated = as_grid(None)
            weighted_scores = as_grid(weight * block.score)
            count += dense(as_grid(1.0 * frequency).T @ rated)
            total += dense(as_grid(weight).T @ rated)
            sums += dense(weighted_scores.T @ rated)
            squares += dense(as_grid(weight * block.score**2).T @ rated)
            products += dense(weighted_scores.T @ as_grid(block.score))
        first, second = np.nonzero(np.triu(count, 1))
        shared_mass = total[first, second]
        first_mean = sums[first, second] / shared_mass
        second_mean = sums[second, first] / shared_mass
        first_mean_square = squares[first, second] / shared_mass
        second_mean_square = squares[second, first] / shared_mass
        mean_product = products[first, second] / shared_mass
        first_variance = first_mean_square - first_mean**2
        second_variance = second_mean_square - second_mean**2
        noise = NOISE * (first_mean_square + second_mean_square)
        return ScorePairs(
            first=first,
            second=second,
            items=count[first, second],
            bias=first_mean - second_mean,
            first_variance=first_variance * (first_variance > noise),
            second_variance=second_variance * (second_variance > noise),
            covariance=mean_product - first_mean * second_mean,
        )

    def only(self, chosen: Array) -> "ScorePairs":
        return ScorePairs(*(getattr(self, name)[chosen] for name in self.__dataclass_fields__))

    @cached_property
    def difference_variance(self) -> Array:
        both = self.first_variance + self.second_variance
        variance = both - 2 * self.covariance
        return np.asarray(variance * (variance > _DIFFERENCE_NOISE * both))

    @cached_property
    def sd(self) -> Array:
        """The standard deviation of the differences."""
        return np.asarray(np.sqrt(divide(self.difference_variance * self.items, self.items - 1)))

    @cached_property
    def _unrelated(self) -> Array:
        """The mean squared difference, if the two had scored unrelated items."""
        return np.asarray(self.first_variance + self.second_variance + self.bias**2)

    @cached_property
    def concordance(self) -> Array:
        """Lin's (1989) concordance correlation."""
        mean_squared_difference = self.difference_variance + self.bias**2
        return np.asarray(1 - divide(mean_squared_difference, self._unrelated * (self.items > 1)))

    def trend(self) -> tuple[Array, Array]:
        """The slope of the difference on the mean of the two scores, and its p-value."""
        from scipy.special import stdtr

        covariance = (self.first_variance - self.second_variance) / 2  # of difference and mean
        mean_variance = (self.first_variance + self.second_variance + 2 * self.covariance) / 4
        df = np.where(self.items > 2, self.items - 2, np.nan)
        with np.errstate(all="ignore"):
            slope = divide(covariance, mean_variance)
            r_squared = divide(covariance**2, mean_variance * self.difference_variance)
            r_squared = np.minimum(r_squared, 1)
            t = np.sqrt(df * r_squared / (1 - r_squared))
            return slope, 2 * stdtr(df, -t)

    def errors(self) -> Errors:
        """The standard errors for independent items: Bland & Altman (1999), and Lin (2000)."""
        n = self.items
        ccc = self.concordance
        with np.errstate(all="ignore"):
            bias_se = self.sd / np.sqrt(n)
            limit_se = self.sd * np.sqrt(1 / n + Z_95**2 / (2 * (n - 1)))
            sd_product = np.sqrt(self.first_variance * self.second_variance)
            r = self.covariance / sd_product
            accuracy = 2 * sd_product / self._unrelated
            shift = self.bias**2 / sd_product
            variance = (1 - r**2) * (1 - ccc**2) * accuracy**2
            variance += ccc**2 * accuracy * shift * (2 * (1 - ccc) - accuracy * shift / 2)
            ccc_se = np.sqrt(divide(variance, (n - 2) * (n > 2)))
            return Errors(bias_se, limit_se, limit_se, ccc_se, np.where(n > 1, n - 1, np.nan))

    def errors_between_units(self, table: ScoreTable) -> Errors:
        """The standard errors for clusters or item weights, by linearisation."""
        by_pair = [self._linearised(table, pair) for pair in range(len(self.items))]
        return Errors(*np.array(by_pair, dtype=float).reshape(-1, len(Errors._fields)).T)

    def _linearised(self, table: ScoreTable, pair: int) -> list[float]:
        """One pair's figures, in the order of `Errors`."""
        items = table.ratings.items
        by_row = scores_by_row(table, self.first[pair], self.second[pair])
        first, second = (scores[items.row] for scores in by_row)
        shared = np.isfinite(first + second)
        codes = items.unit
        units, unit = compact(codes[shared], int(codes.max()) + 1)
        if len(units) < 2:
            return [np.nan] * len(Errors._fields)
        copies = items.copies[shared]
        weight = items.unit_weight[shared]
        weight = weight / (weight @ copies)
        first_deviation = first[shared] - (weight * copies) @ first[shared]
        second_deviation = second[shared] - (weight * copies) @ second[shared]
        bias = self.bias[pair]
        variance = self.difference_variance[pair]

        # Each item's influence on each figure.
        on_bias = first_deviation - second_deviation
        if variance:
            on_reach = Z_95 * divide(on_bias**2 - variance, 2 * np.sqrt(variance))
        else:
            on_reach = 0 * on_bias
        unrelated = first_deviation**2 + second_deviation**2 + bias**2 + 2 * bias * on_bias
        squared_difference = (on_bias + bias) ** 2
        on_concordance = divide(
            (1 - self.concordance[pair]) * unrelated - squared_difference, self._unrelated[pair]
        )

        error_weight = weight * items.error_copies[shared]
        df = len(units) - 1

        def standard_error(influence: Array) -> float:
            sums = tally(unit, error_weight * influence, len(units))
            return float(np.sqrt(sums @ sums * len(units) / df))

        influences = on_bias, on_bias - on_reach, on_bias + on_reach, on_concordance
        return [*map(standard_error, influences), df]


def scores_by_row(table: ScoreTable, *raters: int) -> list[Array]:
    """Each of these raters' score in each row; NaN where they gave none."""
    by_rater = [np.full(len(table.size), np.nan) for _ in raters]
    entries = table.entries
    for scores, rater in zip(by_rater, raters, strict=True):
        theirs = np.flatnonzero(entries.rater == rater)
        scores[entries.row[theirs]] = table.score_of(entries.code[theirs])
    return by_rater
