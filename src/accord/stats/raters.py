"""Each rater against the rest. All of a rater's pairings are pooled, so a sparse crowd works."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from accord.data.lazy import cached_property
from accord.data.matrices import (
    ROUNDING_ERROR,
    Array,
    Matrix,
    compact,
    dense,
    gathered_dots,
    matrix,
    tally,
)
from accord.stats.categories import paired_mass
from accord.stats.chance import divide
from accord.stats.interval import Evidence
from accord.stats.misses import Misses
from accord.stats.sample import Sample
from accord.stats.weights import Distances

# The chance that one test flags any rater, if all the raters are in fact alike.
FALSE_ALARM = 0.02
# In a huge study any difference is significant, so it must also be this large.
LEAST_GAP = 0.05
# What rounding may leave of zero in a difference of long sums.
_NO_VARIANCE = 1e-9
_NO_MASS_LEFT = 1e-9  # as a share of the whole
_LEAST_EXCESS = 1.5  # standard deviations; a smaller excess is never significant
_LEAST_SKEW = 0.02  # the gamma approximation needs a positive skew


def _upper_tail(excess: Array, variance: Array, third: Array, dependence: float) -> Array:
    """The chance of so large an excess, from a sum's first three cumulants.

    It takes a gamma distribution, since a normal tail is too thin for rare disagreements.
    """
    from scipy.special import gammaincc

    variance = variance * dependence
    third = third * dependence**2
    is_clear = (variance > _NO_VARIANCE) & (excess > _LEAST_EXCESS * np.sqrt(np.abs(variance)))
    sd = np.sqrt(variance[is_clear])
    skew = np.maximum(third[is_clear] / sd**3, _LEAST_SKEW)
    shape = 4 / skew**2
    tail = np.ones(excess.shape)
    tail[is_clear] = gammaincc(shape, shape + 2 * excess[is_clear] / sd / skew)
    return tail


@dataclass
class Standing:
    """How each rater stands against the rest, on the items that somebody else rated too."""

    sample: Sample

    def __post_init__(self) -> None:
        sample, votes = self.sample, self.sample.votes
        self._counts = sample.profiles.counts
        self._distances = sample.distances
        # These have an entry for each vote.
        self._size = sample.profiles.size[votes.profile]
        self._partners = self._size - 1
        self._count = votes.count * (self._size > 1)
        self._mass = votes.mass * (self._size > 1)
        self._distance_to_partners = self._distances.to_counts(
            votes.code, self._counts, votes.profile
        )
        # And these for each rater.
        self.items = self._by_rater(self._count)
        self._pairings = self._by_rater(self._mass * self._partners)

    def _by_rater(self, values: Array) -> Array:
        return tally(self.sample.votes.rater, values, self.sample.rater_count)

    def _by_choice(self, values: Array) -> Array:
        votes, shape = self.sample.votes, (self.sample.rater_count, self._distances.size)
        return dense(matrix(votes.rater, votes.code, values, shape))

    def _by_profile(self, values: Array) -> Matrix:
        votes, shape = self.sample.votes, (self.sample.rater_count, self._counts.shape[0])
        return matrix(votes.rater, votes.profile, values, shape)

    @cached_property
    def agreement(self) -> Array:
        """The share of a rater's pairings that match exactly."""
        votes, unlike = self.sample.votes, self._distance_to_partners
        if self._distances.table is not None:
            nominal = Distances("nominal", self._distances.size)
            unlike = nominal.to_counts(votes.code, self._counts, votes.profile)
        return np.asarray(1 - divide(self._by_rater(self._mass * unlike), self._pairings))

    @cached_property
    def totals(self) -> Array:
        return self._by_choice(self._count)

    @cached_property
    def shares(self) -> tuple[Array, Array]:
        """Each rater's category shares, and their partners' on the same items."""
        of_rater = self._by_choice(self._mass * self._partners)
        of_everyone = dense(self._by_profile(self._mass) @ self._counts)
        of_partners = of_everyone - self._by_choice(self._mass)
        total = np.where(self._pairings > 0, self._pairings, 1)[:, None]
        of_partners = np.where(of_partners > ROUNDING_ERROR * total, of_partners, 0)
        return of_rater / total, of_partners / total

    @cached_property
    def _observed(self) -> Array:
        return np.asarray(
            divide(self._by_rater(self._mass * self._distance_to_partners), self._pairings)
        )

    @cached_property
    def _expected(self) -> Array:
        return self._distances.across(*map(self._distances.for_chance, self.shares))

    @cached_property
    def kappa(self) -> Array:
        """Cohen's kappa on the table of a rater's labels against their partners'."""
        return np.asarray(1 - divide(self._observed, self._expected))

    def evidence(self) -> Evidence:
        votes = self.sample.votes
        rater, code = votes.rater, votes.code
        to_rater, to_partners = map(
            self._distances.apply, map(self._distances.for_chance, self.shares)
        )
        pull = self._partners * (to_partners[rater, code] - 2 * self._expected[rater])
        pull += gathered_dots(self._counts, votes.profile, to_rater, rater) - to_rater[rater, code]
        influence = (1 - self.kappa[rater]) * pull - self._distance_to_partners
        influence += self._partners * self._observed[rater]
        squared_weights = votes.square * (self._size > 1)
        effective_items = divide(self._by_rater(self._mass) ** 2, self._by_rater(squared_weights))
        if votes.cluster is None:
            units = self.items
            squares = self._by_rater(squared_weights * influence**2)
        else:
            rater_of_unit, unit = self._units
            unit_sums = tally(unit, self._mass * influence, len(rater_of_unit))
            is_paired = tally(unit, self._count, len(rater_of_unit)) > 0
            squares = tally(rater_of_unit, unit_sums**2, len(self.items))
            units = tally(rater_of_unit, 1.0 * is_paired, len(self.items))
            effective_items = np.sqrt(effective_items * units)
        se = divide(np.sqrt(divide(squares * units, units - 1)), self._expected * self._pairings)
        moments = self._distances.moments(self.sample.ratings.totals > 0)
        reach = 1.0
        if self._distances.table is not None:
            squared = self._distances.squares_to_counts(code, self._counts, votes.profile)
            mean_square = divide(self._by_rater(self._mass * squared), self._pairings)
            reach = Misses(self._observed, mean_square).reach(moments, effective_items)
        return Evidence(
            self.kappa, se, self._expected, effective_items, units - 1, 2, moments, reach=reach
        )

    @cached_property
    def fleiss_without(self) -> Array:
        """Fleiss' kappa of the others, for every rater at once: only their items change."""
        sample, size = self.sample, self._size
        mass = paired_mass(sample)
        spread = sample.spread[sample.votes.profile]
        stays_paired = size > 2
        spread_without = spread * size * self._partners - 2 * self._distance_to_partners
        spread_without *= stays_paired / np.maximum(self._partners * (size - 2), 1)
        mass_left = mass.sum() - self._by_rater(self._mass * ~stays_paired)
        mass_left = np.where(mass_left > _NO_MASS_LEFT * mass.sum(), mass_left, 0)
        change = self._by_rater(self._mass * (spread_without - spread))
        observed = divide(mass @ sample.spread + change, mass_left)

        mass_per_partner = self._mass * stays_paired / np.maximum(self._partners, 1)
        totals = (mass / sample.profiles.size) @ self._counts - self._by_choice(mass_per_partner)
        totals += dense(self._by_profile(mass_per_partner - self._mass / size) @ self._counts)
        totals = np.where(totals > ROUNDING_ERROR * mass.sum(), totals, 0)
        totals = self._distances.for_chance(totals)
        expected = divide(self._distances.across(totals, totals), mass_left**2)
        return np.asarray(1 - divide(observed, expected))

    @cached_property
    def _units(self) -> tuple[Array, Array]:
        """Each unit's rater, and each vote's unit. A unit is one rater's part of a cluster."""
        votes = self.sample.votes
        assert votes.cluster is not None
        clusters = int(votes.cluster.max()) + 1
        keys, unit = compact(
            votes.rater.astype(np.int64) * clusters + votes.cluster, len(self.items) * clusters
        )
        return keys // clusters, unit

    def _dependence(
        self, by_unit: Callable[[Array, int], Array], by_rater: Array, variance: Array
    ) -> float:
        """How many times clusters inflate the variance of a rater's sum, over all raters."""
        if self.sample.votes.cluster is None or not variance.sum() > 0:
            return 1.0
        rater, unit = self._units
        share = tally(unit, self._count, len(rater)) / np.maximum(self.items, 1)[rater]
        residual = by_unit(unit, len(rater)) - share[:, None] * by_rater[rater]
        squares = (residual**2).sum(1) / np.maximum(1 - share, 0.5)
        return max(1.0, float(squares.sum() / variance.sum()))

    @cached_property
    def stands_apart(self) -> Array:
        """Who disagrees more than they would if each item's ratings were dealt out at random.

        Two ratings always disagree with each other equally, so such items are pooled instead.
        """
        votes = self.sample.votes
        strata = self._counts.shape[0] + 1
        # The profiles' own type may be too narrow for one more.
        stratum = np.where(self._size > 2, votes.profile, np.intp(strata - 1))
        weight = np.maximum(tally(stratum, self._count, strata), 1)

        def stratum_mean(values: Array) -> Array:
            return np.asarray((tally(stratum, self._count * values, strata) / weight)[stratum])

        excess = self._distance_to_partners / np.maximum(self._partners, 1)
        excess -= stratum_mean(excess)
        square = excess * excess
        total = self._by_rater(self._count * excess)
        variance = self._by_rater(self._count * stratum_mean(square))
        third = self._by_rater(self._count * stratum_mean(square * excess))
        dependence = self._dependence(
            lambda unit, units: tally(unit, self._count * excess, units)[:, None],
            total[:, None],
            variance,
        )
        tail = _upper_tail(total, variance, third, dependence)
        is_defined = np.isfinite(self.kappa)
        median_kappa = np.median(self.kappa[is_defined]) if is_defined.any() else np.nan
        is_significant = tail < FALSE_ALARM / len(tail)
        return np.asarray(is_significant & (self.kappa < median_kappa - LEAST_GAP))

    @cached_property
    def leanings(self) -> Array:
        """By rater and category, whether they chose it clearly more often than their partners."""
        votes, counts, size = self.sample.votes, self._counts, self.sample.profiles.size
        items_rated = self._by_profile(self._count)

        def sum_of_shares(power: float) -> Array:
            """Of each category's share of an item's ratings, over each rater's items."""
            return dense((items_rated * size**-power) @ counts**power)

        by_chance = sum_of_shares(1.0)
        squares = sum_of_shares(2.0)
        excess = self.totals - by_chance
        variance = by_chance - squares
        third = by_chance - 3 * squares + 2 * sum_of_shares(3.0)

        def by_unit(unit: Array, units: int) -> Array:
            chosen = matrix(unit, votes.code, self._count, (units, counts.shape[1]))
            shares = matrix(unit, votes.profile, self._count / self._size, (units, len(size)))
            return dense(chosen) - dense(shares @ counts)

        dependence = self._dependence(by_unit, excess, variance)
        tail = _upper_tail(excess - 0.5, variance, third, dependence)
        rater_shares, partner_shares = self.shares
        lean = rater_shares - partner_shares
        # One rater's bias shifts all the others the other way, so the median is the baseline.
        gap = lean - np.maximum(np.median(lean, axis=0), 0)
        return np.asarray((tail < FALSE_ALARM / tail.size) & (gap > LEAST_GAP))
