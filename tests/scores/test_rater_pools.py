"""The ICCs where each item is scored by some raters of a pool."""

import numpy as np
import pytest
from scipy import stats

import accord
from accord.data import limits
from benchmarks import synthetic
from tests.documents.report_parts import paper, text
from tests.scores.test_icc_intervals import exact_f_interval
from tests.stats.by_hand import LEVEL
from tests.studies.score_tables import table

# Each of 3 raters sits out a third of 24 items. Of an item's 23 others, 7 share both its raters
# and 16 share one, so q = 1/2 - (7 × 2/4 + 16 × 1/4) / 23 = 4/23.
ROTATING = table(24, offsets=4)
ROTATING[np.arange(24), np.arange(24) % 3] = np.nan
Q = 4 / 23
OPTIONS = {"confidence_level": LEVEL, "layout": "wide"}


def test_the_mean_of_rotating_raters_counts_their_offsets():
    result = accord.analyze(ROTATING, coefficient="icc", **OPTIONS)
    variance = result.measurement.variance  # held to the likelihood in test_score_variances.py
    item, rater, error = variance.item, variance.rater, variance.error
    noise = Q * rater + error / 2
    icc = result.coefficients["icc3k"]
    assert icc == pytest.approx(item / (item + noise))

    # The mean square between items estimates a J + b E, with these a and b (Satterthwaite).
    per_item, per_rater = (48 - 3) / 23, (48 - 24) / 2
    between, of_raters = error + per_item * item, error + per_rater * rater
    a = per_item * item / noise * Q / per_rater
    b = 1 + per_item * item / noise * (1 / 2 - Q / per_rater)
    df = between**2 / ((a * of_raters) ** 2 / 2 + (b * error) ** 2 / 22)
    item_ends = (between / stats.f.ppf([0.95, 0.05], 23, df) - error) / per_item
    assert icc.ci == pytest.approx(item_ends / (item_ends + noise))
    assert icc.inference.covers == "new items and new raters"


def test_a_rater_whose_items_nobody_else_scored_blurs_no_mean():
    grid = np.full((21, 4), np.nan)
    grid[:20, :3], grid[20, 3] = table(20, offsets=4), 50
    icc = accord.analyze(grid, coefficient="icc3k", single_ratings="margins", **OPTIONS).lead
    assert icc == pytest.approx(accord.icc(grid[:20, :3], **OPTIONS)["icc3k"], abs=1e-6)
    assert icc.inference.covers == "new items, the same raters"


@pytest.mark.parametrize("form", ["icc1", "icc1k"])
def test_the_one_way_interval_spans_the_two_way_one(form):
    named = accord.icc(ROTATING, **OPTIONS)
    one_way = accord.icc(ROTATING, unnamed_raters=True, **OPTIONS)[form]
    two_way = named[form.replace("1", "2")]
    assert two_way.ci[0] < one_way.ci[0]
    assert named[form] == pytest.approx(one_way)
    assert named[form].ci == pytest.approx((two_way.ci[0], max(one_way.ci[1], two_way.ci[1])))
    assert named[form].p_value == pytest.approx(max(one_way.p_value, two_way.p_value), abs=0)


@pytest.mark.parametrize("form", ["icc1", "icc3k"])
def test_with_clusters_the_interval_still_allows_for_new_raters(form):
    plain = accord.icc(ROTATING, **OPTIONS)[form]
    clustered = accord.icc(ROTATING, cluster=np.arange(24) // 2, **OPTIONS)[form]
    assert clustered.ci[0] <= plain.ci[0]
    assert clustered.inference.covers == "new clusters and new raters"


def test_past_the_two_way_model_the_error_has_only_the_raters_degrees_of_freedom(monkeypatch):
    monkeypatch.setattr(limits, "RATERS_IN_A_MODEL", 2)
    icc = accord.icc(ROTATING, **OPTIONS)["icc1"]
    assert icc.ci == pytest.approx(exact_f_interval((1 + icc) / (1 - icc), 23, 2, 2))


def test_raters_who_each_score_once_keep_the_one_way_interval():
    frame = synthetic.scores(20, 6, (2,)).with_columns(rater=np.arange(40))
    roles = {"item": "item", "rater": "rater"}
    icc = accord.icc(frame, **roles)["icc1"]
    assert icc.ci == pytest.approx(accord.icc(frame, unnamed_raters=True, **roles)["icc1"].ci)


def test_a_complete_panels_one_way_interval_is_for_these_raters():
    assert accord.icc(table())["icc1"].inference.covers == "new items, the same raters"


def test_the_report_and_the_paragraph_name_the_methods():
    result = accord.analyze(ROTATING, coefficient="icc", **OPTIONS)
    aside = text(result, "Other coefficients")
    assert "its interval is widened for raters who score many items" in aside
    assert "ICC(3,k) is ten Hove's ICC(Q,k)" in aside
    assert "ICC(Q,k)" in paper(accord.analyze(ROTATING, coefficient="icc3k", **OPTIONS))
    assert (
        "use the F distribution (Shrout & Fleiss, 1979), widened for raters who score many items, "
        "and allow for the sampling of both items and raters."
    ) in paper(accord.analyze(ROTATING, coefficient="icc1", **OPTIONS))


def test_a_difference_between_rounds_with_one_pool_is_for_those_raters():
    later = ROTATING + table(24, seed=1, offsets=0) / 4
    result = accord.compare(ROTATING, later, coefficient="icc", **OPTIONS)
    assert (
        "The interval of a difference in ICC(1), ICC(2) and ICC(3,k) is for these same raters."
        in [note.message for note in result.notes]
    )
