"""The ICCs' intervals, worked from mean squares as docs/intervals.md describes them."""

import numpy as np
import pytest
from scipy import stats

import accord
from tests.stats.by_hand import LEVEL
from tests.studies.score_tables import table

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


def test_two_clusters_are_too_few_to_leave_one_out():
    for icc in accord.icc(table(20), cluster=np.arange(20) % 2).values():
        assert icc.ci is None
        assert "needs three" in icc.inference.reason


def test_an_item_with_one_score_changes_no_interval():
    scores = table(20)
    with_single = np.r_[[[50, np.nan, np.nan]], scores]
    expected = accord.icc(scores, cluster=CLUSTERS)
    options = {"coefficient": "icc", "single_ratings": "margins"}
    iccs = accord.analyze(with_single, cluster=np.r_[99, CLUSTERS], **options).coefficients
    for form in FORMS:
        assert iccs[form].ci == pytest.approx(expected[form].ci)


def exact_f_interval(f, item_df, error_df, raters):
    """Shrout & Fleiss (1979), for ICC(1) and ICC(3)."""
    f_ends = f / stats.f.ppf([(1 + LEVEL) / 2, (1 - LEVEL) / 2], item_df, error_df)
    return (f_ends - 1) / (f_ends + raters - 1)


def test_a_complete_table_has_the_f_intervals():
    scores = table(8, offsets=3)
    between, of_raters, residual, within = mean_squares(scores, np.ones(8))
    expected = {
        "icc1": exact_f_interval(between / within, 7, 16, RATERS),
        "icc2": icc2_f_interval(between, of_raters, residual, 8, RATERS, (7, 2, 14)),
        "icc3": exact_f_interval(between / residual, 7, 14, RATERS),
    }
    iccs = accord.icc(scores, confidence_level=LEVEL)
    for form, ends in expected.items():
        assert iccs[form].ci == pytest.approx(ends)
        assert iccs[f"{form}k"].ci == pytest.approx(of_the_mean(np.array(ends)))
        assert iccs[form].inference.method == "F"
    assert iccs["icc2"].p_value == pytest.approx(stats.f.sf(between / residual, 7, 14), rel=1e-6)
    assert iccs["icc2"].inference.covers == "new items and new raters"
    assert iccs["icc3"].inference.covers == "new items, the same raters"


def with_gaps(teams=1):
    """20 items with 2 or 3 scores each. A team of 3 raters has its own items."""
    scores = table(20, offsets=2)
    scores[::3, 0] = scores[1::6, 2] = np.nan
    grid = np.full((20, RATERS * teams), np.nan)
    for item, row in enumerate(scores):
        first = RATERS * (item % teams)
        grid[item, first : first + RATERS] = row
    return grid


@pytest.mark.parametrize("teams", [1, 2])
def test_with_gaps_the_f_intervals_take_the_mean_squares_that_the_variances_imply(teams):
    grid = with_gaps(teams)
    result = accord.analyze(grid, coefficient="icc", confidence_level=LEVEL, layout="wide")
    variance = result.measurement.variance  # held to the likelihood in test_score_variances.py
    (items, raters), count = grid.shape, np.isfinite(grid).sum()
    item_df, rater_df, error_df = items - teams, raters - teams, count - items - raters + teams
    per_item, per_rater = (count - raters) / item_df, (count - items) / rater_df
    between = variance.error + per_item * variance.item
    of_raters = variance.error + per_rater * variance.rater
    assert result.coefficients["icc3"].ci == pytest.approx(
        exact_f_interval(between / variance.error, item_df, error_df, per_item)
    )
    assert result.coefficients["icc2"].ci == pytest.approx(
        icc2_f_interval(
            between, of_raters, variance.error, per_rater, per_item, (item_df, rater_df, error_df)
        )
    )


def test_with_gaps_the_one_way_interval_takes_the_usual_group_size():
    grid = with_gaps()
    icc = accord.icc(grid, confidence_level=LEVEL, unnamed_raters=True)["icc1"]
    size = np.isfinite(grid).sum(1)
    per_item = (size.sum() - size @ size / size.sum()) / 19  # n0 of the unbalanced one-way ANOVA
    f = 1 + per_item * icc / (1 - icc)
    assert icc.ci == pytest.approx(exact_f_interval(f, 19, size.sum() - 20, per_item))


def test_with_gaps_the_jackknife_fits_the_variances_without_each_cluster():
    grid = np.tile(with_gaps(), (2, 1)) + table(40, seed=1) / 4
    cluster = np.arange(40) % 5
    left_out = np.array([accord.icc(grid[cluster != name])["icc3"] for name in range(5)])
    icc = accord.icc(grid, cluster=cluster, confidence_level=LEVEL)["icc3"]
    ends, _ = jackknife(icc.estimate, left_out, raters=(np.isfinite(grid).sum() - RATERS) / 39)
    # The tolerance is for accord's scaling each part up to the whole study's number of items.
    assert icc.se == pytest.approx(jackknife_se(left_out), rel=0.02)
    assert np.ptp(icc.ci) == pytest.approx(np.ptp(ends), rel=0.02)
