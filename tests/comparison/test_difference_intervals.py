"""The interval of a difference between two rounds on the same items."""

import numpy as np
import polars as pl
import pytest

import accord
from tests.stats import by_hand
from tests.stats.by_hand import DESIGNS, LEVEL, Design
from tests.studies.score_tables import table


def with_ids(grid, **columns):
    ids = [f"i{item}" for item in range(len(grid))]
    frame = pl.DataFrame(grid, [f"r{rater}" for rater in range(grid.shape[1])], orient="row")
    return pl.DataFrame({"item": ids, **columns}).hstack(frame.fill_nan(None))


def mover(earlier, earlier_ci, later, later_ci, correlation):
    """Zou & Donner (2008)."""
    covariance = np.array([[1, -correlation], [-correlation, 1]])
    down = np.array([later - later_ci[0], earlier_ci[1] - earlier])
    up = np.array([later_ci[1] - later, earlier - earlier_ci[0]])
    difference = later - earlier
    return difference - np.sqrt(down @ covariance @ down), difference + np.sqrt(
        up @ covariance @ up
    )


def cosine(first, second):
    return first @ second / np.sqrt((first @ first) * (second @ second))


@pytest.mark.parametrize("sampling", DESIGNS)
def test_paired_rounds_are_correlated_only_through_their_real_items(sampling):
    earlier = by_hand.grid_with_gaps()
    later = earlier.copy()
    later[::3, 1] = later[::3, 0]
    design = Design.named(sampling, len(earlier))
    distance = by_hand.distance_matrix("nominal", 3)
    recipes = [by_hand.plus_four("fleiss", grid, design, distance) for grid in (earlier, later)]
    pulls = [
        design.pulls(lambda w, grid=grid: by_hand.coefficient("fleiss", grid, w, distance))
        for grid in (earlier, later)
    ]
    correlation = cosine(*pulls)
    for recipe in recipes:
        correlation *= recipe.size * recipe.se / ((recipe.size + 4) * recipe.spread)

    columns = {key: value for key, value in design.options.items() if key != "confidence_level"}
    comparison = accord.compare(
        with_ids(earlier, **columns),
        with_ids(later, **columns),
        coefficient="fleiss",
        confidence_level=LEVEL,
        **{role: role for role in columns},
    )
    difference, (before, after) = comparison.differences[0], recipes
    assert difference.correlation == pytest.approx(correlation)
    assert difference.ci == pytest.approx(
        mover(before.kappa, before.ci, after.kappa, after.ci, correlation)
    )


def test_two_rounds_iccs_are_correlated_as_their_items_pull_them():
    earlier = table(60, offsets=3)
    later = earlier + np.random.default_rng(1).normal(0, 1.5, earlier.shape)

    def pulls(scores):
        def error_share(weight):
            """Of the variance within items in all the variance, which the one-way ICC follows."""
            mean = np.average(scores.mean(1), weights=weight)
            return weight @ scores.var(1, ddof=1) / (weight @ ((scores - mean) ** 2).mean(1))

        return Design.named("plain", 60).pulls(error_share)

    comparison = accord.compare(with_ids(earlier), with_ids(later), coefficient="icc")
    difference = next(row for row in comparison.differences if row.coefficient == "icc2")
    assert difference.correlation == pytest.approx(cosine(pulls(earlier), pulls(later)))
