"""A rater is singled out at exactly the point that docs/methods.md sets.

Each test spoils the first rater's labels one at a time, until the screen worked by hand trips.
"""

import numpy as np
import pytest
from scipy import stats

import accord
from benchmarks import synthetic
from tests.stats import by_hand

FALSE_ALARM, LEAST_GAP = 0.02, 0.05
CATEGORIES = 3


def upper_tail(total, variance, third):
    """Pearson's type III is the gamma distribution with these three cumulants."""
    return stats.pearson3.sf(total / variance**0.5, max(third / variance**1.5, 0.02))


def design_effect(excess, variance, is_rated, cluster):
    """Over all raters. `excess` is by item, rater and any further axis."""
    if cluster is None:
        return 1
    squares = 0
    for name in np.unique(cluster):
        share = (is_rated[cluster == name].sum(0) / is_rated.sum(0))[:, None]
        residual = excess[cluster == name].sum(0) - share * excess.sum(0)
        squares += (residual**2 / (1 - share)).sum()
    return max(squares / variance.sum(), 1)


def pairings(grid):
    """By rater, the shares of their label and of a partner's."""
    chosen = by_hand.indicators(grid, CATEGORIES)
    tables = np.einsum("irk,irl->rkl", chosen, chosen.sum(1, keepdims=True) - chosen)
    return tables / tables.sum((1, 2), keepdims=True)


def stands_apart(grid, cluster):
    is_rated = np.isfinite(grid)
    size = is_rated.sum(1, keepdims=True)
    matches = (grid[:, :, None] == grid[:, None, :]).sum(2)
    disagreement = (size - matches) / (size - 1)
    in_twos = is_rated & (size == 2)

    def typical(values):
        """If the item's ratings were dealt at random; items with two are pooled."""
        of_item = (values * is_rated).sum(1, keepdims=True) / size
        return np.where(size == 2, values[in_twos].sum() / max(in_twos.sum(), 1), of_item)

    excess = (disagreement - typical(disagreement)) * is_rated
    variance, third = (typical(excess**power) * is_rated for power in (2, 3))
    effect = design_effect(excess[..., None], variance, is_rated, cluster)
    tail = upper_tail(
        excess[:, 0].sum(), effect * variance[:, 0].sum(), effect**2 * third[:, 0].sum()
    )
    tables = pairings(grid)
    expected = (tables.sum(1) * tables.sum(2)).sum(1)
    kappa = (tables.trace(axis1=1, axis2=2) - expected) / (1 - expected)
    return tail < FALSE_ALARM / grid.shape[1] and kappa[0] < np.median(kappa) - LEAST_GAP


def leans_clearly(grid, cluster):
    """To the last category. Dealt at random, a rater gets a label with its share of the item."""
    is_rated = np.isfinite(grid)
    chosen = by_hand.indicators(grid, CATEGORIES)
    chance = (chosen.sum(1) / is_rated.sum(1)[:, None])[:, None] * is_rated[..., None]
    excess, variance = chosen - chance, chance * (1 - chance)
    third = variance * (1 - 2 * chance)
    effect = design_effect(excess, variance, is_rated, cluster)
    total, variance, third = (values[:, 0, -1].sum() for values in (excess, variance, third))
    tail = upper_tail(total - 0.5, effect * variance, effect**2 * third)  # a continuity correction
    tables = pairings(grid)
    lean = (tables.sum(2) - tables.sum(1))[:, -1]
    is_wide = lean[0] - max(np.median(lean), 0) > LEAST_GAP
    return tail < FALSE_ALARM / (grid.shape[1] * CATEGORIES) and is_wide


def with_two_ratings_each(seed):
    grid = synthetic.panel(300, 6, CATEGORIES, skill=0.85, seed=seed)
    is_asked = np.random.default_rng(seed).random(grid.shape).argsort(1) < 2
    return np.where(is_asked, grid, np.nan), None


def in_clusters(seed):
    grid = by_hand.grid_with_gaps(60, 8, seed=seed)
    copies = 1 + np.arange(60) % 3
    return grid.repeat(copies, 0), np.arange(60).repeat(copies)


STUDIES = {
    "gaps": lambda seed: (by_hand.grid_with_gaps(150, 5, seed=seed), None),
    "few errors": lambda seed: (1.0 * synthetic.panel(100, 8, CATEGORIES, 0.95, seed), None),
    "two ratings each": with_two_ratings_each,
    "clusters": in_clusters,
    # Here the test is significant long before the gap is wide enough.
    "large": lambda seed: (1.0 * synthetic.panel(2000, 4, CATEGORIES, 0.97, seed), None),
}
SCREENS = {
    "stands_apart": (stands_apart, lambda labels: (labels + 1) % CATEGORIES),
    "leans_clearly": (leans_clearly, lambda labels: 0 * labels + CATEGORIES - 1),
}


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("seed", range(2))
def test_one_more_label_trips_the_screen(screen, study, seed):
    grid, cluster = STUDIES[study](seed)
    trips, spoil = SCREENS[screen]

    def spoilt(items):
        changed = grid.copy()
        changed[:items, 0] = spoil(grid[:items, 0])
        return changed

    passing, tripping = 0, len(grid)
    while tripping - passing > 1:
        middle = (passing + tripping) // 2
        if trips(spoilt(middle), cluster):
            tripping = middle
        else:
            passing = middle
    flags = [
        accord.analyze(spoilt(items), cluster=cluster, layout="wide").by_rater[screen][0]
        for items in (passing, tripping)
    ]
    assert flags == [False, True]
