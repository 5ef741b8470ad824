"""Standard errors from influence values, and the closed-form intervals."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from accord.data.estimate import Inference
from accord.data.matrices import ROUNDING_ERROR, Array, compact, tally
from accord.options.declarations import EstimateOptions
from accord.stats.chance import Fit, divide
from accord.stats.coefficients import PAIRED_ONLY, distances_of, summarised_conger_squares
from accord.stats.misses import Misses
from accord.stats.sample import Sample
from accord.stats.weights import Moments

_ON_DECLARED_CATEGORIES = ("percent", "randolph", "gwet")
NO_VARIANCE = 1e-30  # a smaller sum of squared influence values is zero but for rounding
_NO_WIDTH = 1e-14  # a smaller width or standard error is zero but for rounding


@dataclass(frozen=True)
class Evidence:
    """What a closed-form interval rests on. The fields may be arrays, for many at once."""

    estimate: Any
    se: Any
    expected: Any  # disagreement by chance
    items: Any  # their effective number
    df: Any
    ratings_per_item: Any
    moments: Moments
    floor: float = -1.0
    reach: Any = 1.0  # how far the added items lie from the estimate, as a share of the whole way

    @property
    def size(self) -> Any:
        """The study's size, discounted for skew."""
        return self.items * self.expected / self.moments.mean

    @property
    def real_share(self) -> Any:
        """The part of the plus-four spread that the real items give."""
        _, spread = self.plus_four()
        return self.size * self.se / (self.size + 4) / spread

    def plus_four(self) -> tuple[Any, Any]:
        """The centre and spread after pooling with two unanimous and two random items.

        With weights, these are drawn toward the estimate where raters miss by little. It is
        accord's own extension of Agresti & Coull (1998); docs/intervals.md has the recipe.
        """
        estimate, size, moments = self.estimate, self.size, self.moments
        m = self.ratings_per_item
        cell_variance = moments.variance + 2 * (m - 2) * moments.row_mean_variance
        random_item_variance = cell_variance / (moments.mean**2 * m * (m - 1) / 2)
        unanimous = 1 - (1 - self.reach) * (1 - estimate)
        random = (1 - self.reach) * estimate
        centre = (size * estimate + 2 * (unanimous + random)) / (size + 4)
        real_squares = (size * self.se) ** 2 + size * (estimate - centre) ** 2
        unanimous_squares = 2 * (unanimous - centre) ** 2
        random_squares = 2 * ((random - centre) ** 2 + self.reach**2 * random_item_variance)
        squares = real_squares + (unanimous_squares + random_squares)
        return centre, np.sqrt(squares) / (size + 4)

    def limits(self, method: str, level: float) -> tuple[Any, Any]:
        from scipy.special import stdtrit

        t = stdtrit(self.df, (1 + level) / 2)
        estimate = self.estimate
        if method == "wald":
            return estimate - t * self.se, estimate + t * self.se
        centre, spread = self.plus_four()
        return (
            np.minimum(estimate, np.maximum(centre - t * spread, self.floor)),
            np.maximum(estimate, np.minimum(centre + t * spread, 1.0)),
        )

    def intervals(self, options: EstimateOptions) -> list[tuple[float, float] | None]:
        """An interval for each entry; None where it is undefined or rests on one unit."""
        with np.errstate(all="ignore"):
            lows, highs = self.limits(options.interval, options.confidence_level)
        ends = zip(lows.tolist(), highs.tolist(), strict=True)
        return [(low, high) if high - low > _NO_WIDTH else None for low, high in ends]

    def p_value(self, method: str, null: Any) -> Any:
        """The level at which the interval just reaches `null`."""
        from scipy.special import stdtr

        centre, spread = (self.estimate, self.se) if method == "wald" else self.plus_four()
        # Where the estimate and the centre lie on either side of `null`, every level holds it.
        is_held = (abs(self.estimate - null) < ROUNDING_ERROR) | (
            (centre - null) * (self.estimate - null) <= 0
        )
        return np.where(is_held, 1.0, 2 * stdtr(self.df, -abs(centre - null) / spread))


def rows_used(name: str, sample: Sample) -> Array:
    sizes = sample.ratings.rows.size
    return np.asarray(sizes > (1 if name in PAIRED_ONLY else 0))


def unit_scores(name: str, sample: Sample, fitted: Fit) -> tuple[Array, Array]:
    """Each item's position, and its share of the estimate's error."""
    items = sample.ratings.items
    used = rows_used(name, sample)
    kept = used[items.row]
    scores = fitted.influence()[items.row] * items.copies * items.unit_weight
    return items.position[kept], scores[kept] / (sample.mass @ used)


def _total(mass: Array, by_row: Array) -> Any:
    """`mass @ by_row`. BLAS would share a long sum among threads, at more cost than gain."""
    return np.einsum("...i,i", mass, by_row.astype(mass.dtype))


