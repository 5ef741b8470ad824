"""The distances of each family of weights, and the steps of a scale, worked by hand."""

import numpy as np
import pytest

import accord

VALUES = [1, 2, 4, 7]
PAIRS = [(1, 2), (1, 4), (1, 7), (2, 4), (2, 7), (4, 7)]
# For each of those pairs, from the table in docs/methods.md.
DISTANCES = {
    "linear": [1, 3, 6, 2, 5, 3],
    "quadratic": [1, 9, 36, 4, 25, 9],
    "radical": np.sqrt([1, 3, 6, 2, 5, 3]),
    "ratio": np.square([1 / 3, 3 / 5, 6 / 8, 2 / 6, 5 / 9, 3 / 11]),
    "ordinal": [1, 3, 6, 1, 3, 1],
    "circular": np.sin(np.pi * np.array([1, 3, 6, 2, 5, 3]) / 7) ** 2,
    "bipolar": [1 / (1 * 11), 9 / (3 * 9), 36 / (6 * 6), 4 / (4 * 8), 25 / (7 * 5), 9 / (9 * 3)],
}


def credit(first, second, **options):
    return accord.percent_agreement([[first, second]] * 2, layout="wide", **options)


@pytest.mark.parametrize("family", DISTANCES)
@pytest.mark.parametrize("categories", [VALUES, [4, 1, 7, 2]], ids=["sorted", "shuffled"])
def test_a_pairs_credit_is_one_minus_its_share_of_the_largest_distance(family, categories):
    credits = [credit(*pair, weights=family, categories=categories) for pair in PAIRS]
    assert credits == pytest.approx(1 - np.divide(DISTANCES[family], max(DISTANCES[family])))
    assert (credits[0].exact is None) == (family in ("radical", "circular"))


def test_words_take_their_ranks_from_one():
    # ((1 - 2) / (1 + 2))² over ((1 - 3) / (1 + 3))² is 4/9.
    ranked = credit("low", "mid", weights="ratio", categories=["low", "mid", "high"])
    assert ranked == pytest.approx(5 / 9)


def test_ratio_weights_take_zero_and_refuse_less():
    assert credit(1, 3, weights="ratio", categories=[0, 1, 3]) == pytest.approx(1 - (2 / 4) ** 2)
    with pytest.raises(accord.OptionError, match=r"-0\.5 is negative"):
        credit(1, 3, weights="ratio", categories=[-0.5, 1, 3])


@pytest.mark.parametrize(
    ("first", "second", "jaccard", "masi"),
    [
        ("a|b", "b|a", 1, 1),
        ("a", "a|b|c", 1 / 3, 1 / 3 * 2 / 3),
        ("a|b", "b|c", 1 / 3, 1 / 3 * 1 / 3),
        ("a|b", "c", 0, 0),
    ],
)
def test_sets_earn_their_overlap(first, second, jaccard, masi):
    credits = [credit(first, second, weights=name, multi_label="|") for name in ("jaccard", "masi")]
    assert credits == pytest.approx([jaccard, masi])


@pytest.mark.parametrize(
    ("matrix", "fault"),
    [
        ([[1, 1.5], [1.5, 1]], r"between 0 and 1, but row 1, column 2 holds 1\.5"),
        ([[1, 0], [-0.5, 1]], r"between 0 and 1, but row 2, column 1 holds -0\.5"),
        ([[1, 0], [0, 0.5]], r"on the diagonal.* row 2, column 2 holds 0\.5"),
        ([[1, 0.25], [0.5, 1]], r"symmetric, but row 1, column 2 holds 0\.25"),
        ([[1, 1], [1, 1]], "all 1"),
        (np.eye(3).tolist(), "must be 2 x 2"),
    ],
)
def test_a_faulty_matrix_is_refused_with_the_place_of_the_fault(matrix, fault):
    with pytest.raises(accord.OptionError, match=fault):
        credit(1, 2, weights=matrix)


@pytest.mark.parametrize(
    ("rows", "options", "step", "within_one"),
    [
        ([[10, 20], [10, 30], [30, 30], [20, 50]], {}, 10, 2 / 4),
        # Half marks are a tenth of the ratings, and then more than that.
        ([[1, 2]] * 3 + [[1, 3], [2, 2.5]], {}, 1, 4 / 5),
        ([[1, 2]] * 2 + [[1, 3], [2, 2.5]], {}, 0.5, 1 / 4),
        ([[1, 2], [1, 3], [2, 2]], {"categories": [1, 1.5, 2, 3]}, 0.5, 1 / 3),
        ([[0.1, 0.2], [0.3, 0.4], [0.2, 0.4]], {"categories": [0.1, 0.2, 0.3, 0.4]}, 0.1, 2 / 3),
        ([["c", "a"], ["c", "b"], ["a", "b"]], {"categories": ["c", "a", "b"]}, 1, 2 / 3),
    ],
)
def test_adjacent_agreement_goes_by_the_scales_step(rows, options, step, within_one):
    agreement = accord.analyze(rows, weights="linear", layout="wide", **options).agreement
    assert (agreement.step, agreement.within_one) == pytest.approx((step, within_one))


@pytest.mark.parametrize(
    ("labels", "options", "fault"),
    [
        (("a|b", "a"), {"weights": "linear", "multi_label": "|"}, "sets of labels have no order"),
        (("a", "b"), {"weights": "masi"}, "one label each"),
    ],
)
def test_weights_that_do_not_suit_the_labels_are_refused(labels, options, fault):
    with pytest.raises(accord.OptionError, match=fault):
        credit(*labels, **options)
