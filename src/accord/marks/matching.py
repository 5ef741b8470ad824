"""The largest one-to-one matching of two raters' regions, for all pairs and items at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from accord.data import limits, progress
from accord.data.errors import LimitError
from accord.data.matrices import Array, compact, spans, sparse, tally
from accord.data.regions import Regions

_SLACK = 1e-9  # so that a bound's rounding does not decide a match on the threshold
_AT_ONCE = 2**21


class Links(NamedTuple):
    """Pairs of regions in one item. The first is that of the earlier rater."""

    first: Array
    second: Array

    def only(self, keep: Array) -> "Links":
        return Links(self.first[keep], self.second[keep])


def _neighbours(regions: Regions, end: Array) -> Iterator[Links]:
    """Each region with the other raters' that start at or after it, and before its `end`.

    A sweep, so the work grows with the pairs that are found and not with an item's square.
    """
    count = len(regions)
    values, rank = np.unique(np.concatenate([regions.low[:, 0], end]), return_inverse=True)
    starts, ends = regions.item.astype(np.int64) * len(values) + rank.reshape(2, count)
    order = np.argsort(starts, kind="stable")
    following = np.arange(1, count + 1)
    reach = np.maximum(np.searchsorted(starts[order], ends[order]) - following, 0)
    if (total := int(reach.sum())) > limits.REGION_PAIRS:
        raise LimitError(
            f"Regions lie close to each other in {total:,} pairs, and the limit is "
            f"{limits.REGION_PAIRS:,}.",
            "compare fewer raters or labels at a time, or take a narrower window.",
        )
    cuts = np.searchsorted(np.cumsum(reach), np.arange(_AT_ONCE, total, _AT_ONCE))
    for number, part in enumerate(np.split(np.arange(count), cuts)):
        progress.report("Matching the regions", number, len(cuts) + 1)
        one, other = np.repeat(order[part], reach[part]), order[spans(following[part], reach[part])]
        gap = regions.view[other] - regions.view[one]
        yield Links(np.where(gap > 0, one, other), np.where(gap > 0, other, one)).only(gap != 0)


def overlapping(regions: Regions) -> tuple[Links, Array]:
    """Also gives each pair's intersection over union."""
    low, high, found = regions.low, regions.high, []
    size = (high - low).prod(1)
    for first, second in _neighbours(regions, high[:, 0]):
        sides = np.minimum(high[first], high[second]) - np.maximum(low[first], low[second])
        shared, keep = sides.prod(1), (sides > 0).all(1)
        first, second, shared = first[keep], second[keep], shared[keep]
        found.append((first, second, shared / (size[first] + size[second] - shared)))
    first, second, iou = map(np.concatenate, zip(*found, strict=True))
    return Links(first, second), iou


def reaches(iou: Array, threshold: float) -> Array:
    return iou >= threshold * (1 - _SLACK)


def are_identical(regions: Regions, links: Links) -> Array:
    first, second = links
    same = (regions.low[first] == regions.low[second]) & (
        regions.high[first] == regions.high[second]
    )
    return np.asarray(same.all(1))


def within_window(regions: Regions, window: float) -> Links:
    """Their starts are at most this far apart, and so are their ends."""
    start, end = regions.low[:, 0], regions.high[:, 0]
    window = window * (1 + _SLACK) + 4 * np.spacing(end.max(initial=0))
    found = [
        links.only(abs(end[links.first] - end[links.second]) <= window)
        for links in _neighbours(regions, start + window)
    ]
    return Links(*map(np.concatenate, zip(*found, strict=True)))


def with_one_label(regions: Regions, links: Links) -> Links:
    return links.only(regions.label[links.first] == regions.label[links.second])


def largest_matching(regions: Regions, links: Links) -> Links:
    """A region is a node once for each other rater, so that all pairs of raters are one graph."""
    raters = len(regions.raters)
    (_, left), (_, right) = (
        compact(own * raters + regions.rater[other], len(regions) * raters)
        for own, other in (links, links[::-1])
    )
    shape = int(left.max(initial=0)) + 1, int(right.max(initial=0)) + 1
    is_matched = (tally(left, None, shape[0])[left] == 1) & (
        tally(right, None, shape[1])[right] == 1
    )
    if len(rivals := np.flatnonzero(~is_matched)):
        from scipy.sparse.csgraph import maximum_bipartite_matching

        left, right = left[rivals].astype(np.int32), right[rivals].astype(np.int32)
        graph = sparse(left, right, np.ones(len(rivals), dtype=np.int8), shape)
        is_matched[rivals] = maximum_bipartite_matching(graph, "column")[left] == right
    return links.only(is_matched)
