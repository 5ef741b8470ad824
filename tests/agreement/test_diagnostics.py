"""Where raters disagree: by item, by rater, and against a reference."""

import csv
import pickle

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score, precision_score, recall_score

import accord
from benchmarks import synthetic
from tests.conftest import run


def test_items_show_their_splits_and_ties(folder):
    result = accord.analyze("skewed.csv", layout="counts")
    tied, spread = result.items.rows(named=True)[-2:]
    assert (tied["majority"], tied["tie"], tied["split"]) == (None, "A / B", "A ×2, B ×2")
    assert (spread["majority"], spread["strict_majority"]) == ("A", False)
    assert [tied["agreement"], spread["agreement"]] == pytest.approx([1 / 3, 1 / 6])
    found = result.to_dict()
    assert [each["item"] for each in found["contested"][:3]] == ["i10", "i9", "i6"]
    assert found["patterns"] == [{"pattern": "A ×3, B ×1", "items": 3, "share": 0.3}]
    # Disagreeing pairs: A and B, 3 x 3 + 4 + 2; A and C, 2; B and C, 1.
    assert found["confusions"][0]["share"] == pytest.approx(15 / 18)
    assert found["confusions"][0]["examples"] == ["i9", "i6", "i7"]
    # Of A's 33 x 3 pairings, 5 x 12 + 3 x 6 + 2 + 2 match.
    assert found["by_category"]["A"]["specific_agreement"] == pytest.approx(82 / 99)


def test_long_lists_hold_the_weakest_and_a_total():
    codes = synthetic.panel(5000, 50, skill=0.6)
    result = accord.analyze(codes)
    found = result.to_dict()
    assert (found["pairs_total"], found["items_total"], len(result.pairs), len(result.items)) == (
        1225,
        5000,
    ) * 2
    assert [each["kappa"] for each in found["pairs"]] == result.pairs["kappa"].sort()[
        :1000
    ].to_list()
    counts = synthetic.counts(codes)
    weakest = np.argsort((counts**2).sum(1), kind="stable")[:1000] + 1
    assert [each["item"] for each in found["items"]] == list(map(str, weakest))


def test_a_crowd_does_not_flood_the_terminal():
    assert len(repr(accord.analyze(synthetic.crowd(20_000, 5000))).splitlines()) < 45


@pytest.mark.parametrize("weights", [None, "quadratic"])
def test_each_rater_against_the_rest(weights):
    grid = np.where(np.random.default_rng(3).random((80, 5)) < 0.35, np.nan, synthetic.panel(80, 5))
    rows = accord.analyze(grid, weights=weights).by_rater.rows(named=True)
    for rater, row in enumerate(rows):
        rest = np.delete(grid, rater, axis=1)
        pairs = np.c_[np.repeat(grid[:, rater], 4), rest.ravel()]
        own, theirs = pairs[~np.isnan(pairs).any(1)].T
        assert row["agreement"] == pytest.approx((own == theirs).mean())
        assert row["kappa"] == pytest.approx(cohen_kappa_score(own, theirs, weights=weights))
        assert row["fleiss_without"] == pytest.approx(
            accord.fleiss_kappa(rest, weights=weights).estimate
        )


