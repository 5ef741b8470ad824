"""The variances of scores where the usual sums do not apply: no error, weights, many blocks."""

import numpy as np
import pytest

import accord
from tests.scores.test_icc_intervals import icc_by_hand
from tests.studies.score_tables import table


def variances(scores, **options):
    variance = accord.analyze(scores, coefficient="icc", **options).measurement.variance
    return variance.item, variance.rater, variance.error


def test_with_gaps_and_no_error_the_variances_are_those_of_the_effects():
    items, offsets = np.array([1.5, 2.5, 4.5, 9.5, 20.5, 33.5]), np.array([0, 1, 5])
    scores = np.add.outer(items, offsets)
    scores[0, 0] = scores[3, 2] = np.nan
    assert variances(scores, layout="wide") == pytest.approx(
        (items.var(ddof=1), offsets.var(ddof=1), 0)
    )


def test_with_gaps_an_items_weight_acts_as_repeats():
    scores = table(300, offsets=3)
    scores[::2] += table(150, seed=1) - 50  # these vary more, and weigh more
    scores[::3, 0] = np.nan
    repeats = np.where(np.arange(300) % 2, 1, 4)
    # The tolerance is for the degrees of freedom, which weights do not add to.
    assert variances(scores, item_weight=repeats) == pytest.approx(
        variances(scores.repeat(repeats, 0)), rel=0.01
    )


def test_a_table_that_is_summed_in_several_blocks_has_the_same_figures():
    scores = table(100_000)
    result = accord.analyze(scores)
    assert result.lead == pytest.approx(icc_by_hand("icc2", scores, np.ones(len(scores))))
    assert result.measurement.range == (scores.min(), scores.max())
    raters = result.by_rater.sort("rater")
    assert raters["mean"].to_list() == pytest.approx(scores.mean(0))
    assert raters["offset"].to_list() == pytest.approx(scores.mean(0) - scores.mean())
    pair = next(pair for pair in result.summary.pairs if pair.raters == ["r1", "r2"])
    differences = scores[:, 0] - scores[:, 1]
    assert pair.limits[1] == pytest.approx(differences.mean() + 1.96 * differences.std(ddof=1))
