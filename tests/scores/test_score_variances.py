"""Variances and ICCs of scores with gaps, held against the dense textbook formulas."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats

import accord
from accord.scores import variances
from benchmarks import synthetic
from tests.conftest import run, run_json
from tests.studies.score_tables import SIZES


def dense_reml(frame, factors):
    """The restricted likelihood with the whole covariance matrix, and no algebra."""
    y, ones = frame["score"].to_numpy(), np.ones(len(frame))
    alike = [np.equal.outer(*[frame[name].to_numpy()] * 2) for name in factors]

    def deviance(sds):
        cov = sum(sd**2 * own for sd, own in zip(sds, [*alike, np.eye(len(y))], strict=True))
        inverse = np.linalg.inv(cov)
        left = y - (ones @ inverse @ y) / (ones @ inverse @ ones)
        return np.linalg.slogdet(cov)[1] + np.log(ones @ inverse @ ones) + left @ inverse @ left

    settings = {"xatol": 1e-7, "fatol": 1e-12}
    return (
        optimize.minimize(
            deviance, np.ones(len(factors) + 1), method="Nelder-Mead", options=settings
        ).x
        ** 2
    )


def two_teams():
    other = synthetic.scores(15, 3, seed=1).with_columns(pl.col("item", "rater") + 100)
    return pl.concat([synthetic.scores(15, 3), other])


DESIGNS = {
    "rotating": lambda: synthetic.scores(30, 6),
    "raters alike": lambda: synthetic.scores(30, 5, sds=(2, 0, 1), seed=2),
    "items alike": lambda: synthetic.scores(30, 5, sds=(0, 1, 1), seed=3),
    "two teams": two_teams,
}


@pytest.mark.parametrize("design", DESIGNS)
def test_with_gaps_the_variances_maximise_the_restricted_likelihood(design):
    frame = DESIGNS[design]()
    result = accord.analyze(frame, coefficient="icc")
    item, rater, error = dense_reml(frame, ["item", "rater"])
    found = result.measurement.variance
    assert (found.item, found.rater, found.error) == pytest.approx((item, rater, error), abs=1e-4)
    k = stats.hmean(frame["item"].value_counts()["count"])
    # Ten Hove's q, from each pair of items.
    teams = [set(raters) for raters in frame.group_by("item").agg("rater")["rater"].to_list()]
    q = 1 / k - np.mean([len(a & b) / len(a) / len(b) for a, b in combinations(teams, 2)])
    of_the_mean = item / (item + q * rater + error / k)
    assert result.coefficients["icc3k"] == pytest.approx(of_the_mean, abs=1e-4)
    item, error = dense_reml(frame, ["item"])
    assert result.coefficients["icc1"] == pytest.approx(item / (item + error), abs=1e-4)
    assert accord.icc(frame, unnamed_raters=True)["icc1"] == pytest.approx(
        result.coefficients["icc1"]
    )


def test_the_fit_does_not_depend_on_the_order_of_rows_or_on_the_unit():
    frame = synthetic.scores(3000, 20)
    other = frame.sample(fraction=1, shuffle=True, seed=1).with_columns(pl.col("score") * 1e4 + 1e7)
    for one, two in zip(*(accord.icc(each).values() for each in (frame, other)), strict=True):
        assert (one, *one.ci) == pytest.approx((two, *two.ci), abs=1e-10)


def test_a_variance_of_zero_is_stated():
    alike = accord.analyze(DESIGNS["raters alike"](), coefficient="icc")
    assert alike.measurement.variance.rater == 0
    assert "variance is 0 for: raters' offsets" in repr(alike)
    perfect = accord.analyze(synthetic.scores(30, 5, sds=(2, 0, 0)), coefficient="icc")
    assert (perfect.lead, perfect.lead.ci, perfect.measurement.sem) == (1, None, 0)
    assert "no residual variance" in perfect.lead.inference.reason
    assert accord.icc(synthetic.scores(30, 5, sds=(2, 1, 0)))["icc3"] == 1
    same = accord.icc(synthetic.scores(30, 5, sds=(0, 0, 0)))
    assert all("do not vary" in each.reason for each in same.values())


def test_teams_that_never_meet_have_an_icc_but_no_offsets():
    result = accord.analyze(two_teams())
    assert result.lead.ci
    assert "2 teams that share no item" in " ".join(note.message for note in result.notes)
    assert "by_rater" not in result.to_dict()


def test_a_failed_fit_gives_its_reason(monkeypatch):
    monkeypatch.setattr(variances, "reml", lambda *_: None)
    result = accord.analyze(synthetic.scores(30, 5))
    assert "did not converge" in result.lead.reason
    assert result.to_dict()["measurement"]["sem"] is None
    assert "complete_items" in repr(result)


def test_raters_who_score_one_item_each_get_the_one_way_model():
    frame = synthetic.scores(30, 5).with_columns(rater=pl.int_range(pl.len()))
    result = accord.analyze(frame, item="item", rater="rater")
    assert result.primary.coefficient == "icc1"
    assert "too few items" in result.coefficients["icc2"].reason


def test_the_report_on_measurements_speaks_of_no_categories():
    for options in ([], ["--weights", "quadratic"], ["--coefficient", "icc"]):
        shown = " ".join(run("analyze", SIZES, "--full", *options).stdout.lower().split())
        assert not [
            word
            for word in ("categor", "exact agreement", "exactly", "unanimous", "k = 1")
            if word in shown
        ]
    assert "agreement" not in run_json("analyze", SIZES)