def misses_of(name: str, sample: Sample) -> Misses | None:
    """Returns the means over the items with two ratings; None without weights."""
    if sample.distances.table is None:
        return None
    distances = distances_of(name, sample)
    if distances is not sample.distances:
        sample = replace(sample, distances=distances)
    mass = sample.profiles.gather(sample.mass) * (sample.pairings > 0)
    return Misses(
        divide(_total(mass, sample.spread), mass.sum(-1)),
        divide(_total(mass, sample.squared_spread), mass.sum(-1)),
    )


def evidence(name: str, sample: Sample, fitted: Fit) -> Evidence:
    ratings, items = sample.ratings, sample.ratings.items
    sizes = ratings.rows.size
    used = rows_used(name, sample)
    paired = sizes > 1
    squared_weights = ratings.weight_sums(2)
    paired_mass = _total(sample.mass, paired)
    effective_items = paired_mass**2 / _total(squared_weights, paired)
    df = ratings.frequency @ paired - 1
    units: Any
    if items.cluster is None:
        units = ratings.frequency @ used
        squares = (squared_weights * used * fitted.influence() ** 2).sum(-1)
        if name in ("conger", "cohen") and ratings.patterns is None:
            squares = max(squares + summarised_conger_squares(sample, fitted), 0)
        squares /= _total(sample.mass, used) ** 2
    else:
        position, scores = unit_scores(name, sample, fitted)
        clusters, cluster = compact(items.cluster.codes[position], len(items.cluster.names))
        units = len(clusters)
        squares = (tally(cluster, scores, units) ** 2).sum()
        effective_items = math.sqrt(effective_items * units)
        df = min(df, units - 1)
    distances = distances_of(name, sample)
    if name in _ON_DECLARED_CATEGORIES:
        moments = distances.moments()
        floor = 1 - divide(moments.largest, moments.mean)
    else:
        profiles = sample.profiles
        moments = distances.moments(profiles.gather(sample.mass * used) @ profiles.counts > 0)
        floor = -1.0
    se = np.sqrt(divide(squares * units, units - 1))
    mean_size = _total(sample.mass, paired * sizes) / paired_mass
    misses = misses_of(name, sample)
    reach = 1.0 if misses is None else misses.reach(moments, effective_items)
    return Evidence(
        fitted.value, se, fitted.expected, effective_items, df, mean_size, moments, floor, reach
    )


def as_a_kappa(name: str, basis: Evidence) -> Evidence:
    """Percent agreement's interval is worked out as Randolph's, and mapped back."""
    if name != "percent":
        return basis
    by_chance = basis.moments.mean
    kappa = 1 - divide(1 - basis.estimate, by_chance)
    return replace(basis, estimate=kappa, se=divide(basis.se, by_chance), expected=by_chance)


def on_own_scale(name: str, basis: Evidence, kappa: Any) -> Any:
    """A value from `as_a_kappa`, mapped back to the coefficient's scale."""
    return 1 - basis.moments.mean * (1 - kappa) if name == "percent" else kappa


def covered(sample: Sample) -> str:
    return "new items" if sample.ratings.items.cluster is None else "new clusters"


def closed_forms(
    name: str, sample: Sample, fitted: Fit, options: EstimateOptions
) -> list[Inference]:
    """The inference of a study, or of each study in a stack."""
    return inferences(name, evidence(name, sample, fitted), covered(sample), options)


def inferences(
    name: str, basis: Evidence, covers: str, options: EstimateOptions
) -> list[Inference]:
    method = options.interval
    with np.errstate(all="ignore"):  # what has no interval is sorted out below
        kappa = as_a_kappa(name, basis)
        limits = kappa.limits(method, options.confidence_level)
        ends = [on_own_scale(name, kappa, end) for end in limits]
        null = 1 - 1 / kappa.moments.mean if name == "percent" else 0.0
        p_value = kappa.p_value(method, null)
        real_share = 1.0 if method == "wald" else kappa.real_share
        columns = np.broadcast_arrays(
            kappa.df, kappa.expected, basis.se, *ends, p_value, real_share
        )

    def inference(
        df: float, expected: float, se: float, low: float, high: float, p: float, real: float
    ) -> Inference:
        if df < 1:
            units = covers.removeprefix("new ")
            return Inference(reason=f"An interval needs two or more {units} with two ratings.")
        if expected == 0:
            return Inference(0.0, reason="With one category, no disagreement was possible.")
        if method == "wald" and se < _NO_WIDTH:
            return Inference(se, reason="The standard error is 0, so a Wald interval has no width.")
        return Inference(se, (low, high), p, method, f"{covers}, the same raters", real_share=real)

    by_study = np.array(columns, dtype=float).reshape(len(columns), -1).T
    return [inference(*figures) for figures in by_study.tolist()]


def difference_limits(
    earlier: tuple[float, float, float], later: tuple[float, float, float], correlation: float
) -> tuple[float, float]:
    """MOVER (Zou & Donner 2008) for later - earlier, each as estimate, lower and upper end."""

    def reach(first: float, second: float) -> float:
        return math.sqrt(max(first**2 + second**2 - 2 * correlation * first * second, 0))

    before, before_low, before_high = earlier
    after, after_low, after_high = later
    difference = after - before
    below = reach(after - after_low, before_high - before)
    above = reach(after_high - after, before - before_low)
    return difference - below, difference + above
