"""ICCs, clusters, the bootstrap, groups and thresholds, and how they are disclosed."""

import io

import numpy as np
import pytest
from scipy import stats

import accord
from accord.agreement.analysis import Analysis
from accord.stats import bootstrap
from benchmarks import peers, synthetic
from tests.conftest import run, run_json


def test_icc_on_many_distinct_measurements():
    scores = np.random.default_rng(0).normal(size=(900, 3)) + np.arange(900)[:, None] / 300
    found = accord.icc(np.r_[scores, [[1, np.nan, 2]]], complete_items=True)["icc1k"]
    assert found.estimate == pytest.approx(1 - 1 / stats.f_oneway(*scores).statistic)
    with pytest.raises(accord.AmbiguityError, match="999"):
        accord.icc(np.r_[scores, [[1, 999, 2]]])


def test_icc_says_when_it_leaves_items_out_and_needs_names_for_two_way_forms():
    scores = np.random.default_rng(0).normal(size=(20, 3)) + np.arange(20)[:, None] / 5
    gappy = np.r_[scores, [[1, 2, np.nan]]]
    result = accord.analyze(gappy, coefficient="icc", complete_items=True)
    assert "complete-items" in [note.code for note in result.notes]
    f = stats.f_oneway(*scores)
    assert result.coefficients["icc1k"].estimate == pytest.approx(1 - 1 / f.statistic)
    unnamed = accord.icc(scores, unnamed_raters=True)
    assert unnamed["icc1"].p_value == pytest.approx(f.pvalue)
    assert "named raters" in unnamed["icc2"].reason
    assert accord.icc(np.c_[scores[:, 0], scores[:, 0] + 1])["icc3"].estimate == 1


def test_copies_of_an_item_in_one_cluster_add_no_precision():
    codes = synthetic.panel(40, 3)
    copies, cluster = codes.repeat(5, axis=0), np.arange(200) // 5
    once, clustered = accord.analyze(codes), accord.analyze(copies, cluster=cluster)
    for name, found in clustered.coefficients.items():
        assert found.se == pytest.approx(once.coefficients[name].se)
        assert found.inference.covers.startswith("new clusters")
    for call in (accord.fleiss_kappa, accord.light_kappa):
        resampled = call(copies, cluster=cluster, n_resamples=400)
        assert resampled.se == pytest.approx(call(codes).se, rel=0.15)
    assert (
        accord.icc(copies, cluster=cluster)["icc2"].se
        > 2 * accord.icc(copies, n_resamples=300)["icc2"].se
    )


def test_the_bootstrap_is_seeded_counts_undefined_resamples_and_never_collapses():
    codes = synthetic.panel(50, 3)
    one, same, other = (
        accord.conger_kappa(codes, n_resamples=50, rng=seed).ci for seed in (1, 1, 2)
    )
    assert one == same != other
    rare = accord.fleiss_kappa([["a", "a"]] * 8 + [["b", "b"], ["a", "b"]], n_resamples=4000)
    assert rare.inference.undefined_resamples / 4000 == pytest.approx(0.8**10, abs=0.02)
    perfect = accord.fleiss_kappa([["a", "a"], ["b", "b"]] * 10, n_resamples=200)
    assert perfect.ci is None
    assert "zero width" in perfect.inference.reason
    assert (
        "five or more"
        in accord.fleiss_kappa(codes, n_resamples=50, resample="raters").inference.reason
    )


@pytest.mark.parametrize("name", ["percent", "fleiss", "light", "conger", "krippendorff"])
def test_a_resampled_rater_never_meets_their_own_copy(name):
    # No two raters ever agree, so only a rater paired with a copy could raise the agreement.
    latin_square = (np.arange(6)[:, None] + np.arange(6)) % 6
    result = accord.analyze(latin_square, layout="wide", bootstrap=100, resample="both")
    values = bootstrap.resampled_values(
        Analysis(result.ratings, result.options).sample,
        result.options.estimation,
        lambda drawn: bootstrap.fit(name, drawn, result.options.estimation).observed,
    )
    assert values[np.isfinite(values)] == pytest.approx(35 / 36 if name == "krippendorff" else 1)


def test_groups_share_one_category_set(write):
    name = write("item,site,r1,r2\n1,n,a,a\n2,n,a,b\n1,s,c,c\n2,s,a,a\n1,w,a,")
    groups = run_json("analyze", name, "--by", "site")["groups"]
    assert groups["n"]["coefficients"]["randolph"]["exact"] == "1/4"  # (1/2 - 1/3) / (2/3)
    assert "two ratings" in groups["w"]["reason"]


def test_a_threshold_is_held_against_the_lower_end(folder):
    # Fleiss' kappa is 0.55, with an interval from 0.180324.
    assert [
        run("analyze", "panel.csv", "--fail-under", f"fleiss={x}").exit_code for x in (0.18, 0.19)
    ] == [0, 1]
    assert not accord.analyze([["a", "a"]] * 5, fail_under={"fleiss": -1}).ok


@pytest.mark.parametrize("suffix", [".html", ".md", ".json", ".csv", ".xlsx"])
def test_changes_to_the_data_are_disclosed_in_every_output(folder, suffix):
    options = [
        "--merge",
        "billing,refund=money",
        "--drop-rater",
        "annotator_4",
        "--pair-weighting",
        "items",
    ]
    done = run("analyze", "round1.csv", *options, "--output", f"report{suffix}")
    saved = (folder / f"report{suffix}").read_bytes()
    text = (
        str(peers.pd.read_excel(io.BytesIO(saved)).to_numpy().tolist())
        if suffix == ".xlsx"
        else saved.decode()
    )
    for output in (" ".join(done.stdout.split()), text):
        assert all(
            words in output
            for words in ("were merged", "Left out", "flatters", "weights each pair")
        )
