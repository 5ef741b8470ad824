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
from accord.stats.sample import Sample
from accord.stats.weights import Distances

# The chance that one test flags any rater, if all the raters are in fact alike.
FALSE_ALARM = 0.02
# In a huge study any difference is significant, so it must also be this large.
LEAST_GAP = 0.05
_NEGLIGIBLE = 1e-9  # what rounding may leave of zero in a difference of long sums
_LEAST_EXCESS = 1.5  # standard deviations; a smaller excess is never significant
_LEAST_SKEW = 0.02  # the gamma approximation needs a positive skew


def _upper_tail(excess: Array, variance: Array, third: Array, dependence: float) -> Array:
    """From a sum's first three cumulants; a normal tail is too thin for rare disagreements."""
    from scipy.special import gammaincc

    tail, variance, third = np.ones(excess.shape), variance * dependence, third * dependence**2
    clear = (variance > _NEGLIGIBLE) & (excess > _LEAST_EXCESS * np.sqrt(np.abs(variance)))
    sd = np.sqrt(variance[clear])
    skew = np.maximum(third[clear] / sd**3, _LEAST_SKEW)
    tail[clear] = gammaincc(4 / skew**2, 4 / skew**2 + 2 * excess[clear] / sd / skew)
    return tail


@dataclass
class Standing:
    """Arrays by rater, over the items that somebody else rated too."""

    sample: Sample

    def __post_init__(self) -> None:
        sample, votes = self.sample, self.sample.votes
        self._counts, self._distances = sample.profiles.counts, sample.distances
        self._size = sample.profiles.size[votes.profile]
        self._partners = self._size - 1
        self._count, self._mass = votes.count * (self._size > 1), votes.mass * (self._size > 1)
        self._away = self._distances.to_counts(votes.code, self._counts, votes.profile)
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
        votes, unlike = self.sample.votes, self._away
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
        own = self._by_choice(self._mass * self._partners)
        rest = dense(self._by_profile(self._mass) @ self._counts) - self._by_choice(self._mass)
        total = np.where(self._pairings > 0, self._pairings, 1)[:, None]
        return own / total, np.where(rest > ROUNDING_ERROR * total, rest, 0) / total

    @cached_property
    def _observed(self) -> Array:
        return np.asarray(divide(self._by_rater(self._mass * self._away), self._pairings))

    @cached_property
    def _expected(self) -> Array:
        return self._distances.across(*self.shares)

    @cached_property
    def kappa(self) -> Array:
        """Cohen's kappa on the table of a rater's labels against their partners'."""
        return np.asarray(1 - divide(self._observed, self._expected))

    def evidence(self) -> Evidence:
        votes, who = self.sample.votes, self.sample.votes.rater
        to_own, to_rest = map(self._distances.apply, self.shares)
        pull = self._partners * (to_rest[who, votes.code] - 2 * self._expected[who])
        pull += gathered_dots(self._counts, votes.profile, to_own, who) - to_own[who, votes.code]
        score = (1 - self.kappa[who]) * pull - self._away + self._partners * self._observed[who]
        square = votes.square * (self._size > 1)
        units = self.items
        effective = divide(self._by_rater(self._mass) ** 2, self._by_rater(square))
        if votes.cluster is None:
            squares = self._by_rater(square * score**2)
        else:
            rater, unit = self._units
            squares = tally(rater, tally(unit, self._mass * score, len(rater)) ** 2, len(units))
            units = tally(rater, 1.0 * (tally(unit, self._count, len(rater)) > 0), len(units))
            effective = np.sqrt(effective * units)
        se = divide(np.sqrt(divide(squares * units, units - 1)), self._expected * self._pairings)
        moments = self._distances.moments(self.sample.ratings.totals > 0)
        return Evidence(self.kappa, se, self._expected, effective, units - 1, 2, moments)

    @cached_property
    def fleiss_without(self) -> Array:
        """Fleiss' kappa of the others, for every rater at once: only their items change."""
        sample, size, profile = self.sample, self._size, self.sample.votes.profile
        mass, spread = paired_mass(sample), sample.spread[profile]
        stays = size > 2
        left = spread * size * self._partners - 2 * self._away
        left *= stays / np.maximum(self._partners * (size - 2), 1)
        total = mass.sum() - self._by_rater(self._mass * ~stays)
        total = np.where(total > _NEGLIGIBLE * mass.sum(), total, 0)
        observed = divide(
            mass @ sample.spread + self._by_rater(self._mass * (left - spread)), total
        )
        rest = self._mass * stays / np.maximum(self._partners, 1)
        sums = (mass / sample.profiles.size) @ self._counts - self._by_choice(rest)
        sums += dense(self._by_profile(rest - self._mass / size) @ self._counts)
        sums = np.where(sums > ROUNDING_ERROR * mass.sum(), sums, 0)
        return np.asarray(
            1 - divide(observed, divide(self._distances.across(sums, sums), total**2))
        )

    @cached_property
    def _units(self) -> tuple[Array, Array]:
        """Each rater's clusters: whose each is, and the one that each vote belongs to."""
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
        votes, strata = self.sample.votes, self._counts.shape[0] + 1
        # The profiles' own type may be too narrow for one more.
        stratum = np.where(self._size > 2, votes.profile, np.intp(strata - 1))
        weight = np.maximum(tally(stratum, self._count, strata), 1)

        def typical(values: Array) -> Array:
            return np.asarray((tally(stratum, self._count * values, strata) / weight)[stratum])

        excess = self._away / np.maximum(self._partners, 1)
        excess -= typical(excess)
        square = excess * excess
        cumulants = excess, typical(square), typical(square * excess)
        total, variance, third = (self._by_rater(self._count * each) for each in cumulants)
        dependence = self._dependence(
            lambda unit, units: tally(unit, self._count * excess, units)[:, None],
            total[:, None],
            variance,
        )
        tail = _upper_tail(total, variance, third, dependence)
        known = np.isfinite(self.kappa)
        usual = np.median(self.kappa[known]) if known.any() else np.nan
        return np.asarray((tail < FALSE_ALARM / len(tail)) & (self.kappa < usual - LEAST_GAP))

    @cached_property
    def leanings(self) -> Array:
        """By rater and category: chosen clearly more often than by others on the same items."""
        met, counts, size = self._by_profile(self._count), self._counts, self.sample.profiles.size
        first, second, third = (dense((met * size**-n) @ counts**n) for n in (1.0, 2.0, 3.0))
        votes, excess, variance = self.sample.votes, self.totals - first, first - second

        def by_unit(unit: Array, units: int) -> Array:
            chosen = matrix(unit, votes.code, self._count, (units, counts.shape[1]))
            shares = matrix(unit, votes.profile, self._count / self._size, (units, len(size)))
            return dense(chosen) - dense(shares @ counts)

        dependence = self._dependence(by_unit, excess, variance)
        tail = _upper_tail(excess - 0.5, variance, first - 3 * second + 2 * third, dependence)
        lean = self.shares[0] - self.shares[1]
        # One rater's bias shifts all the others the other way, so the median is the baseline.
        gap = lean - np.maximum(np.median(lean, axis=0), 0)
        return np.asarray((tail < FALSE_ALARM / tail.size) & (gap > LEAST_GAP))
