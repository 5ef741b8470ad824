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


def icc(form: str, found: Variances) -> Any:
    return _on_form(form, found, found.reliability(is_absolute=is_absolute(form)))


def _on_form(form: str, found: Variances, single: Any) -> Any:
    """The k forms step one score's reliability up to that of the mean (Spearman-Brown)."""
    if not form.endswith("k"):
        return single
    spread = 1 + (found.design.averaged - 1) * single
    return divide(found.design.averaged * single, spread * (spread > ROUNDING_ERROR))


def f_interval(form: str, found: Variances, level: float) -> Inference:
    """McGraw & Wong's (1996), on the mean squares that these variances imply."""
    from scipy.special import fdtrc, fdtri

    item_df, rater_df, df, per_item, per_rater, _ = found.design
    if (error := found.error) == 0:
        return Inference(reason="The scores have no residual variance, so F is undefined.")
    items, raters = max(error + per_item * found.item, 0), error + per_rater * found.rater
    p_value, upper, leniency = float(fdtrc(item_df, df, items / error)), (1 + level) / 2, 0.0
    if has_raters(form) and is_absolute(form):  # Satterthwaite's degrees of freedom
        single, leniency = found.reliability(is_absolute=True), per_item * found.rater
        of_raters = per_item * single * raters / error
        of_error = per_rater * (1 + (per_item - 1) * single) - per_item * single
        df = divide((of_raters + of_error) ** 2, of_raters**2 / rater_df + of_error**2 / df)
    ends = [
        divide(factor * items - error, factor * items + (per_item - 1) * error + leniency)
        for factor in (1 / fdtri(item_df, df, upper), fdtri(df, item_df, upper))
    ]
    covers = "new items and new raters" if is_absolute(form) else "new items, the same raters"
    return _inference(form, found, ends, Inference(p_value=p_value, method="F", covers=covers))


def _inference(form: str, found: Variances, ends: Any, known: Inference) -> Inference:
    low, high = (float(_on_form(form, found, end)) for end in ends)
    if not low < high:
        return Inference(p_value=known.p_value, reason="These scores leave the interval undefined.")
    return replace(known, ci=(low, high))


def jackknife_interval(form: str, model: ScoreModel, whole: Variances, level: float) -> Inference:
    """For clusters or item weights, which F cannot allow for; on the scale of log F."""
    from scipy.special import stdtr, stdtrit

    items, per_item = model.table.ratings.items, whole.design.per_item
    used = model.is_used[items.row]
    codes = items.unit
    names, unit = compact(codes[used], int(codes.max()) + 1)
    if len(names) < _FEWEST_UNITS or (items.cluster is None and items.count is not None):
        return Inference(reason="This interval leaves out each cluster in turn, and needs three.")
    mass = (items.copies * items.unit_weight)[used]
    if (parts := model.leaving_out(unit, items.row[used], mass, items.copies[used])) is None:
        return Inference(reason="Without some of the items, the variances cannot be fitted.")
    with np.errstate(all="ignore"):
        singles = (each.reliability(is_absolute=is_absolute(form)) for each in (whole, parts))
        z, each = (np.log(np.divide(1 + (per_item - 1) * v, 1 - v)) for v in singles)
        df = len(each) - 1
        spread, se = math.sqrt(df * each.var()), math.sqrt(df * icc(form, parts).var())
        ratios = np.exp(z + np.array([-1, 1]) * stdtrit(df, (1 + level) / 2) * spread)
        p_value = float(2 * stdtr(df, -abs(z) / spread))
        ends = (ratios - 1) / (ratios + per_item - 1)
    covers = f"new {'items' if items.cluster is None else 'clusters'}, the same raters"
    return _inference(form, whole, ends, Inference(se, None, p_value, "jackknife", covers))


def between_units(form: str, model: ScoreModel, whole: Variances, level: float) -> Inference:
    """The jackknife interval. It holds raters fixed, so for ICC(2) it is widened to cover F's."""
    found = jackknife_interval(form, model, whole, level)
    plain = f_interval(form, whole, level).ci if has_raters(form) and is_absolute(form) else None
    if not (found.ci and plain and found.covers):
        return found
    ends = min(found.ci[0], plain[0]), max(found.ci[1], plain[1])
    return replace(found, ci=ends, covers=found.covers.replace(", the same", " and new"))
