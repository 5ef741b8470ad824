"""The pooled coefficient's interval, against the recipe in docs/intervals.md."""

import numpy as np
import polars as pl
import pytest

import accord
from tests.stats import by_hand
from tests.stats.by_hand import DESIGNS, LEVEL, Design, PlusFour

ITEMS = 32
CATEGORIES = {"topic": 3, "tone": 2, "stance": 4}
GRIDS = {
    variable: by_hand.grid_with_gaps(ITEMS, 3, categories, seed=categories)
    for variable, categories in CATEGORIES.items()
}
# The variables need not share all their items.
RATED = {
    "topic": np.arange(ITEMS) > 2,
    "tone": np.arange(ITEMS) % 7 > 0,
    "stance": np.arange(ITEMS) >= 0,
}


def analysed(design, names):
    rows = [
        (f"i{item}", f"r{rater}", variable, f"c{code:.0f}", design.weight[item], design.unit[item])
        for variable, grid in GRIDS.items()
        for (item, rater), code in np.ndenumerate(grid)
        if RATED[variable][item] and not np.isnan(code)
    ]
    columns = ["item", "rater", "variable", "label", "item_weight", "cluster"]
    frame = pl.DataFrame(rows, columns, orient="row")
    roles = {role: role for role in columns[4:] if role in design.options}
    frame = frame.select(*columns[:4], *roles)
    return accord.analyze(frame, coefficient=names, confidence_level=LEVEL, **roles)


@pytest.mark.parametrize("name", ["fleiss", "conger", "gwet"])
@pytest.mark.parametrize("sampling", DESIGNS)
def test_the_pooled_interval_follows_the_recipe(name, sampling):
    design = Design.named(sampling, ITEMS)
    distances = [by_hand.distance_matrix("nominal", size) for size in CATEGORIES.values()]

    def disagreements(weight):
        """By variable: observed and expected."""
        return np.array(
            [
                by_hand.disagreements(name, grid[rated], weight[rated], distance)
                for grid, rated, distance in zip(
                    GRIDS.values(), RATED.values(), distances, strict=True
                )
            ]
        )

    observed, expected = disagreements(design.weight).sum(0)
    kappa = 1 - observed / expected
    # By unit and variable, from the derivatives of 1 - observed / expected.
    pulls = design.pulls(disagreements) @ [-1 / expected, observed / expected**2]
    squares = (pulls.sum(1) ** 2).sum()
    se = np.sqrt(squares * design.units / (design.units - 1))
    unrelated = np.linalg.norm(pulls, axis=0).sum() ** 2 / squares
    items = np.mean([design.only(rated).effective_items for rated in RATED.values()])
    per_item = np.mean(
        [
            np.average(np.isfinite(grid[rated]).sum(1), weights=design.weight[rated])
            for grid, rated in zip(GRIDS.values(), RATED.values(), strict=True)
        ]
    )
    uniform = np.mean([distance.mean() for distance in distances])
    cell_variance = np.mean([distance.var() for distance in distances])
    recipe = PlusFour(
        kappa,
        se,
        size=items * min(unrelated, 3) * (expected / 3) / uniform,
        random_variance=cell_variance / (uniform**2 * per_item * (per_item - 1) / 2),
        df=design.units - 1,
    )

    pooled = analysed(design, name).pooled[name]
    assert (pooled.observed, pooled.expected) == pytest.approx((1 - observed / 3, 1 - expected / 3))
    assert (pooled, pooled.se) == pytest.approx((kappa, se))
    assert pooled.ci == pytest.approx(recipe.ci)
    assert (pooled.name, pooled.weights, pooled.confidence_level) == (name, "nominal", LEVEL)


def test_lights_kappa_is_not_pooled():
    assert set(analysed(Design.named("plain", ITEMS), ["fleiss", "light"]).pooled) == {"fleiss"}


def test_pooled_percent_agreement_takes_randolphs_interval_on_its_own_scale():
    pooled = analysed(Design.named("plain", ITEMS), ["percent", "randolph"]).pooled
    # Disagreement by chance is 2/3, 1/2 and 3/4 in the three variables.
    by_chance = np.mean([2 / 3, 1 / 2, 3 / 4])
    percent, randolph = pooled["percent"], pooled["randolph"]
    assert percent == pytest.approx(1 - by_chance * (1 - randolph))
    assert percent.ci == pytest.approx(1 - by_chance * (1 - np.array(randolph.ci)))
