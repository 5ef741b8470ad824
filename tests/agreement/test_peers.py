"""Estimates against other packages, and standard errors against numerical derivatives."""

from itertools import combinations

import krippendorff
import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import contingency_tables, inter_rater

import accord
from benchmarks import peers, synthetic


def with_gaps(codes, share=0.25):
    return np.where(np.random.default_rng(5).random(codes.shape) < share, np.nan, codes)


@pytest.mark.parametrize(
    "shape", [(40, 3, 3), (5000, 5, 4), (300_000, 2, 3), (900, 30, 6), (800, 4, 60)]
)
def test_fleiss_randolph_and_light(shape):
    codes = synthetic.panel(*shape)
    table = inter_rater.aggregate_raters(codes)[0]
    assert accord.fleiss_kappa(codes).estimate == pytest.approx(inter_rater.fleiss_kappa(table))
    assert accord.randolph_kappa(table, layout="counts").estimate == pytest.approx(
        inter_rater.fleiss_kappa(table, "randolph")
    )
    few = codes[:2000, :8]
    assert accord.light_kappa(few).estimate == pytest.approx(peers.light(few))


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval", "ratio"])
@pytest.mark.parametrize("items", [30, 3000])
def test_alpha_with_gaps(level, items):
    scores = with_gaps(synthetic.panel(items, 4, 5) ** 2 + 1)
    expected = krippendorff.alpha(scores.T, level_of_measurement=level)
    assert accord.krippendorff_alpha(scores, weights=level).estimate == pytest.approx(expected)


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
def test_cohen_and_its_standard_error(weights):
    first, second = synthetic.panel(200, 2, 5).T
    found = accord.cohen_kappa(first, second, weights=weights, interval="wald")
    assert found.estimate == pytest.approx(cohen_kappa_score(first, second, weights=weights))
    peer = inter_rater.cohens_kappa(inter_rater.to_table(np.c_[first, second])[0], wt=weights)
    # statsmodels divides by n squared, and accord by n (n - 1).
    assert found.se == pytest.approx(peer.std_kappa * (200 / 199) ** 0.5)
    assert found.ci == pytest.approx(stats.t.interval(0.95, 199, found.estimate, found.se))


def test_a_users_matrix_matches_the_family_that_it_spells_out():
    first, second = synthetic.panel(100, 2, 3).T
    matrix = [[1, 0.5, 0], [0.5, 1, 0.5], [0, 0.5, 1]]
    expected = cohen_kappa_score(first, second, weights="linear")
    assert accord.cohen_kappa(first, second, weights=matrix).estimate == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("percent", "randolph", "fleiss", "gwet", "conger", "light")),
        ("light", {"pair_weighting": "items"}),
        ("conger", {"single_ratings": "margins"}),
        ("gwet", {"single_ratings": "margins"}),
    ],
)
@pytest.mark.parametrize(("size", "weights"), [(3, "nominal"), (3, "quadratic"), (30, "linear")])
def test_standard_errors_are_the_delta_method(name, options, size, weights):
    grid = with_gaps(synthetic.panel(24, 4, size), 0.2)
    grid[0, 1:], grid[0, 0] = np.nan, 1
    grid = grid if "single_ratings" in options else grid[(~np.isnan(grid)).sum(1) > 1]
    n = len(grid)

    def estimate(item_weight=None):
        given = {
            "item_weight": item_weight,
            "weights": weights,
            "categories": range(size),
            **options,
        }
        return accord.analyze(grid, layout="wide", min_overlap=1, **given).estimate(name)

    slopes = np.array(
        [
            (estimate(1 + step).estimate - estimate(1 - step).estimate) / 2e-5
            for step in np.eye(n) * 1e-5
        ]
    )
    assert estimate().se == pytest.approx((slopes @ slopes * n / (n - 1)) ** 0.5, rel=1e-6)


def test_stuart_maxwell():
    codes = synthetic.panel(150, 3, 4)
    for pair, (a, b) in zip(
        accord.analyze(codes).to_dict()["pairs"], combinations(range(3), 2), strict=True
    ):
        table = inter_rater.to_table(codes[:, [a, b]])[0]
        assert pair["table"] == table.tolist()
        assert pair["shift_p"] == pytest.approx(
            contingency_tables.SquareTable(table, shift_zeros=False).homogeneity().pvalue
        )


def test_stuart_maxwell_ignores_a_category_without_disagreement():
    table = [[10, 7, 0], [1, 10, 0], [0, 0, 5]]
    pair = accord.analyze(table, layout="table").to_dict()["pairs"][0]
    assert pair["shift_p"] == pytest.approx(stats.chi2.sf((7 - 1) ** 2 / (7 + 1), 1))  # McNemar


def test_the_bootstrap_matches_scipys():
    codes = synthetic.panel(400, 4)
    low, _ = accord.fleiss_kappa(codes, n_resamples=4000, rng=1).ci
    assert low == pytest.approx(peers.bootstrap_lower_end(codes, 4000), abs=0.004)
