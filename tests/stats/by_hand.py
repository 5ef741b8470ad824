"""The formulas of docs/methods.md and docs/intervals.md, written plainly and without accord.

A grid has a row for each item and a column for each rater, and holds codes from 0, or NaN.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import stats

from benchmarks import synthetic

# Not the default, so that an interval that ignores the level fails.
LEVEL = 0.9
DESIGNS = ["plain", "weights", "clusters", "both"]


class Design(NamedTuple):
    """How the items were sampled."""

    weight: np.ndarray
    cluster: np.ndarray | None
    options: dict  # what tells accord so

    @staticmethod
    def named(name, items):
        rng = np.random.default_rng(1)
        weight = rng.choice([0.5, 1, 3], items)
        cluster = rng.integers(items // 4, size=items)
        options = {"confidence_level": LEVEL}
        if name in ("weights", "both"):
            options["item_weight"] = weight
        if name in ("clusters", "both"):
            options["cluster"] = cluster
        return Design(options.get("item_weight", np.ones(items)), options.get("cluster"), options)

    def only(self, kept):
        return Design(self.weight[kept], None if self.cluster is None else self.cluster[kept], {})

    @property
    def unit(self):
        """Each item's cluster, numbered from 0; or the item itself."""
        if self.cluster is None:
            return np.arange(len(self.weight))
        return np.unique(self.cluster, return_inverse=True)[1]

    @property
    def units(self):
        return self.unit.max() + 1

    @property
    def kish_items(self):
        return self.weight.sum() ** 2 / (self.weight**2).sum()

    @property
    def effective_items(self):
        """Step 1 of the recipe for plus-four."""
        return self.kish_items if self.cluster is None else np.sqrt(self.kish_items * self.units)

    def pulls(self, statistic):
        """How far each unit pulls `statistic(weight)`: its slope as the unit's weights grow."""
        steps = [1e-6 * self.weight * (self.unit == unit) for unit in range(self.units)]
        rises = [statistic(self.weight + step) - statistic(self.weight - step) for step in steps]
        return np.array(rises) / 2e-6

    def standard_error(self, statistic):
        """The delta method's, from numerical derivatives."""
        return np.sqrt((self.pulls(statistic) ** 2).sum(0) * self.units / (self.units - 1))


def grid_with_gaps(items=36, raters=4, categories=3, seed=0, gaps=0.25):
    """The first two raters rate every item. The categories are unevenly used."""
    codes = synthetic.panel(items, raters, categories + 1, skill=0.7, seed=seed) % categories
    is_gap = np.random.default_rng(seed + 100).random(codes.shape) < gaps
    is_gap[:, :2] = False
    return np.where(is_gap, np.nan, codes)


def grid_of_near_misses(items=36, raters=4, categories=7, seed=0):
    """Raters who miss by a step at most. The first two rate every item."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(categories, size=(items, 1)) + rng.choice([-1, 0, 0, 1], (items, raters))
    is_gap = rng.random(codes.shape) < 0.25
    is_gap[:, :2] = False
    return np.where(is_gap, np.nan, codes.clip(0, categories - 1))


def distance_matrix(weights, categories):
    steps = abs(np.subtract.outer(range(categories), range(categories))) / (categories - 1)
    return {"nominal": np.sign(steps), "linear": steps, "quadratic": steps**2}[weights]


def indicators(grid, categories):
    """By item, rater and category."""
    return 1.0 * (grid[..., None] == np.arange(categories))


def disagreements(name, grid, weight, distance):
    """The observed disagreement, and that expected by chance."""
    categories = len(distance)
    chosen = indicators(grid, categories)
    counts = chosen.sum(1)
    size = counts.sum(1)
    is_paired = size > 1
    if name == "krippendorff":
        weight = weight * size
    apart = ((counts @ distance) * counts).sum(1)[is_paired] / (size * (size - 1))[is_paired]
    observed = np.average(apart, weights=weight[is_paired])
    shares = np.average(counts / size[:, None], 0, weight)
    if name == "percent":
        return observed, 1
    if name == "randolph":
        return observed, distance.mean()
    if name == "gwet":
        credit = (1 - distance).sum() / (categories * (categories - 1))
        return observed, 1 - credit * shares @ (1 - shares)
    if name in ("conger", "cohen"):
        margins = np.tensordot(weight, chosen, 1)
        margins /= margins.sum(1, keepdims=True)
        by_pair = [first @ distance @ second for first, second in combinations(margins, 2)]
        return observed, np.mean(by_pair)
    return observed, shares @ distance @ shares


def coefficient(name, grid, weight, distance):
    """Alpha lacks its correction for small samples here, as it does in its standard error."""
    observed, expected = disagreements(name, grid, weight, distance)
    return 1 - observed / expected


def misses(grid, weight, distance):
    """D₁ and D₂: the mean over items of their pairs' mean distance, and mean squared distance."""
    return [disagreements("percent", grid, weight, distance**power)[0] for power in (1, 2)]


