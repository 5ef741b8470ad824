"""The ICCs' intervals, worked from mean squares as docs/intervals.md describes them."""

import numpy as np
import pytest
from scipy import stats

import accord
from tests.studies.score_tables import table

LEVEL = 0.9
RATERS = 3
FORMS = ["icc1", "icc2", "icc3"]
# Clusters of unequal size, whose items do not lie together.
CLUSTERS = np.array([0, 1, 2, 3, 4, 5, 6, 0, 1, 2, 3, 4, 0, 1, 2, 0, 5, 6, 3, 0])
WEIGHTS = 1 + np.arange(20) % 4 / 2


def mean_squares(scores, weight):
    """Between items, between raters, residual and within items. The weights get a mean of 1."""
    items, raters = scores.shape
    weight = weight / weight.mean()
    item_means = scores.mean(1)
    rater_means = weight @ scores / items
    mean = rater_means.mean()
    of_items = raters * weight @ (item_means - mean) ** 2
    of_raters = items * ((rater_means - mean) ** 2).sum()
    within = weight @ ((scores - item_means[:, None]) ** 2).sum(1)
    return (
        of_items / (items - 1),
        of_raters / (raters - 1),
        (within - of_raters) / ((items - 1) * (raters - 1)),
        within / (items * (raters - 1)),
    )


def icc_by_hand(form, scores, weight):
    """Shrout & Fleiss (1979)."""
    items, raters = scores.shape
    between, of_raters, residual, within = mean_squares(scores, weight)
    error = within if form == "icc1" else residual
    leniency = raters * (of_raters - residual) / items if form == "icc2" else 0
    return (between - error) / (between + (raters - 1) * error + leniency)


def of_the_mean(single, raters=RATERS):
    """Spearman-Brown."""
    return raters * single / (1 + (raters - 1) * single)


def jackknife_se(left_out):
    units = len(left_out)
    return np.sqrt((units - 1) / units * ((left_out - left_out.mean()) ** 2).sum())


def jackknife(single, left_out, raters=RATERS):
    """The interval and the p-value, from a t interval on log F."""

    def log_f(icc):
        return np.log((1 + (raters - 1) * icc) / (1 - icc))

    df = len(left_out) - 1
    se = jackknife_se(log_f(left_out))
    f_ends = np.exp(stats.t.interval(LEVEL, df, log_f(single), se))
    return (f_ends - 1) / (f_ends + raters - 1), 2 * stats.t.sf(abs(log_f(single)) / se, df)


def without_each_unit(form, scores, weight, unit):
    return np.array(
        [icc_by_hand(form, scores[unit != name], weight[unit != name]) for name in np.unique(unit)]
    )


def icc2_f_interval(between, of_raters, residual, items, raters, dfs):
    """McGraw & Wong (1996), for ICC(A,1). `dfs` are those of the three mean squares."""
    item_df, rater_df, error_df = dfs
    leniency = raters * (of_raters - residual) / items
    icc = (between - residual) / (between + (raters - 1) * residual + leniency)
    a = raters * icc / (items * (1 - icc))
    b = 1 + raters * icc * (items - 1) / (items * (1 - icc))
    df = (a * of_raters + b * residual) ** 2
    df /= (a * of_raters) ** 2 / rater_df + (b * residual) ** 2 / error_df
    f_low = stats.f.ppf((1 + LEVEL) / 2, item_df, df)
    f_high = stats.f.ppf((1 + LEVEL) / 2, df, item_df)
    noise = raters * of_raters + (raters * items - raters - items) * residual
    return (
        items * (between - f_low * residual) / (f_low * noise + items * between),
        items * (f_high * between - residual) / (noise + items * f_high * between),
    )


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("offsets", [0, 3])
@pytest.mark.parametrize(
    "design",
    [
        {"cluster": CLUSTERS},
        {"cluster": np.arange(20) % 3},
        {"item_weight": WEIGHTS},
        {"cluster": CLUSTERS, "item_weight": WEIGHTS},
    ],
    ids=["clusters", "three clusters", "weights", "both"],
)
def test_with_clusters_or_weights_the_interval_is_the_jackknifes(form, offsets, design):
    scores = table(20, offsets=offsets)
    weight = design.get("item_weight", np.ones(20))
    single = icc_by_hand(form, scores, weight)
    left_out = without_each_unit(form, scores, weight, design.get("cluster", np.arange(20)))
    ends, p_value = jackknife(single, left_out)
    covers = "new clusters" if "cluster" in design else "new items"
    if form == "icc2":
        low, high = icc2_f_interval(*mean_squares(scores, weight)[:3], 20, RATERS, (19, 2, 38))
        ends = np.array([min(ends[0], low), max(ends[1], high)])
    covers += " and new raters" if form == "icc2" else ", the same raters"

    iccs = accord.icc(scores, confidence_level=LEVEL, **design)

    assert iccs[form] == pytest.approx(single)
    assert iccs[form].ci == pytest.approx(ends)
    assert iccs[form].se == pytest.approx(jackknife_se(left_out))
    assert iccs[form].p_value == pytest.approx(p_value, rel=1e-6, abs=0)
    assert (iccs[form].inference.method, iccs[form].inference.covers) == ("jackknife", covers)
    assert iccs[f"{form}k"].ci == pytest.approx(of_the_mean(ends))
    assert iccs[f"{form}k"].se == pytest.approx(jackknife_se(of_the_mean(left_out)))
