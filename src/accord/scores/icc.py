"""The six intraclass correlations of Shrout & Fleiss (1979), and their intervals."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from accord.data.estimate import Inference
from accord.data.matrices import ROUNDING_ERROR, compact
from accord.scores.variances import Design, ScoreModel, Variances
from accord.stats.chance import divide

_FEWEST_UNITS = 3
NEW_RATERS = "new items and new raters"
FOR_THE_POOL = "widened for raters who score many items"
SAME_RATERS = "new items, the same raters"


def has_raters(form: str) -> bool:
    """Whether the model has a term for the rater, which the one-way ICC(1) lacks."""
    return not form.startswith("icc1")


def is_absolute(form: str) -> bool:
    """Whether a rater's steady offset counts as disagreement; ICC(3) measures consistency."""
    return not form.startswith("icc3")


def offsets_counted(form: str, design: Design) -> float:
    """The share of the raters' variance that the form counts as noise.

    With gaps, ICC(3,k) is ten Hove's ICC(Q,k): offsets blur the means of items whose raters differ.
    """
    if form == "icc3k":
        return design.unshared
    return float(has_raters(form) and is_absolute(form))


def of_one_score(form: str, variances: Variances) -> Any:
    """The reliability that the form is stepped up from."""
    return variances.reliability(offsets=offsets_counted(form, variances.design))


def icc(form: str, variances: Variances) -> Any:
    return _stepped_up(form, variances, of_one_score(form, variances))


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

    item_df, rater_df, error_df, per_item, per_rater, *_ = variances.design
    ms_error = variances.error
    if ms_error == 0:
        return Inference(reason="The scores have no residual variance, so F is undefined.")
    ms_items = max(ms_error + per_item * variances.item, 0)
    ms_raters = ms_error + per_rater * variances.rater
    p_value = float(fdtrc(item_df, error_df, ms_items / ms_error))
    df = error_df
    leniency = 0.0
    if offsets := offsets_counted(form, variances.design):  # Satterthwaite's degrees of freedom
        single = of_one_score(form, variances)
        leniency = offsets * per_item * variances.rater
        of_raters = offsets * per_item * single * ms_raters / ms_error
        of_error = per_rater * (1 + (per_item - 1) * single) - offsets * per_item * single
        df = divide((of_raters + of_error) ** 2, of_raters**2 / rater_df + of_error**2 / error_df)
    quantile = (1 + level) / 2
    ends = [
        divide(f * ms_items - ms_error, f * ms_items + (per_item - 1) * ms_error + leniency)
        for f in (1 / fdtri(item_df, df, quantile), fdtri(df, item_df, quantile))
    ]
    covers = NEW_RATERS if offsets or not has_raters(form) else SAME_RATERS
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
        single = of_one_score(form, variances)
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
    """The jackknife interval. It holds raters fixed, so where their offsets count it spans F's."""
    jackknife = jackknife_interval(form, model, whole, level)
    if not offsets_counted(form, whole.design):
        return jackknife
    return spanning(jackknife, f_interval(form, whole, level))


def spanning(inference: Inference, for_new_raters: Inference) -> Inference:
    """Returns `inference` with each end the wider of the two intervals'."""
    ci, other = inference.ci, for_new_raters.ci
    if not (ci and other and inference.covers):
        return inference
    ends = min(ci[0], other[0]), max(ci[1], other[1])
    return replace(inference, ci=ends, covers=inference.covers.replace(", the same", " and new"))
