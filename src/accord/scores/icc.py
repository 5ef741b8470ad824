"""The six intraclass correlations of Shrout & Fleiss (1979), and their intervals."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from accord.data.estimate import Inference
from accord.data.matrices import ROUNDING_ERROR, compact
from accord.scores.variances import ScoreModel, Variances
from accord.stats.chance import divide

_FEWEST_UNITS = 3


def has_raters(form: str) -> bool:
    """Whether the model has a term for the rater, which the one-way ICC(1) lacks."""
    return not form.startswith("icc1")


def is_absolute(form: str) -> bool:
    """Whether a rater's steady offset counts as disagreement; ICC(3) measures consistency."""
    return not form.startswith("icc3")


def icc(form: str, variances: Variances) -> Any:
    return _stepped_up(form, variances, variances.reliability(is_absolute=is_absolute(form)))


def _stepped_up(form: str, variances: Variances, single: Any) -> Any:
    """One score's reliability; for a k form, stepped up to the mean's (Spearman-Brown)."""
    if not form.endswith("k"):
        return single
    k = variances.design.averaged
    denominator = 1 + (k - 1) * single
    return divide(k * single, denominator * (denominator > ROUNDING_ERROR))


def f_interval(form: str, variances: Variances, level: float) -> Inference:
    """McGraw & Wong's (1996) interval, on the mean squares that these variances imply."""
    from scipy.special import fdtrc, fdtri

    item_df, rater_df, error_df, per_item, per_rater, _ = variances.design
    ms_error = variances.error
    if ms_error == 0:
        return Inference(reason="The scores have no residual variance, so F is undefined.")
    ms_items = max(ms_error + per_item * variances.item, 0)
    ms_raters = ms_error + per_rater * variances.rater
    p_value = float(fdtrc(item_df, error_df, ms_items / ms_error))
    df = error_df
    leniency = 0.0
    if has_raters(form) and is_absolute(form):  # Satterthwaite's degrees of freedom
        single = variances.reliability(is_absolute=True)
        leniency = per_item * variances.rater
        of_raters = per_item * single * ms_raters / ms_error
        of_error = per_rater * (1 + (per_item - 1) * single) - per_item * single
        df = divide((of_raters + of_error) ** 2, of_raters**2 / rater_df + of_error**2 / error_df)
    quantile = (1 + level) / 2
    ends = [
        divide(f * ms_items - ms_error, f * ms_items + (per_item - 1) * ms_error + leniency)
        for f in (1 / fdtri(item_df, df, quantile), fdtri(df, item_df, quantile))
    ]
    covers = "new items and new raters" if is_absolute(form) else "new items, the same raters"
    return _with_interval(
        form, variances, ends, Inference(p_value=p_value, method="F", covers=covers)
    )


def _with_interval(form: str, variances: Variances, single_ends: Any, test: Inference) -> Inference:
    """`test` with an interval on the form's scale, from the ends for a single score."""
    low, high = (float(_stepped_up(form, variances, end)) for end in single_ends)
    if not low < high:
        return Inference(p_value=test.p_value, reason="These scores leave the interval undefined.")
    return replace(test, ci=(low, high))


def jackknife_interval(form: str, model: ScoreModel, whole: Variances, level: float) -> Inference:
    """The interval for clusters or item weights, which F cannot allow for.

    It is symmetric on the scale of log F.
    """
    from scipy.special import stdtr, stdtrit

    items = model.table.ratings.items
    per_item = whole.design.per_item
    used = model.is_used[items.row]
    codes = items.unit
    units, unit = compact(codes[used], int(codes.max()) + 1)
    if len(units) < _FEWEST_UNITS or (items.cluster is None and items.count is not None):
        return Inference(reason="This interval leaves out each cluster in turn, and needs three.")
    mass = (items.copies * items.unit_weight)[used]
    replicates = model.leaving_out(unit, items.row[used], mass, items.copies[used])
    if replicates is None:
        return Inference(reason="Without some of the items, the variances cannot be fitted.")

    def log_f_of(variances: Variances) -> Any:
        single = variances.reliability(is_absolute=is_absolute(form))
        return np.log(np.divide(1 + (per_item - 1) * single, 1 - single))

    with np.errstate(all="ignore"):
        log_f = log_f_of(whole)
        replicate_log_f = log_f_of(replicates)
        df = len(replicate_log_f) - 1
        log_f_se = math.sqrt(df * replicate_log_f.var())
        se = math.sqrt(df * icc(form, replicates).var())
        t = stdtrit(df, (1 + level) / 2)
        f_ends = np.exp(log_f + np.array([-1, 1]) * t * log_f_se)
        p_value = float(2 * stdtr(df, -abs(log_f) / log_f_se))
        ends = (f_ends - 1) / (f_ends + per_item - 1)
    covers = f"new {'items' if items.cluster is None else 'clusters'}, the same raters"
    return _with_interval(form, whole, ends, Inference(se, None, p_value, "jackknife", covers))


def between_units(form: str, model: ScoreModel, whole: Variances, level: float) -> Inference:
    """The jackknife interval. It holds raters fixed, so for ICC(2) it is widened to cover F's."""
    jackknife = jackknife_interval(form, model, whole, level)
    f_ends = f_interval(form, whole, level).ci if has_raters(form) and is_absolute(form) else None
    if not (jackknife.ci and f_ends and jackknife.covers):
        return jackknife
    ends = min(jackknife.ci[0], f_ends[0]), max(jackknife.ci[1], f_ends[1])
    return replace(jackknife, ci=ends, covers=jackknife.covers.replace(", the same", " and new"))
