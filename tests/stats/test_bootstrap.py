"""What a resample holds, and what is made of the resamples' values."""

from itertools import combinations

import numpy as np
import pytest

import accord
from accord.agreement.analysis import Analysis
from accord.stats import bootstrap
from accord.stats.coefficients import fit
from benchmarks import synthetic
from tests.stats import by_hand
from tests.stats.by_hand import DESIGNS, LEVEL, Design

NOMINAL = by_hand.distance_matrix("nominal", 3)


def sample_and_options(grid, **options):
    result = accord.analyze(grid, layout="wide", **options)
    return Analysis(result.ratings, result.options).sample, result.options.estimation


def percentile(values, **options):
    grid = synthetic.panel(20, 5)
    sample, options = sample_and_options(grid, bootstrap=100, confidence_level=LEVEL, **options)
    return bootstrap.percentile(np.array(values, dtype=float), sample, options)


def test_the_interval_is_the_percentiles_of_the_defined_values():
    inference = percentile([*range(101), np.nan, np.nan], seed=7)
    assert inference.ci == pytest.approx((5, 95))
    assert inference.se == pytest.approx(np.sqrt(101 * 102 / 12))  # n (n + 1) / 12 for 1 to n
    assert inference.undefined_resamples == 2
    assert inference.method == "percentile bootstrap (103 resamples, seed 7)"


def test_the_interval_needs_two_defined_values_that_differ():
    assert percentile([0, 1, np.nan]).ci == pytest.approx((0.05, 0.95))
    one_value, no_width = percentile([0.5, np.nan]), percentile([0.5, 0.5, np.nan])
    assert (one_value.ci, one_value.undefined_resamples) == (None, 1)
    assert "undefined in nearly every resample" in one_value.reason
    assert (no_width.ci, no_width.se, no_width.undefined_resamples) == (None, 0, 1)


@pytest.mark.parametrize(
    ("options", "covers"),
    [
        ({}, "new items, the same raters"),
        ({"cluster": np.arange(20) // 2}, "new clusters, the same raters"),
        ({"resample": "raters"}, "new raters, the same items"),
        ({"resample": "both"}, "new items and new raters"),
    ],
)
def test_the_interval_says_what_it_allows_for(options, covers):
    assert percentile([0, 1], **options).covers == covers


@pytest.mark.parametrize("count", [4, 5])
def test_five_clusters_or_raters_are_the_fewest_to_draw_from(count):
    grid = synthetic.panel(20, count)
    for options in ({"cluster": np.arange(20) % count}, {"resample": "raters"}):
        kappa = accord.fleiss_kappa(grid, n_resamples=20, **options)
        assert (kappa.ci is not None) == (count == 5)
        assert kappa.ci or "five or more; this study has 4" in kappa.inference.reason


def test_few_clusters_do_not_stop_the_drawing_of_raters():
    options = {"cluster": np.arange(20) % 2, "resample": "raters", "n_resamples": 20}
    assert accord.fleiss_kappa(synthetic.panel(20, 5), **options).ci


@pytest.mark.parametrize("items", [40, 600])  # few kinds of many items are drawn in another way
@pytest.mark.parametrize("sampling", DESIGNS)
def test_a_means_standard_error_is_that_of_drawing_the_units_anew(items, sampling):
    grid = by_hand.grid_with_gaps(items, 3)
    design = Design.named(sampling, items)
    size = np.isfinite(grid).sum(1)
    agreement = ((grid[:, :, None] == grid[:, None]).sum((1, 2)) - size) / (size * (size - 1))
    draws = np.random.default_rng(2).integers(design.units, size=(2000, design.units))
    sums, weights = (
        np.bincount(design.unit, design.weight * values)[draws].sum(1) for values in (agreement, 1)
    )
    percent = accord.percent_agreement(grid, n_resamples=2001, **design.options)
    assert percent.se == pytest.approx((sums / weights).std(), rel=0.07)
    ends = np.quantile(sums / weights, [0.05, 0.95])
    assert percent.ci == pytest.approx(ends, abs=0.25 * percent.se)
    assert "2,001 resamples" in percent.inference.method


def over_drawn_pairs(name, grid, copies):
    """On a complete grid, with each pair of different raters as often as their copies meet."""
    pairs = list(combinations(range(grid.shape[1]), 2))
    meetings = [copies[first] * copies[second] for first, second in pairs]
    ones = np.ones(len(grid))
    by_pair = np.array(
        [by_hand.disagreements("cohen", grid[:, pair], ones, NOMINAL) for pair in pairs]
    )
    observed, expected = np.average(by_pair, 0, meetings)
    if name == "light":
        return np.average(1 - by_pair[:, 0] / by_pair[:, 1], weights=meetings)
    if name == "fleiss":
        shares = np.average(by_hand.indicators(grid, 3).mean(0), 0, copies)
        expected = 1 - shares @ shares
    return 1 - observed / expected


@pytest.mark.parametrize("name", ["fleiss", "conger", "light"])
def test_a_drawn_rater_counts_as_often_as_they_were_drawn(name):
    grid = by_hand.grid_with_gaps(30, 5, gaps=0)
    sample, options = sample_and_options(grid, bootstrap=20, resample="raters")
    draws = []

    def value_of(resample):
        draws.append(resample.rater_copies)
        return fit(name, resample, options).value

    values = bootstrap.resampled_values(sample, options, value_of)
    assert {copies.sum() for copies in draws} == {5}
    assert len({tuple(copies) for copies in draws}) > 10
    assert values == pytest.approx([over_drawn_pairs(name, grid, copies) for copies in draws])


@pytest.mark.parametrize(
    ("resample", "sampling"), [*(("items", name) for name in DESIGNS), ("both", "plain")]
)
def test_the_order_of_items_and_raters_does_not_change_a_seeds_interval(resample, sampling):
    grid = by_hand.grid_with_gaps(30, 5)
    grid[:, 1] = grid[:, 0]  # two raters whom only their names tell apart
    options = Design.named(sampling, 30).options
    reversed_options = {
        key: np.flip(value) if np.ndim(value) else value for key, value in options.items()
    }
    for call in (accord.fleiss_kappa, accord.conger_kappa):
        forwards = call(grid, n_resamples=20, resample=resample, **options)
        backwards = call(np.flip(grid), n_resamples=20, resample=resample, **reversed_options)
        assert forwards.ci == pytest.approx(backwards.ci)
