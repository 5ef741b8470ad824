"""Raters' offsets, limits of agreement and concordance, held against SciPy and statsmodels."""

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import accord
from benchmarks import synthetic
from tests.conftest import refusal, run, run_json
from tests.studies.score_tables import ESSAYS, table


def test_offsets_are_the_least_squares_effects():
    frame = synthetic.scores(60, 6).to_pandas()
    fitted = smf.ols("score ~ C(item) + C(rater, Sum)", frame).fit()
    found = accord.analyze(frame).by_rater.sort("rater")
    assert found["offset"][:5].to_list() == pytest.approx(fitted.params.iloc[-5:].tolist())
    assert np.array(found["offset_ci"][:5].to_list()) == pytest.approx(
        fitted.conf_int().iloc[-5:].to_numpy()
    )


def test_among_like_raters_nobody_is_singled_out():
    def is_flagged(seed):
        frame = synthetic.scores(120, 8, sds=(1.2, 0, 0.6), seed=seed)
        marks = frame.with_columns((pl.col("score") - 46.5).round().clip(1, 6))
        return accord.analyze(marks, weights="quadratic").by_rater["offset_stands_out"].any()

    assert sum(map(is_flagged, range(100))) <= 10


def test_one_harsh_rater_does_not_make_the_others_lenient():
    scores = table(200, 4, offsets=0)
    scores[:, 2] -= 4
    found = [note.message for note in accord.analyze(scores).findings]
    assert [message[:4] for message in found] == ["'r3'"]


def test_ordered_words_have_offsets_by_rank_and_unordered_ones_are_no_scores(folder):
    grades = "none,mild,moderate,severe"
    found = run_json("analyze", "clinical.csv", "--categories", grades, "--weights", "linear")
    assert [n for n, row in found["by_rater"].items() if row["offset_stands_out"]] == ["reader_4"]
    assert "offset" not in run_json("analyze", "clinical.csv")["by_rater"]["reader_4"]
    assert "order of the labels" in refusal("analyze", "clinical.csv", "--coefficient", "icc")


def test_a_pairs_figures_are_bland_and_altmans_and_lins():
    x, y = table(raters=2).T
    pair = accord.analyze(np.c_[x, y]).summary.pairs[0]
    d = x - y
    assert pair.bias_ci == pytest.approx(tuple(stats.ttest_1samp(d, 0).confidence_interval()))
    reach = stats.t.ppf(0.975, 39) * d.std(ddof=1) * np.sqrt(1 / 40 + 1.96**2 / 78)
    assert pair.upper_limit_ci == pytest.approx(
        d.mean() + 1.96 * d.std(ddof=1) + np.array([-reach, reach])
    )
    ccc = 2 * np.cov(x, y, ddof=0)[0, 1] / (x.var() + y.var() + d.mean() ** 2)
    r, u = stats.pearsonr(x, y)[0], d.mean() / np.sqrt(x.std() * y.std())
    # Lin (2000), on Fisher's scale.
    variance = (1 - r**2) * ccc**2 / (1 - ccc**2) / r**2
    variance += (2 * ccc**3 * (1 - ccc) * u**2 / r - ccc**4 * u**4 / (2 * r**2)) / (1 - ccc**2) ** 2
    ends = np.tanh(np.arctanh(ccc) + stats.norm.ppf([0.025, 0.975]) * np.sqrt(variance / 38))
    assert (pair.ccc, *pair.ccc_ci) == pytest.approx((ccc, *ends))
    trend = stats.linregress((x + y) / 2, d)
    assert (pair.slope, pair.slope_p) == pytest.approx((trend.slope, trend.pvalue))


def test_copies_within_clusters_add_nothing_to_the_intervals():
    scores = table(60)
    scores[::7, 0] = np.nan
    plain = accord.analyze(scores).summary
    copied = accord.analyze(scores.repeat(5, 0), cluster=np.arange(300) // 5).summary
    for ends in (
        lambda found: found.coefficients["icc3"].ci,
        lambda found: found.pairs[0].bias_ci,
        lambda found: found.pairs[0].upper_limit_ci,
        lambda found: found.pairs[0].ccc_ci,
        lambda found: found.by_rater["r2"].offset_ci,
    ):
        assert np.ptp(ends(copied)) == pytest.approx(np.ptp(ends(plain)), rel=0.35)


def test_kendalls_w_is_friedmans_statistic_with_ties():
    scores = table().round()
    expected = stats.friedmanchisquare(*scores).statistic / (3 * 39)
    assert accord.analyze(scores, coefficient="icc").measurement.kendall_w == pytest.approx(
        expected
    )


def test_differences_that_grow_with_the_size_are_found():
    rng = np.random.default_rng(0)
    sizes = np.exp(rng.normal(3, 0.7, (80, 1)) + rng.normal(0, 0.1, (80, 2)))
    assert "differences-grow" in [note.code for note in accord.analyze(sizes).findings]
    assert "differences-grow" not in [note.code for note in accord.analyze(np.log(sizes)).findings]
    assert "bland-altman" in accord.analyze(sizes).figures()


def test_rotating_markers_get_exact_and_adjacent_agreement_and_a_qwk():
    shown = run("analyze", ESSAYS, "--weights", "quadratic").stdout
    assert all(word in shown for word in ("Observed agreement", "Adjacent agreement", "QWK"))
    assert "withheld" not in shown
    assert (
        "Fleiss"
        in run_json("analyze", ESSAYS, "--coefficient", "cohen")["coefficients"]["cohen"]["reason"]
    )
