"""The alternative annotator test, against SciPy's t test and statsmodels' correction."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import accord
from accord.judging.alt_test import Contest
from tests.stats import by_hand


def assert_contests(judgement, humans, model, distance):
    assert len(judgement.humans) == humans.shape[1]
    for rater, row in enumerate(sorted(judgement.humans, key=lambda row: row.rater)):
        is_theirs = np.isfinite(humans[:, rater])
        others = np.delete(humans, rater, 1)[is_theirs]
        of_human, of_model = (
            np.nansum(distance(labels[is_theirs, None] - others), 1)
            for labels in (humans[:, rater], model)
        )
        deficit = 1.0 * (of_human <= of_model) - (of_model <= of_human)
        test = stats.ttest_1samp(deficit, 0.15, alternative="less")
        assert row.items == is_theirs.sum()
        assert row.advantage_probability == pytest.approx((of_model <= of_human).mean())
        assert row.p_value == pytest.approx(test.pvalue)


@pytest.mark.parametrize(
    ("weights", "distance"), [("nominal", lambda gap: np.sign(abs(gap))), ("quadratic", np.square)]
)
def test_labels_with_gaps_are_held_against_the_other_humans(weights, distance):
    grid = by_hand.grid_with_gaps(60, 5, 4)[:, ::-1]
    grid[:, 2] = np.nan_to_num(grid[:, 2])
    judgement = accord.judge(grid, model="r5", epsilon=0.15, weights=weights)
    assert_contests(judgement, grid[:, :4], grid[:, 4], distance)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_measurements_are_held_against_the_other_humans_in_any_unit(unit):
    scores = unit * (np.random.default_rng(0).normal(size=(50, 4)) + np.arange(50)[:, None])
    scores[::4, 0] = np.nan
    judgement = accord.judge(scores, model="r4", epsilon=0.15)
    assert_contests(judgement, scores[:, :3], scores[:, 3], np.square)


def test_a_human_needs_thirty_items_to_be_tested():
    grid = by_hand.grid_with_gaps(40, 5, gaps=0)
    grid[29:, 0] = grid[30:, 1] = np.nan
    verdict = accord.judge(grid, model="r5", scale="nominal")
    tested = [row.rater for row in verdict.humans if row.p_value is not None]
    assert sorted(tested) == ["r2", "r3", "r4"]


def contest(deficit, se):
    count = len(deficit)
    return Contest(
        human=np.arange(count),
        items=np.full(count, 40),
        advantage=np.zeros(count),
        deficit=np.array(deficit),
        se=np.full(count, se),
    )


@pytest.mark.parametrize(
    "p_values",
    [
        # With four tests, the bounds are 0.006, 0.012, 0.018 and 0.024.
        [0.5, 0.0059, 0.0121, 0.0181],
        [0.0061, 0.0121, 0.0181, 0.0241],
        [0.0179, 0.0178, 0.9, 0.0177],  # the third in order carries the two before it
        [0.0239] * 4,
    ],
)
def test_wins_are_corrected_as_benjamini_and_yekutieli_do(p_values):
    wins = contest(0.2 + 0.1 * stats.t.ppf(p_values, 39), se=0.1).wins(0.2)
    assert wins.tolist() == multipletests(p_values, 0.05, "fdr_by")[0].tolist()


def test_without_variance_only_a_deficit_below_epsilon_wins():
    assert contest([-1, 0, 1], se=0).p_values(0).tolist() == [0, 1, 1]
