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

    @property
    def size(self) -> Any:
        """The study's size, discounted for skew."""
        return self.items * self.expected / self.moments.mean

    @property
    def real_share(self) -> Any:
        return self.size * self.se / (self.size + 4) / self.plus_four()[1]

    def plus_four(self) -> tuple[Any, Any]:
        """The centre and spread after pooling with two unanimous and two random items.

        accord's own extension of Agresti & Coull (1998); docs/methods.md derives it.
        """
        k, m, uniform = self.estimate, self.ratings_per_item, self.moments.mean
        cells = self.moments.variance + 2 * (m - 2) * self.moments.row_mean_variance
        random_item = cells / (uniform**2 * m * (m - 1) / 2)
        size = self.size
        centre = (size * k + 2) / (size + 4)
        squares = (size * self.se) ** 2 + size * (k - centre) ** 2
        squares += 2 * (1 - centre) ** 2 + 2 * (centre**2 + random_item)
        return centre, np.sqrt(squares) / (size + 4)

    def limits(self, method: str, level: float) -> tuple[Any, Any]:
        from scipy.special import stdtrit

        t, k = stdtrit(self.df, (1 + level) / 2), self.estimate
        if method == "wald":
            return k - t * self.se, k + t * self.se
        centre, spread = self.plus_four()
        return (
            np.minimum(k, np.maximum(centre - t * spread, self.floor)),
            np.maximum(k, np.minimum(centre + t * spread, 1.0)),
        )

    def intervals(self, options: EstimateOptions) -> list[tuple[float, float] | None]:
        """For evidence in arrays: None where the estimate is undefined or rests on one unit."""
        with np.errstate(all="ignore"):
            low, high = self.limits(options.interval, options.confidence_level)
        ends = zip(low.tolist(), high.tolist(), strict=True)
        return [(start, end) if end - start > _NO_WIDTH else None for start, end in ends]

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


def unit_scores(name: str, sample: Sample, found: Fit) -> tuple[Array, Array]:
    """Each item's share of the estimate's error, with the item's position."""
    items, used = sample.ratings.items, rows_used(name, sample)
    kept = used[items.row]
    scores = found.influence()[items.row] * items.copies * items.unit_weight
    return items.position[kept], scores[kept] / (sample.mass @ used)


def _total(mass: Array, by_row: Array) -> Any:
    """`mass @ by_row`. BLAS would share a long sum among threads, at more cost than gain."""
    return np.einsum("...i,i", mass, by_row.astype(mass.dtype))


def evidence(name: str, sample: Sample, found: Fit) -> Evidence:
    ratings, items = sample.ratings, sample.ratings.items
    sizes, used = ratings.rows.size, rows_used(name, sample)
    paired, square = sizes > 1, ratings.weight_sums(2)
    paired_mass = _total(sample.mass, paired)
    effective, df = paired_mass**2 / _total(square, paired), ratings.frequency @ paired - 1
    units: Any
    if items.cluster is None:
        units = ratings.frequency @ used
        squares = (square * used * found.influence() ** 2).sum(-1)
        if name in ("conger", "cohen") and ratings.patterns is None:
            squares = max(squares + summarised_conger_squares(sample, found), 0)
        squares /= _total(sample.mass, used) ** 2
    else:
        position, scores = unit_scores(name, sample, found)
        clusters, cluster = compact(items.cluster.codes[position], len(items.cluster.names))
        units = len(clusters)
        squares = (tally(cluster, scores, units) ** 2).sum()
        effective, df = math.sqrt(effective * units), min(df, units - 1)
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
    value, expected = found.value, found.expected
    return Evidence(value, se, expected, effective, df, mean_size, moments, floor)


def as_a_kappa(name: str, known: Evidence) -> Evidence:
    """Percent agreement's interval is worked out as Randolph's, and mapped back."""
    if name != "percent":
        return known
    by_chance = known.moments.mean
    value, se = 1 - divide(1 - known.estimate, by_chance), divide(known.se, by_chance)
    return replace(known, estimate=value, se=se, expected=by_chance)


def on_own_scale(name: str, known: Evidence, value: Any) -> Any:
    return 1 - known.moments.mean * (1 - value) if name == "percent" else value


def covered(sample: Sample) -> str:
    return "new items" if sample.ratings.items.cluster is None else "new clusters"


def closed_forms(
    name: str, sample: Sample, found: Fit, options: EstimateOptions
) -> list[Inference]:
    """One for a study, or one for each in a stack."""
    return inferences(name, evidence(name, sample, found), covered(sample), options)


def inferences(
    name: str, known: Evidence, covers: str, options: EstimateOptions
) -> list[Inference]:
    se, method = known.se, options.interval
    with np.errstate(all="ignore"):  # what has no interval is sorted out below
        known = as_a_kappa(name, known)
        ends = (
            on_own_scale(name, known, end) for end in known.limits(method, options.confidence_level)
        )
        p_value = known.p_value(method, 1 - 1 / known.moments.mean if name == "percent" else 0.0)
        real_share = 1.0 if method == "wald" else known.real_share
        columns = np.broadcast_arrays(known.df, known.expected, se, *ends, p_value, real_share)

    def inference(df: float, chance: float, se: float, *figures: float) -> Inference:
        if df < 1:
            units = covers.removeprefix("new ")
            return Inference(reason=f"An interval needs two or more {units} with two ratings.")
        if chance == 0:
            return Inference(0.0, reason="With one category, no disagreement was possible.")
        if method == "wald" and se < _NO_WIDTH:
            return Inference(se, reason="The standard error is 0, so a Wald interval has no width.")
        low, high, p, real = figures
        return Inference(se, (low, high), p, method, f"{covers}, the same raters", real_share=real)

    return [inference(*row) for row in np.array(columns, dtype=float).reshape(7, -1).T.tolist()]


def difference_limits(
    earlier: tuple[float, float, float], later: tuple[float, float, float], correlation: float
) -> tuple[float, float]:
    """MOVER (Zou & Donner 2008) for later - earlier, each as estimate, lower and upper end."""

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    (a, a_low, a_high), (b, b_low, b_high) = earlier, later
    return b - a - reach(b - b_low, a_high - a), b - a + reach(b_high - b, a - a_low)
