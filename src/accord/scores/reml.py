"""The variances in score = mean + item + rater + error, by restricted maximum likelihood."""

import math
from typing import Any

import numpy as np

from accord.data import progress
from accord.data.matrices import Array
from accord.scores.score_table import Sums

_MOST_LOG_RATIO = 32.0
_CONVERGED = 1e-3  # the deviance's slope, in units in which its curvature is near 1


class _Deviance:
    """The deviance, as a function of the item's and the rater's variance over the error's.

    The mean and the error's variance are profiled out. A point has, for each of the ratios,
    log(1 + ratio × scores per level) × √levels, which is 0 at 0 and makes it nearly quadratic.
    """

    def __init__(self, sums: Sums) -> None:
        self.sums = sums
        levels = np.array([sums.items.sum(), sums.raters][: 1 + bool(sums.raters)])
        self.stretch = np.sqrt(levels)
        self.per_level = sums.scores / levels
        self.squares = math.nan  # the residual's, at the latest point

    def point(self, ratios: Array) -> Array:
        return np.asarray(np.log1p(ratios * self.per_level) * self.stretch)

    def ratios(self, point: Array) -> Array:
        return np.asarray(np.expm1(point / self.stretch) / self.per_level)

    def __call__(self, point: Array) -> tuple[float, Array]:
        """The deviance and its gradient."""
        progress.report("Fitting the variances", 0)
        sizes, items, between, within = self.sums
        ratios = self.ratios(point)
        item_ratio, rater_ratio = _item_and_rater(ratios)
        inflation = 1 + item_ratio * sizes
        df = self.sums.scores - 1

        # The items are absorbed. `slope` is always the derivative of `gram` by `item_ratio`.
        gram = within + np.tensordot(1 / (sizes * inflation), between, 1)
        slope = -np.tensordot(inflation**-2, between, 1)

        # Then the mean, whose column is the last but one.
        mean_precision = gram[-2, -2]
        on_mean = gram[-2] / mean_precision
        deviance = items @ np.log(inflation) + math.log(mean_precision)
        by_item = slope[-2, -2] / mean_precision
        half_change = np.outer(on_mean, slope[-2] - on_mean * slope[-2, -2] / 2)
        gram = gram - mean_precision * np.outer(on_mean, on_mean)
        slope = slope - half_change - half_change.T

        # Then the raters.
        links = gram[:-2, :-2]
        totals = gram[:-2, -1]
        system = np.eye(len(links)) + rater_ratio * links
        deviance += 2 * np.log(np.linalg.cholesky(system).diagonal()).sum()
        inverse = np.linalg.inv(system)
        pull = inverse @ totals
        self.squares = float(gram[-1, -1] - rater_ratio * pull @ totals)
        deviance += df * math.log(self.squares)

        to_residual = np.append(-rater_ratio * pull, [0, 1])
        by_item += items @ (sizes / inflation) + rater_ratio * np.vdot(inverse, slope[:-2, :-2])
        by_item += df * (to_residual @ slope @ to_residual) / self.squares
        by_rater = np.vdot(inverse, links) - df * (pull @ pull) / self.squares
        by_ratio = np.array([by_item, by_rater])[: len(point)]
        ratio_by_point = (ratios + 1 / self.per_level) / self.stretch
        return deviance, by_ratio * ratio_by_point


def _item_and_rater(ratios: Array) -> tuple[float, float]:
    """The two ratios. In a model without raters, theirs is 0."""
    return float(ratios[0]), float(ratios[1]) if len(ratios) > 1 else 0.0


def reml(sums: Sums, ratios: list[float]) -> tuple[float, float, float] | None:
    """The item's, the rater's and the error's variance, from a guess at the ratios of the first
    two to the last. None if the fit fails."""
    from scipy.optimize import minimize, root

    deviance = _Deviance(sums)
    bounds = [(0, _MOST_LOG_RATIO * stretch) for stretch in deviance.stretch]
    try:
        start = deviance.point(np.array(ratios[: len(bounds)]))
        settings: Any = {"ftol": 0, "gtol": _CONVERGED / 10, "maxiter": 100}
        point = minimize(
            deviance, start, jac=True, method="L-BFGS-B", bounds=bounds, options=settings
        ).x
        # A large deviance is too flat in floating point to show the last digits; its slope is not.
        is_free = point > 0
        if is_free.any():

            def slope_at(free: Array) -> Array:
                point[is_free] = np.maximum(free, 0)
                return np.asarray(deviance(point)[1][is_free])

            slope_at(root(slope_at, point[is_free], tol=1e-12).x)
        slope = deviance(point)[1]
    except (np.linalg.LinAlgError, ValueError, OverflowError):
        return None
    if not (abs(np.where(point > 0, slope, np.minimum(slope, 0))) < _CONVERGED).all():
        return None
    error = deviance.squares / (sums.scores - 1)
    item_ratio, rater_ratio = _item_and_rater(deviance.ratios(point))
    return item_ratio * error, rater_ratio * error, error
