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
    """Of the two variances over the error's, with the mean and the error's variance profiled out.

    It takes log(1 + ratio × scores per level) × √levels, which is 0 at 0 and nearly quadratic.
    """

    def __init__(self, sums: Sums) -> None:
        self.sums = sums
        levels = np.array([sums.items.sum(), sums.raters][: 1 + bool(sums.raters)])
        self.stretch, self.per_level = np.sqrt(levels), sums.scores / levels
        self.squares = math.nan  # the residual's, at the latest point

    def point(self, ratios: Array) -> Array:
        return np.asarray(np.log1p(ratios * self.per_level) * self.stretch)

    def ratios(self, point: Array) -> Array:
        return np.asarray(np.expm1(point / self.stretch) / self.per_level)

    def __call__(self, point: Array) -> tuple[float, Array]:
        """The deviance and its gradient."""
        progress.report("Fitting the variances", 0)
        sizes, items, between, within = self.sums
        item, rater = (*(ratios := self.ratios(point)), 0.0)[:2]
        growth, free = 1 + item * sizes, self.sums.scores - 1
        # The items are absorbed, then the mean; `slope` is each matrix's derivative by `item`.
        gram = within + np.tensordot(1 / (sizes * growth), between, 1)
        slope = -np.tensordot(growth**-2, between, 1)
        ones, share = gram[-2, -2], gram[-2] / gram[-2, -2]
        deviance, by_item = items @ np.log(growth) + math.log(ones), slope[-2, -2] / ones
        half = np.outer(share, slope[-2] - share * slope[-2, -2] / 2)
        gram, slope = gram - ones * np.outer(share, share), slope - half - half.T
        links, totals = gram[:-2, :-2], gram[:-2, -1]
        system = np.eye(len(links)) + rater * links
        deviance += 2 * np.log(np.linalg.cholesky(system).diagonal()).sum()
        inverse = np.linalg.inv(system)
        pull = inverse @ totals
        self.squares = float(gram[-1, -1] - rater * pull @ totals)
        fitted = np.append(-rater * pull, [0, 1])
        by_item += items @ (sizes / growth) + rater * np.vdot(inverse, slope[:-2, :-2])
        by_item += free * (fitted @ slope @ fitted) / self.squares
        by_rater = np.vdot(inverse, links) - free * (pull @ pull) / self.squares
        chain = (ratios + 1 / self.per_level) / self.stretch
        return deviance + free * math.log(self.squares), np.array([by_item, by_rater])[
            : len(point)
        ] * chain


def reml(sums: Sums, ratios: list[float]) -> tuple[float, float, float] | None:
    """The item's, the rater's and the error's variance, from a guess at the ratios of the first
    two to the last. None if the fit fails."""
    from scipy.optimize import minimize, root

    deviance = _Deviance(sums)
    bounds = [(0, _MOST_LOG_RATIO * each) for each in deviance.stretch]
    try:
        start = deviance.point(np.array(ratios[: len(bounds)]))
        settings: Any = {"ftol": 0, "gtol": _CONVERGED / 10, "maxiter": 100}
        point = minimize(
            deviance, start, jac=True, method="L-BFGS-B", bounds=bounds, options=settings
        ).x
        # A large deviance is too flat in floating point to show the last digits; its slope is not.
        if (is_free := point > 0).any():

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
    item, rater = (*deviance.ratios(point).tolist(), 0.0)[:2]
    return item * error, rater * error, error
