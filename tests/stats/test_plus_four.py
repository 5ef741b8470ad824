"""Each coefficient's standard error, interval and p-value, against the recipe in the docs."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import accord
from tests.stats import by_hand
from tests.stats.by_hand import DESIGNS, LEVEL, Design, PlusFour

# The last category is declared, but nobody uses it.
CATEGORIES = range(4)
GRID = by_hand.grid_with_gaps()
CALLS = {
    "randolph": accord.randolph_kappa,
    "fleiss": accord.fleiss_kappa,
    "gwet": accord.gwet_ac,
    "conger": accord.conger_kappa,
    "krippendorff": accord.krippendorff_alpha,
}


def assert_follows(estimate, recipe):
    assert estimate == pytest.approx(recipe.kappa)
    assert estimate.se == pytest.approx(recipe.se)
    assert estimate.ci == pytest.approx(recipe.ci)
    assert estimate.p_value == pytest.approx(recipe.p_value, rel=1e-5, abs=0)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("weights", ["nominal", "quadratic"])
@pytest.mark.parametrize("sampling", DESIGNS)
def test_a_coefficients_interval_follows_the_recipe(name, weights, sampling):
    design = Design.named(sampling, len(GRID))
    estimate = CALLS[name](GRID, categories=CATEGORIES, weights=weights, **design.options)
    distance = by_hand.distance_matrix(weights, 4)
    assert_follows(estimate, by_hand.plus_four(name, GRID, design, distance))
    units = "items" if design.cluster is None else "clusters"
    assert estimate.inference.covers == f"new {units}, the same raters"
    assert estimate.inference.method == "plus-four"


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("sampling", DESIGNS)
def test_items_rated_once_can_enter_the_standard_error_but_not_the_studys_size(name, sampling):
    grid = GRID.copy()
    grid[::6, 1:] = np.nan
    is_paired = ~np.isnan(grid[:, 1])
    design = Design.named(sampling, len(grid))
    distance = by_hand.distance_matrix("linear", 3)
    options = design.options | {"weights": "linear", "interval": "wald", "layout": "wide"}
    estimate = CALLS[name](grid, single_ratings="margins", **options)
    df = min(is_paired.sum(), design.units) - 1
    if name == "krippendorff":  # which never uses them
        grid, design = grid[is_paired], design.only(is_paired)
        df = design.units - 1
    se = design.standard_error(lambda weight: by_hand.coefficient(name, grid, weight, distance))
    assert estimate.se == pytest.approx(se)
    assert estimate.ci == pytest.approx(stats.t.interval(LEVEL, df, estimate, se))
    assert estimate.p_value == pytest.approx(2 * stats.t.sf(estimate / se, df), rel=1e-5, abs=0)


@pytest.mark.parametrize("weights", ["nominal", "linear"])
def test_percent_agreement_takes_randolphs_interval_on_its_own_scale(weights):
    design = Design.named("plain", len(GRID))
    distance = by_hand.distance_matrix(weights, 3)
    randolph = by_hand.plus_four("randolph", GRID, design, distance)
    percent = accord.percent_agreement(GRID, weights=weights, **design.options)
    assert percent.se == pytest.approx(randolph.se * distance.mean())
    assert percent.ci == pytest.approx(1 - distance.mean() * (1 - randolph.ci))


@pytest.mark.parametrize(
    ("name", "categories", "floor"), [("randolph", 3, -0.5), ("gwet", 3, -0.5), ("fleiss", 2, -1)]
)
def test_an_interval_stops_at_the_coefficients_floor(name, categories, floor):
    grid = np.array([[0, 1], [1, 0], [0, 1], [1, 1]])
    estimate = CALLS[name](grid, categories=range(categories), confidence_level=0.999)
    assert estimate.ci == pytest.approx((floor, 1))


def test_the_p_value_is_one_where_the_added_items_change_the_sign():
    # Kappa is (0.4 - 0.5) / 0.5 = -0.2 and h = 5, so the centre is (5 × -0.2 + 2) / 9 > 0.
    kappa = accord.fleiss_kappa([[0, 0], [1, 1], [0, 1], [1, 0], [0, 1]])
    assert (kappa, kappa.p_value) == (pytest.approx(-0.2), 1)


def test_agreement_below_chance_has_a_p_value_too():
    grid = np.array([[0, 1], [1, 0]] * 10 + [[0, 0], [1, 1]] * 2)
    design = Design.named("plain", len(grid))
    recipe = by_hand.plus_four("fleiss", grid, design, by_hand.distance_matrix("nominal", 2))
    assert_follows(accord.fleiss_kappa(grid, layout="wide", **design.options), recipe)


@pytest.mark.parametrize("pair_weighting", ["equal", "items"])
@pytest.mark.parametrize("sampling", DESIGNS)
def test_lights_interval_follows_the_recipe(pair_weighting, sampling):
    design = Design.named(sampling, len(GRID))
    distance = by_hand.distance_matrix("linear", 3)

    def mean_over_pairs(weight):
        """Of kappa, and of the observed and the expected disagreement."""
        figures, overlaps = [], []
        for pair in combinations(GRID.T, 2):
            pair = np.column_stack(pair)
            shared = ~np.isnan(pair).any(1)
            observed, expected = by_hand.disagreements(
                "cohen", pair[shared], weight[shared], distance
            )
            figures.append((1 - observed / expected, observed, expected))
            overlaps.append(weight[shared].sum())
        return np.average(figures, 0, overlaps if pair_weighting == "items" else None)

    kappa, observed, expected = mean_over_pairs(design.weight)
    se = design.standard_error(mean_over_pairs)[0]
    per_item = np.average((~np.isnan(GRID)).sum(1), weights=design.weight)
    light = accord.light_kappa(
        GRID, weights="linear", pair_weighting=pair_weighting, min_overlap=1, **design.options
    )
    assert (light.observed, light.expected) == pytest.approx((1 - observed, 1 - expected))
    seen = by_hand.misses(GRID, design.weight, distance)
    assert_follows(light, PlusFour.of(kappa, se, expected, design, distance, seen, per_item))


def test_two_items_are_the_fewest_that_give_an_interval():
    options = {"categories": ["a", "b"], "layout": "wide"}
    assert accord.randolph_kappa([["a", "b"], ["a", "a"]], **options).ci
    one_item = accord.randolph_kappa([["a", "b"]], **options)
    assert one_item.ci is None
    assert "two or more items" in one_item.inference.reason
    one_cluster = accord.fleiss_kappa(GRID, cluster=["x"] * len(GRID))
    assert one_cluster.ci is None
    assert "two or more clusters" in one_cluster.inference.reason


def test_an_interval_that_would_claim_certainty_is_withheld():
    perfect = accord.fleiss_kappa([["a", "a"], ["b", "b"]] * 5, interval="wald")
    assert (perfect.se, perfect.ci) == (0, None)
    assert "no width" in perfect.inference.reason
    one_category = accord.percent_agreement([["a", "a"]] * 5)
    assert (one_category.se, one_category.ci) == (0, None)
    assert "no disagreement was possible" in one_category.inference.reason


def test_ordinal_alpha_takes_its_distances_from_the_pairable_ratings_mid_ranks():
    grid = GRID.copy()
    grid[::6, 1:] = np.nan
    is_paired = np.isfinite(grid[:, 1])
    totals = by_hand.indicators(grid[is_paired], 3).sum((0, 1))
    mid_ranks = totals.cumsum() - totals / 2
    distance = np.subtract.outer(mid_ranks, mid_ranks) ** 2
    design = Design.named("plain", is_paired.sum())
    recipe = by_hand.plus_four("krippendorff", grid[is_paired], design, distance / distance.max())
    options = {"weights": "ordinal", "single_ratings": "margins", "layout": "wide"}
    assert_follows(accord.krippendorff_alpha(grid, **options, **design.options), recipe)
