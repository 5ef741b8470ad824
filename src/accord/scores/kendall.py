"""Kendall's coefficient of concordance, W, as an `Estimate` with Friedman's test.

Kendall & Babington Smith (1939), Ann. Math. Statist. 10(3), 275-287, with the correction for ties.
"""

import math

from accord.data.estimate import Details, Estimate, Inference
from accord.data.messages import Message, option
from accord.scores.score_table import ScoreTable, kendalls_w
from accord.stats.sample import Sample
from accord.stats.weights import require_order

_NO_INTERVAL = "It has a test instead, since each rank depends on all the other items."
_NO_TEST = "Its test needs independent items of equal weight, and it has no interval."


def concordance(sample: Sample, confidence_level: float) -> Estimate:
    """Returns how alike the raters rank the items: 0 for no concordance, and 1 for one order."""
    ratings = sample.ratings
    require_order(ratings.scale, "Ranks")
    blank = Estimate(math.nan, name="kendall", weights="none", confidence_level=confidence_level)
    if ratings.raters is None or ratings.summaries is not None:
        return blank.changed(reason="It needs each named rater's score for each item.")
    raters, items = len(ratings.raters), ratings.item_count
    if ratings.rows.size.min() < raters:
        advice = Message(f"To use the items that all rated, add {option('complete_items', True)}.")
        return blank.changed(reason="It needs every rater to rate every item.", advice=advice)
    w = kendalls_w(ScoreTable(ratings), sample.mass)
    if math.isnan(w):
        return blank.changed(reason="No rater tells any two items apart.")
    if ratings.items.cluster is not None or ratings.items.weight is not None:
        return blank.changed(estimate=w, inference=Inference(reason=_NO_TEST))
    from scipy.special import chdtrc

    df = items - 1
    chi_square = raters * df * w
    return blank.changed(
        estimate=w,
        details=Details(items=items, raters=raters, chi_square=chi_square, df=df),
        inference=Inference(p_value=float(chdtrc(df, chi_square)), reason=_NO_INTERVAL),
    )
