"""Which pairs of raters enter Light's mean, and when too little overlap withholds it."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import accord
from benchmarks import synthetic
from tests.stats import by_hand


def with_a_short_rater(items, shared):
    grid = by_hand.grid_with_gaps(items, 3, gaps=0)
    grid[shared:, 2] = np.nan
    return grid


def as_long(grid):
    item, rater = np.nonzero(np.isfinite(grid))
    return pl.DataFrame({"item": item, "rater": rater, "label": grid[item, rater]})


@pytest.mark.parametrize("layout", [np.asarray, as_long])
@pytest.mark.parametrize(
    ("items", "shared", "is_withheld"),
    [(200, 49, True), (200, 50, False), (40, 19, True), (40, 20, False), (40, 1, True)],
)
def test_a_pair_needs_fifty_items_or_half_of_them(layout, items, shared, is_withheld):
    ratings = layout(with_a_short_rater(items, shared))
    for call in (accord.light_kappa, accord.conger_kappa):
        assert np.isnan(call(ratings)) == is_withheld


@pytest.mark.parametrize("item_weight", [None, [1] * 10 + [0.1] * 30], ids=["plain", "weights"])
def test_the_least_overlap_is_inclusive_and_counts_items_whatever_their_weight(item_weight):
    grid = with_a_short_rater(40, 12)
    kappas = [
        accord.light_kappa(grid, min_overlap=least, item_weight=item_weight) for least in (12, 13)
    ]
    assert [kappa.details.pairs_used for kappa in kappas] == [3, 1]
    assert kappas[1] == pytest.approx(cohen_kappa_score(*grid.T[:2], sample_weight=item_weight))


def test_a_pair_that_is_too_thin_for_the_mean_stays_out_of_every_resample():
    # Many resamples lack the one item that the first rater saw, and so lack their pairs.
    grid = by_hand.grid_with_gaps(60, 3, gaps=0)
    grid[1:, 0] = np.nan
    options = {"n_resamples": 40, "min_overlap": 2, "layout": "wide"}
    light = accord.light_kappa(grid, **options)
    assert light.details.pairs_used == 1
    assert light.inference.undefined_resamples == 0
    assert light.se == pytest.approx(accord.cohen_kappa(grid[:, 1:]).se, rel=0.3)


def test_raters_who_never_meet_are_no_pair():
    grid = by_hand.grid_with_gaps(40, 3, gaps=0)
    grid[:20, 0] = grid[20:, 1] = np.nan
    result = accord.analyze(grid, layout="wide")
    kappas = [cohen_kappa_score(*grid[20:, [0, 2]].T), cohen_kappa_score(*grid[:20, 1:].T)]
    assert result.pairs["raters"].to_list() == [["r1", "r3"], ["r2", "r3"]]
    assert result.pairs["kappa"].to_list() == pytest.approx(kappas)
    assert result.coefficients["light"] == pytest.approx(np.mean(kappas))


def test_a_panel_too_large_to_count_at_once_has_every_pair():
    codes = synthetic.panel(30, 90, 20)
    chosen = by_hand.indicators(codes, 20)
    first, second = np.array(list(combinations(range(90), 2))).T

    def light(weight):
        shares = np.average(chosen, 0, weight)
        observed = np.average(codes[:, first] == codes[:, second], 0, weight)
        expected = (shares @ shares.T)[first, second]
        return np.mean((observed - expected) / (1 - expected))

    design = by_hand.Design.named("plain", 30)
    estimate = accord.light_kappa(codes, layout="wide")
    assert (estimate, estimate.se) == pytest.approx(
        (light(design.weight), design.standard_error(light))
    )
