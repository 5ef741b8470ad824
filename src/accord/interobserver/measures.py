"""Behaviour analysts' interobserver agreement. Each measure is a share for each period, or NaN."""

from typing import NamedTuple

import numpy as np

from accord.data.matrices import Array, tally
from accord.stats.chance import divide

Shares = dict[str, Array]


class Units(NamedTuple):
    """Intervals, episodes or trials. Two observers' values have a row each, and a column each."""

    period: Array
    periods: int
    copies: Array

    def total(self, values: Array | float = 1.0) -> Array:
        return tally(self.period, self.copies * values * 1.0, self.periods)

    def mean(self, values: Array) -> Array:
        return np.asarray(divide(self.total(values), self.total()))

    def ratio_of_totals(self, values: Array) -> Array:
        """The smaller total over the larger."""
        first, second = map(self.total, values.T)
        return np.asarray(divide(np.minimum(first, second), np.maximum(first, second)))

    def mean_ratio(self, values: Array) -> Array:
        """The mean over units of the smaller value over the larger; two zeros agree."""
        smaller = np.minimum(*values.T)
        larger = np.maximum(*values.T)
        return self.mean(np.where(larger > 0, divide(smaller, larger), 1))

    def counts(self, values: Array, is_scored: Array) -> Shares:
        both = self.total(np.logical_and(*is_scored.T))
        neither = self.total(~np.logical_or(*is_scored.T))
        total = self.total()
        return {
            "total_count": self.ratio_of_totals(values),
            "mean_count": self.mean_ratio(values),
            "exact": self.mean(np.equal(*values.T)),
            "interval": divide(both + neither, total),
            "scored": divide(both, total - neither),
            "unscored": divide(neither, total - both),
        }

    def durations(self, values: Array) -> Shares:
        return {
            "total_duration": self.ratio_of_totals(values),
            "mean_duration": self.mean_ratio(values),
        }

    def trials(self, codes: Array) -> Shares:
        return {"trial": self.mean(np.equal(*codes.T))}
