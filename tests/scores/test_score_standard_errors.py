"""Pairs' and raters' intervals on scores, against numerical derivatives and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import accord
from tests.stats.by_hand import DESIGNS, LEVEL, Design
from tests.studies.score_tables import table

SCORES = table(32, offsets=2) * [1, 1.1, 0.9]
SCORES[::5, 0] = SCORES[1::5, 2] = np.nan


def pair_figures(first, second, weight):
    """The bias, both limits of agreement and Lin's concordance, with variances over n."""
    bias = np.average(first - second, weights=weight)
    covariance = np.cov(first, second, aweights=weight, ddof=0)
    sd = np.sqrt(covariance.trace() - 2 * covariance[0, 1])
    concordance = 2 * covariance[0, 1] / (covariance.trace() + bias**2)
    return np.array([bias, bias - 1.96 * sd, bias + 1.96 * sd, concordance])


@pytest.mark.parametrize("sampling", ["weights", "clusters", "both"])
def test_a_pairs_intervals_are_linearised_over_the_units(sampling):
    design = Design.named(sampling, len(SCORES))
    pairs = accord.analyze(SCORES, **design.options).summary.pairs
    assert len(pairs) == 3
    for pair in pairs:
        scores = SCORES[:, [int(name[1:]) - 1 for name in pair.raters]]
        shared = np.isfinite(scores).all(1)
        sampled, (first, second) = design.only(shared), scores[shared].T
        bias, _, upper, concordance = pair_figures(first, second, sampled.weight)
        reach = (upper - bias) * np.sqrt(shared.sum() / (shared.sum() - 1))
        errors = sampled.standard_error(lambda w, x=first, y=second: pair_figures(x, y, w))
        margins = np.outer(errors, stats.t.interval(LEVEL, sampled.units - 1))

        assert pair.items == shared.sum()
        assert pair.bias_ci == pytest.approx(bias + margins[0])
        if design.cluster is None:  # test_clustered_limits.py has the others
            assert pair.limits == pytest.approx((bias - reach, bias + reach))
            assert pair.lower_limit_ci == pytest.approx(bias - reach + margins[1])
            assert pair.upper_limit_ci == pytest.approx(bias + reach + margins[2])
        on_fishers_scale = np.arctanh(concordance) + margins[3] / (1 - concordance**2)
        assert pair.ccc_ci == pytest.approx(np.tanh(on_fishers_scale))
        assert pair.slope_p is None


def pair_of(scores, **options):
    return accord.analyze(scores, layout="wide", **options).summary.pairs[0]


def test_a_pair_needs_two_clusters_for_an_interval():
    assert pair_of(table(20, 2), cluster=np.arange(20) % 2).bias_ci
    assert pair_of(table(20, 2), cluster=np.zeros(20, dtype=int)).bias_ci is None


@pytest.mark.parametrize("shared", [1, 2, 3])
def test_a_pair_gets_only_the_figures_that_its_shared_items_allow(shared):
    scores = table(20)
    scores[shared:10, 0] = scores[10:, 1] = np.nan
    pair = next(pair for pair in accord.analyze(scores).summary.pairs if pair.items == shared)
    assert pair.bias == pytest.approx((scores[:shared, 0] - scores[:shared, 1]).mean())
    assert {figure is not None for figure in (pair.limits, pair.bias_ci, pair.ccc)} == {shared > 1}
    assert {figure is not None for figure in (pair.ccc_ci, pair.slope_p)} == {shared > 2}


def least_squares(scores, weight):
    """Of score = item + rater, and the matrix that takes its parameters to the offsets."""
    item, rater = np.nonzero(np.isfinite(scores))
    items, raters = scores.shape
    sum_to_zero = np.r_[np.eye(raters - 1), -np.ones((1, raters - 1))]
    columns = np.c_[np.eye(items)[item], sum_to_zero[rater]]
    fit = sm.WLS(scores[item, rater], columns, weight[item]).fit()
    return fit, np.c_[np.zeros((raters, items)), sum_to_zero]


@pytest.mark.parametrize("sampling", DESIGNS)
def test_an_offsets_variance_is_the_sandwich_but_never_below_the_plain_one(sampling):
    design = Design.named(sampling, len(SCORES))
    scores = SCORES.copy()
    scores[:, 0] += 2 * np.sin(design.unit)  # an error that a cluster's items share

    def offsets(weight):
        fit, to_offsets = least_squares(scores, weight)
        return to_offsets @ fit.params

    fit, to_offsets = least_squares(scores, design.weight / design.weight.mean())
    scaled = design.weight / design.weight.mean()
    error_df = scaled @ (np.isfinite(scores).sum(1) - 1) - 2
    plain = (to_offsets @ fit.normalized_cov_params @ to_offsets.T).diagonal() * fit.ssr / error_df
    squares = (design.pulls(offsets) ** 2).sum(0)

    rows = accord.analyze(scores, **design.options).by_rater.sort("rater").rows(named=True)
    for rater, (row, offset) in enumerate(zip(rows, offsets(design.weight), strict=True)):
        is_theirs = np.isfinite(scores[:, rater])
        theirs = design.only(is_theirs)
        variance, df = plain[rater], error_df
        if sampling != "plain":
            df = theirs.units - 1
            variance = max(variance, squares[rater] * theirs.units / df)
        assert row["offset_ci"] == pytest.approx(stats.t.interval(LEVEL, df, offset, variance**0.5))
        assert row["items"] == is_theirs.sum()
        mean = np.average(scores[is_theirs, rater], weights=theirs.weight)
        assert row["mean"] == pytest.approx(mean)


def without_offsets(items, raters):
    scores = table(items, raters)
    scores -= scores.mean(0) - 50
    residuals = scores - scores.mean(1, keepdims=True)
    return scores, np.sqrt((residuals**2).sum() / ((items - 1) * (raters - 1)))


@pytest.mark.parametrize("items", [12, 1000])
@pytest.mark.parametrize("of_the_bound", [-1.01, -0.99, 0.99, 1.01])
def test_a_rater_stands_out_just_past_the_larger_bound(items, of_the_bound):
    scores, error_sd = without_offsets(items, 4)
    se = error_sd * np.sqrt((1 - 1 / 4) / items)
    significant = se * stats.t.isf(0.04 / 4 / 2, (items - 1) * 3)  # 4% over 4 raters, two-sided
    bound = max(significant, error_sd / 10)  # the first with few items, the second with many
    scores[:, 0] += of_the_bound * bound * 4 / 3  # a quarter of the shift goes to the mean
    stands_out = accord.analyze(scores).by_rater.sort("rater")["offset_stands_out"]
    assert stands_out.to_list() == [abs(of_the_bound) > 1, False, False, False]


def test_an_offset_needs_two_clusters_for_an_interval():
    scores = table(20)
    cluster = np.arange(20) % 3
    scores[cluster > 0, 0] = scores[cluster > 1, 1] = np.nan
    intervals = accord.analyze(scores, cluster=cluster).by_rater.sort("rater")["offset_ci"]
    assert intervals.is_null().to_list() == [True, False, False]
