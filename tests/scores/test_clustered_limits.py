"""Limits of agreement where each subject gives several pairs of scores."""

import numpy as np
import pytest
from scipy import stats

import accord
from accord.scores import clustered_differences
from tests.documents.report_parts import paper, text
from tests.stats.by_hand import LEVEL
from tests.studies.score_tables import table


def analysed(differences, cluster, **options):
    second = 10.5 + 7 * np.arange(len(differences))
    scores = np.c_[second + differences, second]
    options |= {"coefficient": "icc", "layout": "wide", "confidence_level": LEVEL}
    return accord.analyze(scores, cluster=cluster, **options)


def pair_of(differences, cluster, **options):
    return analysed(differences, cluster, **options).summary.pairs[0]


def around(bias, variance):
    return pytest.approx(bias + 1.96 * np.sqrt(variance) * np.array([-1, 1]))


def test_clusters_of_one_size_take_zous_intervals():
    # Means 2, 5 and 11 about 6: MS between = 2 × 42 / 2 = 42, MS within = 6 / 3 = 2, and m₀ = 2.
    # So SD² = 42 / 2 + 2 / 2 = 22, and the bias has a variance of 42 / 6.
    pair = pair_of([1, 3, 4, 6, 10, 12], [0, 0, 1, 1, 2, 2])
    assert (pair.clusters, pair.limits) == (3, around(6, 22))
    parts, df = np.array([21, 1]), np.array([2, 3])
    lowest = 22 - np.linalg.norm(parts * (1 - df / stats.chi2.ppf(0.95, df)))
    highest = 22 + np.linalg.norm(parts * (df / stats.chi2.ppf(0.05, df) - 1))
    of_bias = stats.t.ppf(0.95, 2) * np.sqrt(7)
    inward, outward = np.hypot(of_bias, 1.96 * (np.sqrt([lowest, highest]) - np.sqrt(22)))
    lower, upper = pair.limits
    assert pair.lower_limit_ci == pytest.approx((lower - outward, lower + inward))
    assert pair.upper_limit_ci == pytest.approx((upper - inward, upper + outward))


def test_clusters_of_unequal_size():
    # The means are 2, 8 and 3 about 16/3, and MS within = (8 + 2) / 3.
    m0 = (36 - 14) / (2 * 6)
    pair = pair_of([2, 6, 8, 10, 2, 4], [0, 1, 1, 1, 2, 2])
    between = (1 * (2 - 16 / 3) ** 2 + 3 * (8 - 16 / 3) ** 2 + 2 * (3 - 16 / 3) ** 2) / 2
    assert pair.limits == around(16 / 3, 10 / 3 + (between - 10 / 3) / m0)


def test_the_squares_between_unequal_clusters_have_satterthwaites_degrees_of_freedom():
    size = np.array([1, 2, 5, 8])
    cluster = np.repeat(np.arange(4), size)
    differences = np.array([0.0, 9, 4, -3])[cluster]  # with no variance within, that is all
    pair = pair_of(differences, cluster)
    share = size / size.sum()
    form = np.diag(share) - np.outer(share, share)
    df = form.trace() ** 2 / (form @ form).trace()
    reach = pair.limits[1] - pair.bias
    of_sd = reach * (np.sqrt(df / stats.chi2.ppf(0.05, df)) - 1)
    outward = np.hypot(pair.bias_ci[1] - pair.bias, of_sd)
    assert pair.upper_limit_ci[1] == pytest.approx(pair.limits[1] + outward)


def test_the_variance_between_clusters_is_never_negative():
    # Both means are 2, so only MS within = (8 + 2) / 2 is left.
    assert pair_of([0, 4, 1, 3], [0, 0, 1, 1]).limits == around(2, 5)


@pytest.mark.parametrize("cluster", [[0, 1, 2, 3], [0, 0, 0, 0]])
def test_a_cluster_for_each_item_or_one_for_all_leaves_the_usual_limits(cluster):
    pair = pair_of([0, 4, 1, 3], cluster)
    assert pair.limits == around(2, 10 / 3)
    assert (pair.upper_limit_ci is None) == (max(cluster) == 0)


def test_a_steady_difference_has_limits_of_no_width():
    pair = pair_of([2, 2, 2, 2], [0, 0, 1, 1])
    assert (pair.limits, pair.lower_limit_ci) == (around(2, 0), None)


def test_item_weights_enter_both_mean_squares():
    # The weights are 1/8, 1/8, 3/8 and 3/8, and the clusters' means 2 and 6 about 5. Between
    # them the weighted squares are 3, and within 1. Their expected values are
    # (1 - 10/16) between + (1/2 - 20/64) within, and (1 - 1/2) within.
    within = 1 / (1 / 2)
    between = (3 - (1 / 2 - 20 / 64) * within) / (6 / 16)
    pair = pair_of([1, 3, 5, 7], [0, 0, 1, 1], item_weight=[1, 1, 3, 3])
    assert pair.limits == around(5, between + within)


def test_each_pair_of_a_panel_with_gaps_uses_its_own_items(monkeypatch):
    monkeypatch.setattr(clustered_differences, "_SHARED_ROWS_AT_ONCE", 1)
    cluster = np.arange(30) % 6
    scores = table(30) + np.outer(cluster, [0, 1, 3])
    scores[::5, 0] = scores[cluster == 1, 2] = np.nan
    pairs = accord.analyze(scores, cluster=cluster).summary.pairs
    assert [pair.clusters for pair in pairs] == [6, 5, 5]
    for pair in pairs:
        first, second = (scores[:, int(name[1:]) - 1] for name in pair.raters)
        shared = np.isfinite(first + second)
        differences, of = (first - second)[shared], cluster[shared]
        groups = [differences[of == name] for name in set(of)]
        count, size = len(differences), np.array(list(map(len, groups)))
        within = sum(len(group) * group.var() for group in groups) / (count - len(groups))
        between = stats.f_oneway(*groups).statistic * within
        m0 = (count**2 - size @ size) / ((len(groups) - 1) * count)
        assert pair.limits == around(differences.mean(), within + (between - within) / m0)


def test_the_report_and_the_paragraph_say_so():
    scores = table(30, 2)
    clustered = accord.analyze(scores, cluster=np.arange(30) % 6)
    assert "allow for the clusters" in text(clustered, "Limits of agreement")
    assert "limits of agreement (Bland & Altman, 2007)" in paper(clustered)
    assert "limits of agreement (Bland & Altman, 1999)" in paper(accord.analyze(scores))
