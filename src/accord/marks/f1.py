"""F1 between raters (Hripcsak & Rothschild 2005): the share of their regions that is matched."""

from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from accord.data import limits
from accord.data.errors import LimitError
from accord.data.matrices import Array, compact, spans, tally
from accord.data.regions import Regions
from accord.marks.matching import Links
from accord.stats.accuracy import Share, items_by_spread
from accord.stats.chance import divide


class Breakdown(NamedTuple):
    """The study divided into groups, such as labels. A cell is a group's regions in one item."""

    group: Array  # of each cell
    groups: int
    compared: Array  # the cell's regions, each counted once for every rater it is held against
    regions: Array  # the cell's regions
    matches: Callable[[Links], Array]  # by cell

    def f1(self, matching: Links, level: float) -> Share:
        """Each group's F1, with an effective sample size from its variance between items."""
        from scipy.special import stdtrit

        def total(by_cell: Array) -> Array:
            return tally(self.group, by_cell.astype(float), self.groups)

        matched = 2 * self.matches(matching)
        compared = total(self.compared)
        items = total(self.compared > 0)
        value = divide(total(matched), compared)
        squares = total((matched - value[self.group] * self.compared) ** 2)
        # Where all items match alike, or not at all, each counts as one.
        effective_items = items_by_spread(value, compared, items, squares, otherwise=items)
        effective_items = np.minimum(
            effective_items, np.maximum(total(self.regions * (self.compared > 0)) / 2, items)
        )
        sizes, place = np.unique(items, return_inverse=True)
        few = NormalDist().inv_cdf((1 + level) / 2) / stdtrit(sizes - 1, (1 + level) / 2)
        return Share(items, value, np.where(items > 1, effective_items * few[place] ** 2, 0))


def _by_cell(regions: Regions, cell: Array, group: Array, groups: int) -> Breakdown:
    others = regions.raters_per_item[regions.item] - 1.0
    return Breakdown(
        group,
        groups,
        tally(cell, others, len(group)),
        tally(cell, None, len(group)),
        lambda links: tally(cell[links.first], None, len(group)),
    )


def overall(regions: Regions) -> Breakdown:
    """Its cells are the items."""
    return _by_cell(regions, regions.item, np.zeros(len(regions.items), dtype=int), 1)


def by_label(regions: Regions) -> Breakdown:
    labels = len(regions.labels)
    keys, cell = compact(regions.item * labels + regions.label, len(regions.items) * labels)
    return _by_cell(regions, cell, keys % labels, labels)


def by_rater(regions: Regions) -> Breakdown:
    """Each against the rest: all pairs that they are in."""
    views, item = len(regions.view_item), regions.view_item
    own = tally(regions.view, None, views)
    every = tally(regions.item, None, len(regions.items))[item]
    return Breakdown(
        regions.view_rater,
        len(regions.raters),
        own * (regions.raters_per_item[item] - 2) + every,
        every,
        lambda links: tally(regions.view[np.concatenate(links)], None, views),
    )


def by_pair(regions: Regions) -> tuple[Breakdown, Array]:
    """Also gives each pair's two raters."""
    views, raters = np.arange(len(regions.view_item)), len(regions.raters)
    later = np.cumsum(regions.raters_per_item)[regions.view_item] - views - 1
    if later.sum() > limits.RATER_PAIRS:
        raise LimitError(
            f"The items hold over {limits.RATER_PAIRS:,} pairs of raters, which is the limit."
        )
    first = np.repeat(views, later)
    second = spans(views + 1, later)
    start = np.cumsum(later) - later
    keys, pair = compact(regions.view_rater[first] * raters + regions.view_rater[second], raters**2)
    own = tally(regions.view, None, len(views))

    def matches(links: Links) -> Array:
        one, other = regions.view[links.first], regions.view[links.second]
        return tally(start[one] + other - one - 1, None, len(first))

    both = own[first] + own[second]
    return Breakdown(pair, len(keys), both, both, matches), np.column_stack(np.divmod(keys, raters))
