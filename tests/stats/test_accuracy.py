"""Accuracy against a reference, and how many independent items its interval rests on."""

import numpy as np
import pytest

import accord
from tests.stats import by_hand
from tests.stats.by_hand import DESIGNS, LEVEL, Design

PANEL = by_hand.grid_with_gaps(items=48, raters=5)
TRUTH, GRID = PANEL[:, 0].copy(), PANEL[:, 1:]
TRUTH[::10] = np.nan


def credits(who):
    """By item and category: the rater's label, or an equal part for each of the commonest."""
    chosen = by_hand.indicators(GRID, 3)
    if who != "majority":
        return chosen[:, int(who[1:]) - 1]
    votes = chosen.sum(1)
    leads = votes == votes.max(1, keepdims=True)
    return leads / leads.sum(1, keepdims=True)


@pytest.mark.parametrize("who", ["r1", "r4", "majority"])
@pytest.mark.parametrize("sampling", DESIGNS)
def test_accuracy_has_wilsons_interval_on_the_effective_items(who, sampling):
    design = Design.named(sampling, len(GRID))
    is_checked = ~np.isnan(TRUTH) & credits(who).any(1)
    sampled, said = design.only(is_checked), credits(who)[is_checked]
    truth = by_hand.indicators(TRUTH[is_checked], 3)

    def accuracy(weight):
        return np.average((said * truth).sum(1), weights=weight)

    share, items = accuracy(sampled.weight), sampled.kish_items
    if design.cluster is not None:
        by_spread = share * (1 - share) / sampled.standard_error(accuracy) ** 2
        items = min(items, max(by_spread, sampled.units))
    table = (truth.T * sampled.weight) @ said

    result = accord.analyze(GRID, reference=TRUTH, layout="wide", **design.options)
    row = result.to_dict()["reference"][who]
    assert (row["items"], row["accuracy"]) == (is_checked.sum(), pytest.approx(share))
    assert row["ci"] == pytest.approx(by_hand.wilson(share, items))
    assert list(row["sensitivity"].values()) == pytest.approx(table.diagonal() / table.sum(1))
    assert list(row["precision"].values()) == pytest.approx(table.diagonal() / table.sum(0))


@pytest.mark.parametrize(
    ("right_of_four", "items"),
    [
        # The clusters are 1, 1, 0, 0 and -2 from their mean of 3, so the variance of the share is
        # 6 × 5/4 / 20². It is 0.75 × 0.25 / n for n = 10.
        ([4, 4, 3, 3, 1], 10),
        ([4, 3, 3, 3, 2], 20),  # the same gives 30, which is more than there are
        ([4, 4, 4, 0, 0], 5),  # and here 4, which is fewer than the clusters
        ([4, 4, 4, 4, 4], 5),  # no spread shows, so each cluster counts as one
        ([0, 0, 0, 0, 0], 5),
    ],
)
def test_clusters_are_worth_between_one_item_and_all_of_theirs(right_of_four, items):
    truth = np.arange(20) % 2
    is_right = np.concatenate([np.arange(4) < right for right in right_of_four])
    grid = np.c_[np.where(is_right, truth, 1 - truth), truth]
    result = accord.analyze(
        grid, reference=truth, cluster=np.arange(20) // 4, confidence_level=LEVEL, layout="wide"
    )
    ci = result.to_dict()["reference"]["r1"]["ci"]
    assert ci == pytest.approx(by_hand.wilson(is_right.mean(), items))
