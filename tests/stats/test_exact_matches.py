"""Shares of exact matches, and the majority's votes, worked by hand."""

import numpy as np
import pytest
from scipy.sparse import csr_array

import accord
from accord.stats.accuracy import Leaders


def test_pairs_unanimity_and_majorities_are_weighted_shares_of_the_items_with_two_ratings():
    rows = [
        ["a", "a", "a", "a"],  # all 6 pairs match
        ["a", "a", "a", "b"],  # 3 of 6
        ["a", "a", "b", "c"],  # 1 of 6, and half the votes are no majority
        ["a", "b", "b", None],  # 1 of 3
        ["c", None, None, None],
    ]
    agreement = accord.analyze(
        rows, item_weight=[1, 2, 3, 4, 5], single_ratings="margins", layout="wide"
    ).agreement
    assert agreement.pairs == pytest.approx((1 + 2 / 2 + 3 / 6 + 4 / 3) / 10)
    assert agreement.unanimous == pytest.approx(1 / 10)
    assert agreement.majority == pytest.approx((1 + 2 + 4) / 10)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_a_tie_shares_its_credit_among_the_leading_labels(form):
    leaders = Leaders.of(form(np.array([[1.0, 3, 0], [2, 1, 2], [0, 0, 1], [1, 1, 1]])))
    assert leaders.sole.tolist() == [1, -1, 2, -1]
    credit = leaders.credit(np.array([0, 0, 1, 1, 3]), np.array([1, 0, 2, 1, 0]))
    assert credit == pytest.approx([1, 0, 1 / 2, 0, 1 / 3])
