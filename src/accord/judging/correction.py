"""A model's mean over all items, corrected by the humans' sample.

This is prediction-powered inference with power tuning (Angelopoulos, Duchi and Zrnic 2023).
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from accord.common.result_parts import Interval
from accord.data.matrices import Array, tally
from accord.stats.accuracy import Share
from accord.stats.interval import difference_limits

FEWEST_LABELLED = 3  # independent units with a human's label, for an interval


class Correction(NamedTuple):
    estimate: float
    ci: Interval | None
    model_alone: float
    humans_alone: float
    humans_alone_ci: Interval | None
    labelled: int
    unchecked: int
    more_to_halve: int | None
    errors: Array  # each unit's part in the estimate's error


def corrected(
    model: Array, humans: Array, copies: Array, unit: Array, level: float, *, is_share: bool
) -> Correction:
    """The arrays have an entry for each item; `humans` is NaN where no human rated it.

    `unit` is a code for what was sampled. An item's `copies` are independent of each other.
    """
    is_labelled = ~np.isnan(humans)
    humans = np.nan_to_num(humans)
    in_sample, in_rest = copies * is_labelled, copies * ~is_labelled
    labelled, rest, total = int(in_sample.sum()), int(in_rest.sum()), int(copies.sum())
    model_alone = float(copies @ model / total)
    humans_alone = float(in_sample @ humans / labelled)
    model_deviation = model - in_sample @ model / labelled
    human_deviation = humans - humans_alone
    covariance = in_sample @ (model_deviation * human_deviation) / labelled
    model_variance = copies @ (model - model_alone) ** 2 / total
    slope = float(covariance / model_variance) if model_variance > 0 else 0.0
    trust = min(max(slope * rest / total, 0.0), 1.0)  # the authors' lambda
    shift = float(in_rest @ model_deviation / rest) if rest else 0.0
    estimate = humans_alone + trust * shift

    def by_unit(errors: Array) -> Array:
        return tally(unit, np.sqrt(copies) * errors, int(unit.max()) + 1)

    are_counted = bool((copies > 1).any())
    units = labelled if are_counted else len(np.unique(unit[is_labelled]))
    small_sample = math.sqrt(units / max(units - 1 - (trust > 0), 1))
    missed = is_labelled * (human_deviation - trust * model_deviation) / labelled
    unchecked = ~is_labelled * trust * (model_deviation - shift) / max(rest, 1)
    errors = by_unit(small_sample * missed + unchecked)
    # A sample may hold none of the model's misses, so one more is allowed for.
    one_miss = trust * (1 if is_share else math.sqrt(model_variance)) / labelled
    variance = float(errors @ errors) + one_miss**2
    own_errors = by_unit(is_labelled * human_deviation / labelled)
    own_variance = float(own_errors @ own_errors) * units / max(units - 1, 1)
    ci = _interval(estimate, variance, units, level, is_share)
    explained = max(slope, 0) * covariance
    needed = _labels_to_halve(variance, explained / total, own_variance, labelled, total)
    return Correction(
        estimate=estimate,
        ci=ci,
        model_alone=model_alone,
        humans_alone=humans_alone,
        humans_alone_ci=_interval(humans_alone, own_variance, units, level, is_share),
        labelled=labelled,
        unchecked=rest,
        more_to_halve=needed - labelled if ci else None,
        errors=errors,
    )


def _interval(
    estimate: float, variance: float, units: int, level: float, is_share: bool
) -> Interval | None:
    """Wilson's interval for a share, on as many items as would vary as much; else Student's."""
    from scipy.special import stdtrit

    if units < FEWEST_LABELLED:
        return None
    t = float(stdtrit(units - 1, (1 + level) / 2))
    if not is_share:
        half_width = t * math.sqrt(variance)
        return (estimate - half_width, estimate + half_width) if variance > 0 else None
    nearest = min(max(estimate, 0.0), 1.0)  # a correction can overshoot
    spread = nearest * (1 - nearest)
    effective_items: float = units  # with no spread, each unit counts as one item
    if spread > 0 and variance > 0:
        effective_items = spread / variance * (NormalDist().inv_cdf((1 + level) / 2) / t) ** 2
    return Share(np.array([units]), np.array([nearest]), np.array([effective_items])).intervals(
        level
    )[0]


def _labels_to_halve(
    variance: float, floor: float, own_variance: float, labelled: int, total: int
) -> int:
    """Returns how many items humans would have to rate in all.

    While unchecked items last, all of the variance but its `floor` falls in proportion. Past
    them the model adds nothing, and the humans' `own_variance` does.
    """
    if not variance:  # a share with no spread has an interval that narrows as 1 / n
        return 2 * labelled
    goal = variance / 4
    needed = labelled * (variance - floor) / (goal - floor) if goal > floor else math.inf
    return math.ceil(needed if needed <= total else max(total, labelled * own_variance / goal))


def interval_of_difference(first: Correction, second: Correction) -> Interval | None:
    """The interval of the first minus the second, which may share their units."""
    if first.ci is None or second.ci is None:
        return None
    shared = min(len(first.errors), len(second.errors))
    norms = math.sqrt((first.errors @ first.errors) * (second.errors @ second.errors))
    correlation = float(first.errors[:shared] @ second.errors[:shared] / norms) if norms else 0.0
    return difference_limits(
        (second.estimate, *second.ci), (first.estimate, *first.ci), correlation
    )
