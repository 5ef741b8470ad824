"""The interval of F1: Wilson's, on as many regions as the variance between items is worth."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import accord
from tests.stats.by_hand import LEVEL, wilson


def marked(*items):
    """Each item gives, for each rater, the places that they marked."""
    rows = [
        (item, f"r{rater}", "name", 10 * place, 10 * place + 5)
        for item, by_rater in enumerate(items)
        for rater, places in enumerate(by_rater)
        for place in places
    ]
    frame = pl.DataFrame(rows, ["item", "rater", "label", "start", "end"], orient="row")
    return accord.regions(frame, confidence_level=LEVEL)


def shrunk(regions, items):
    upper = (1 + LEVEL) / 2
    return regions * (stats.norm.ppf(upper) / stats.t.ppf(upper, items - 1)) ** 2


def matching(matches):
    """An item on which each of two raters marks four places."""
    return range(4), range(4 - matches, 8 - matches)


@pytest.mark.parametrize(
    ("matches", "regions"),
    [
        # The items are 1, 1, 0, 0 and -2 from their mean of 3, so the variance of F1 is
        # 6 × 5/4 / 20². It is 0.75 × 0.25 / n for n = 10.
        ([4, 4, 3, 3, 1], 10),
        ([4, 3, 3, 3, 2], 20),  # the same gives 30, which is more than a rater marked
        ([3, 3, 3, 3, 3], 5),  # no spread shows, so each item counts as one
        ([4, 4], 2),
    ],
)
def test_f1_has_wilsons_interval_on_the_effective_regions(matches, regions):
    result = marked(*map(matching, matches))
    f1 = np.mean(matches) / 4
    for part in (
        result.matching,
        result.by_label["name"],
        *result.by_rater.values(),
        *result.pairs,
    ):
        assert part.exact.f1 == pytest.approx(f1)
        assert part.exact.ci == pytest.approx(wilson(f1, shrunk(regions, len(matches))))


def test_one_item_gives_no_interval():
    exact = marked(matching(3)).matching.exact
    assert (exact.f1, exact.ci) == (0.75, None)


def test_in_a_panel_each_part_has_the_variance_of_its_own_pairs():
    rng = np.random.default_rng(0)
    items = [
        [{0, *np.flatnonzero(rng.random(8) < chance).tolist()} for _ in range(3)]
        for chance in [0.3, 0.95] * 4
    ]
    result = marked(*items)
    parts = [
        (result.matching, [(0, 1), (0, 2), (1, 2)]),
        (result.by_rater["r1"], [(0, 1), (1, 2)]),
        (next(pair for pair in result.pairs if list(pair.raters) == ["r0", "r2"]), [(0, 2)]),
    ]
    for part, pairs in parts:
        matched = np.array([sum(2 * len(item[a] & item[b]) for a, b in pairs) for item in items])
        compared = np.array([sum(len(item[a]) + len(item[b]) for a, b in pairs) for item in items])
        f1 = matched.sum() / compared.sum()
        # Of a ratio estimator (Cochran's formula).
        variance = (matched - f1 * compared).var(ddof=1) / (8 * compared.mean() ** 2)
        marks = sum(len(item[rater]) for item in items for rater in np.unique(pairs))
        regions = min(f1 * (1 - f1) / variance, marks / 2)
        assert part.exact.ci == pytest.approx(wilson(f1, shrunk(regions, 8)))
