"""With weights, every plus-four interval narrows where the raters miss by little."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import stats

import accord
from accord.stats import weights as distances
from tests.stats import by_hand
from tests.stats.by_hand import DESIGNS, Design, PlusFour
from tests.stats.test_plus_four import CALLS, assert_follows

GRADES = 7
GRID = by_hand.grid_of_near_misses(categories=GRADES)
QUADRATIC = by_hand.distance_matrix("quadratic", GRADES)
SCALE = {"categories": range(GRADES), "weights": "quadratic"}


def test_a_small_study_worked_by_hand():
    # Three grades, so d is 0, 1/4 or 1: U = 1/3, U₂ = 1/4, and the cells' variance is 5/36.
    # Of 10 items 2 miss by a step: D₁ = 1/20, D₂ = 1/80, and kappa = 1 - (1/20) / (1/3) = 0.85.
    # Rho² = (1/8 + 1/40) / (1/2 + 1/30) / (3/4) = 3/8. Items' own kappas are 1 and 1/4, so
    # se² = (8 × 0.15² + 2 × 0.6²) / 90 = 0.01. Then h = 10, and v = (5/36) × 9 = 5/4.
    rho = np.sqrt(3 / 8)
    better, worse = 0.85 + 0.15 * rho, 0.85 - 0.85 * rho
    centre = (8.5 + 2 * better + 2 * worse) / 14
    squares = 1 + 10 * (0.85 - centre) ** 2 + 2 * (better - centre) ** 2
    squares += 2 * ((worse - centre) ** 2 + 3 / 8 * 5 / 4)
    grid = [[0, 0]] * 3 + [[1, 1]] * 2 + [[2, 2]] * 3 + [[0, 1], [2, 1]]
    kappa = accord.randolph_kappa(grid, weights="quadratic", layout="wide", confidence_level=0.8)
    assert kappa.ci == pytest.approx(stats.t.interval(0.8, 9, centre, np.sqrt(squares) / 14))


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("weights", ["linear", "quadratic"])
@pytest.mark.parametrize("sampling", DESIGNS)
def test_a_coefficient(name, weights, sampling):
    design = Design.named(sampling, len(GRID))
    recipe = by_hand.plus_four(name, GRID, design, by_hand.distance_matrix(weights, GRADES))
    assert recipe.reach < 0.7
    assert_follows(CALLS[name](GRID, weights=weights, layout="wide", **design.options), recipe)


def test_ordinal_alpha_measures_the_misses_in_mid_ranks():
    totals = by_hand.indicators(GRID, GRADES).sum((0, 1))
    distance = np.subtract.outer(*[totals.cumsum() - totals / 2] * 2) ** 2
    design = Design.named("plain", len(GRID))
    recipe = by_hand.plus_four("krippendorff", GRID, design, distance / distance.max())
    alpha = accord.krippendorff_alpha(GRID, weights="ordinal", layout="wide", **design.options)
    assert recipe.reach < 0.7
    assert_follows(alpha, recipe)


def test_without_a_disagreement_the_added_items_keep_their_whole_reach():
    grid = np.repeat(np.arange(20) % GRADES, 2).reshape(-1, 2).astype(float)
    design = Design.named("plain", len(grid))
    recipe = by_hand.plus_four("fleiss", grid, design, QUADRATIC)._replace(reach=1)
    kappa = accord.fleiss_kappa(grid, layout="wide", **SCALE, **design.options)
    assert kappa.ci == pytest.approx(recipe.ci)


@pytest.mark.parametrize("sampling", DESIGNS)
@pytest.mark.parametrize("cells_at_once", [2**21, 20])
def test_pairs_and_raters(sampling, cells_at_once, monkeypatch):
    monkeypatch.setattr(distances, "_CELLS_AT_ONCE", cells_at_once)
    design = Design.named(sampling, len(GRID))
    result = accord.analyze(GRID, layout="wide", **SCALE, **design.options)
    assert_follows(result.estimate("fleiss"), by_hand.plus_four("fleiss", GRID, design, QUADRATIC))
    for ci, raters in zip(result.pairs["ci"].to_list(), combinations(range(4), 2), strict=True):
        shared = ~np.isnan(GRID[:, raters]).any(1)
        recipe = by_hand.plus_four("cohen", GRID[shared][:, raters], design.only(shared), QUADRATIC)
        assert ci == pytest.approx(recipe.ci)

    chosen = by_hand.indicators(GRID, GRADES)

    def figures(weight):
        """Of the first rater against the rest: kappa, chance disagreement, D₁ and D₂."""
        table = (chosen[:, 0].T * weight) @ chosen[:, 1:].sum(1)
        table /= table.sum()
        expected = table.sum(1) @ QUADRATIC @ table.sum(0)
        seen = [(table * QUADRATIC**power).sum() for power in (1, 2)]
        return np.array([1 - seen[0] / expected, expected, *seen])

    kappa, expected, *seen = figures(design.weight)
    se = design.standard_error(figures)[0]
    recipe = PlusFour.of(kappa, se, expected, design, QUADRATIC, seen)
    assert result.by_rater["ci"].to_list()[0] == pytest.approx(recipe.ci)


def long_frame(grids):
    rows = [
        (f"i{item}", f"r{rater}", variable, int(code))
        for variable, grid in grids.items()
        for (item, rater), code in np.ndenumerate(grid)
        if not np.isnan(code)
    ]
    return pl.DataFrame(rows, ["item", "rater", "variable", "label"], orient="row")


def test_groups_and_variables_side_by_side():
    grids = {f"v{seed}": by_hand.grid_of_near_misses(raters=2, seed=seed) for seed in range(4)}
    design = Design.named("plain", 36)
    options = {"coefficient": "fleiss", **SCALE, **design.options}
    frame = long_frame(grids)
    grouped = frame.select(pl.col("item") + pl.col("variable"), "rater", "label", site="variable")
    for lines in (
        accord.analyze(frame, **options).summary.variables,
        accord.analyze(grouped, by="site", **options).summary.groups,
    ):
        for name, grid in grids.items():
            recipe = by_hand.plus_four("fleiss", grid, design, QUADRATIC)
            assert_follows(lines[name].coefficients["fleiss"], recipe)


def test_a_pooled_coefficient_takes_the_variables_reaches_weighted_as_their_values_are():
    grids = {"fine": GRID[:, :2], "coarse": GRID[:, :2] // 4 * 6}
    design = Design.named("plain", len(GRID))

    def disagreements(weight):
        return np.array(
            [by_hand.disagreements("fleiss", grid, weight, QUADRATIC) for grid in grids.values()]
        )

    by_variable = disagreements(design.weight)
    observed, expected = by_variable.sum(0)
    pulls = design.pulls(disagreements) @ [-1 / expected, observed / expected**2]
    squares = (pulls.sum(1) ** 2).sum()
    unrelated = min(np.linalg.norm(pulls, axis=0).sum() ** 2 / squares, 2)
    used = QUADRATIC, QUADRATIC[::6, ::6]
    uniform = np.mean([distance.mean() for distance in used])
    reaches = [
        by_hand.plus_four("fleiss", grid, design, QUADRATIC).reach for grid in grids.values()
    ]
    recipe = PlusFour(
        1 - observed / expected,
        np.sqrt(squares * 36 / 35),
        size=36 * unrelated * expected / 2 / uniform,
        random_variance=np.mean([distance.var() for distance in used]) / uniform**2,
        df=35,
        reach=np.average(reaches, weights=by_variable[:, 1]),
    )
    result = accord.analyze(long_frame(grids), coefficient="fleiss", **SCALE, **design.options)
    assert reaches[0] < reaches[1] == pytest.approx(1)
    assert_follows(result.pooled["fleiss"], recipe)


def test_a_plan_works_out_the_reach_at_the_planned_size():
    design = Design.named("plain", len(GRID))
    options = {"coefficient": "fleiss", "layout": "wide", **SCALE, **design.options}
    plan = accord.plan(pilot=GRID, width=0.02, **options)
    pilot = by_hand.plus_four("fleiss", GRID, design, QUADRATIC)
    factor = plan.items / len(GRID)
    recipe = pilot._replace(
        se=pilot.se / np.sqrt(factor),
        size=pilot.size * factor,
        df=plan.items - 1,
        reach=by_hand.reach(by_hand.misses(GRID, design.weight, QUADRATIC), plan.items, QUADRATIC),
    )
    assert plan.ci == pytest.approx(recipe.ci)