def test_against_one_other_a_raters_interval_is_cohens():
    codes = synthetic.panel(90, 2)
    for options in ({}, {"cluster": np.arange(90) // 3}, {"item_weight": 1 + np.arange(90) % 4}):
        result = accord.analyze(codes, **options)
        assert result.by_rater["ci"].to_list()[0] == pytest.approx(result.coefficients["cohen"].ci)


def crowd(seed, items, raters, per_item, faults):
    rng = np.random.default_rng(seed)
    truth = rng.choice(5, items, p=[0.35, 0.25, 0.15, 0.15, 0.1])[:, None]
    who = np.argsort(rng.random((items, raters)), axis=1)[:, :per_item]
    labels = np.where(
        rng.random(who.shape) < rng.uniform(0.6, 1, (items, 1)),
        truth,
        rng.integers(5, size=who.shape),
    )
    if faults:
        labels = np.where(
            np.isin(labels, (2, 3)) & (rng.random(who.shape) < 0.3), 5 - labels, labels
        )
        labels = np.where(who == 0, rng.integers(5, size=who.shape), labels)
        labels = np.where((who == 1) & (rng.random(who.shape) < 0.35), 4, labels)
    columns = {
        "item": np.repeat(np.arange(items), per_item),
        "rater": who.ravel(),
        "label": np.array(list("abcde"))[labels.ravel()],
    }
    return pl.DataFrame(columns).with_columns(rater=pl.format("w{}", "rater"))


DESIGNS = [(300, 6, 6), (1500, 40, 3), (1000, 30, 5), (3000, 20, 2)]


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("seed", range(3))
def test_the_report_names_a_random_rater_a_biased_one_and_a_confusable_pair(design, seed):
    findings = accord.analyze(crowd(seed, *design, faults=True)).findings
    report = " ".join(f"- {finding.message}" for finding in findings)
    assert "'w0' agrees less" in report
    assert "leans to 'e'" in report.split("- 'w1'")[1].split("- ")[0]
    assert "confused: 'c' and 'd'" in report


@pytest.mark.parametrize("design", [*DESIGNS, (30, 4, 4), (400, 200, 3)])
def test_like_raters_are_seldom_singled_out(design):
    def singles_out(seed):
        table = accord.analyze(crowd(seed, *design, faults=False)).by_rater
        return (table["stands_apart"] | table["leans_clearly"]).any()

    assert sum(map(singles_out, range(50))) <= 5


def test_errors_shared_within_clusters_do_not_single_out_a_rater():
    def singles_out(seed):
        codes = synthetic.panel(40, 5, seed=seed).repeat(10, axis=0)
        table = accord.analyze(codes, cluster=np.arange(400) // 10).by_rater
        return (table["stands_apart"] | table["leans_clearly"]).any()

    assert sum(map(singles_out, range(50))) <= 5


def test_a_kappa_of_zero_has_a_p_value_of_one_whatever_the_rounding():
    assert {
        accord.cohen_kappa([1] * n, [1] * (n - 3) + [2] * 3).p_value for n in range(20, 60)
    } == {1}


def test_what_cannot_be_had_is_said():
    codes = synthetic.panel(40, 3)
    assert "for two raters" in repr(accord.analyze(codes, coefficient="cohen"))
    few = accord.fleiss_kappa(codes, cluster=np.arange(40) // 20, n_resamples=50)
    assert "five or more" in pickle.loads(pickle.dumps(few)).inference.reason
    beside_icc = accord.analyze(codes, coefficient="icc", weights="linear", fail_under="fleiss=0")
    assert beside_icc.coefficients["fleiss"].weights == "linear"


def test_accuracy_against_a_reference():
    codes = synthetic.panel(200, 4)
    gold, raters = np.where(np.arange(200) < 5, 9, codes[:, 0]) % 5, codes[:, 1:]
    result = accord.analyze(raters, reference=gold)
    assert len(result.ratings.scale) == 4  # a label that only the reference uses is no category
    found = result.to_dict()["reference"]
    scoring = {"labels": range(4), "average": None}
    assert found["r2"]["accuracy"] == pytest.approx((raters[:, 1] == gold).mean())
    assert list(found["r2"]["sensitivity"].values()) == pytest.approx(
        [*recall_score(gold, raters[:, 1], **scoring), 0]
    )
    assert list(found["r2"]["precision"].values())[:4] == pytest.approx(
        precision_score(gold, raters[:, 1], **scoring)
    )
    mode = stats.mode(raters, axis=1)
    assert found["majority"]["ties"] == (mode.count == 1).sum()
    drawn = np.where(mode.count > 1, mode.mode == gold, np.equal(raters.T, gold).mean(0))
    assert found["majority"]["accuracy"] == pytest.approx(drawn.mean())
    wilson = stats.binomtest(int((raters[:, 1] == gold).sum()), 200).proportion_ci(method="wilson")
    assert found["r2"]["ci"] == pytest.approx(list(wilson))


def test_within_one_step_goes_by_value():
    found = accord.analyze([[1, 2], [2, 4], [4, 4], [5, 1]], weights="linear").agreement
    assert (found.pairs, found.within_one) == (0.25, 0.5)


def test_the_item_list_holds_every_item_and_who_said_what(folder):
    run("analyze", "panel.csv", "--output", "items.csv")
    rows = list(csv.DictReader((folder / "items.csv").read_text("utf-8-sig").splitlines()))
    assert "".join(row["rater: r3"] for row in rows) == "AAABAAABBBBB"