def reach(seen, items, distance):
    """Step 4. `distance` holds only the categories that count."""
    uniform, uniform_square = distance.mean(), (distance**2).mean()
    size = (items * seen[1] + 0.1 * uniform_square) / (items * seen[0] + 0.1 * uniform)
    return np.sqrt(min(1, size / (uniform_square / uniform)))


class PlusFour(NamedTuple):
    """Steps 5 to 7 of the recipe."""

    kappa: float
    se: float
    size: float  # h
    random_variance: float  # v
    df: float
    floor: float = -1
    reach: float = 1  # rho

    @staticmethod
    def of(kappa, se, expected, design, distance, seen, per_item=2, floor=-1):
        """Steps 2 to 4. `distance` holds only the categories that count; `seen` is D₁ and D₂."""
        cells = distance.var() + 2 * (per_item - 2) * distance.mean(1).var()
        random_variance = cells / (distance.mean() ** 2 * per_item * (per_item - 1) / 2)
        size = design.effective_items * expected / distance.mean()
        rho = reach(seen, design.effective_items, distance)
        return PlusFour(kappa, se, size, random_variance, design.units - 1, floor, rho)

    @property
    def added(self):
        """The values of the two better items, and of the two worse."""
        return self.kappa + self.reach * (1 - self.kappa), self.kappa - self.reach * self.kappa

    @property
    def centre(self):
        return (self.size * self.kappa + 2 * sum(self.added)) / (self.size + 4)

    @property
    def spread(self):
        real_items = (self.size * self.se) ** 2 + self.size * (self.kappa - self.centre) ** 2
        better, worse = self.added
        unanimous_items = 2 * (better - self.centre) ** 2
        random_items = 2 * ((worse - self.centre) ** 2 + self.reach**2 * self.random_variance)
        return np.sqrt(real_items + unanimous_items + random_items) / (self.size + 4)

    @property
    def ci(self):
        ends = stats.t.interval(LEVEL, self.df, self.centre, self.spread)
        low, high = np.clip(ends, self.floor, 1)
        return np.array([min(low, self.kappa), max(high, self.kappa)])

    @property
    def p_value(self):
        return 2 * stats.t.sf(abs(self.centre) / self.spread, self.df)


def plus_four(name, grid, design, distance):
    """For any coefficient but Light's and percent agreement, where every item has two ratings."""
    observed, expected = disagreements(name, grid, design.weight, distance)
    se = design.standard_error(lambda weight: coefficient(name, grid, weight, distance))
    is_rated = ~np.isnan(grid)
    seen = misses(grid, design.weight, distance)
    if name == "krippendorff":
        observed *= 1 - 1 / is_rated.sum()
    if name in ("randolph", "gwet"):
        floor = 1 - distance.max() / distance.mean()
    else:
        used = np.unique(grid[is_rated]).astype(int)
        distance, floor = distance[np.ix_(used, used)], -1
    per_item = np.average(is_rated.sum(1), weights=design.weight)
    return PlusFour.of(
        1 - observed / expected, se, expected, design, distance, seen, per_item, floor
    )


def wilson(share, items):
    """Wilson (1927): the roots in p of (share - p)² = z² p (1 - p) / items."""
    reach = stats.norm.ppf((1 + LEVEL) / 2) ** 2 / items
    return np.sort(np.roots([1 + reach, -2 * share - reach, share**2]))
