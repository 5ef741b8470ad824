"""Measurements as people type them give the result of a clean table."""

import numpy as np
import polars as pl
import pytest

import accord
from tests.conftest import refusal, run_json

NAMES = ["Anna", "Bert", "Cleo"]


def measured(seed=0, size=1.0, decimals=1, raters=3):
    rng = np.random.default_rng(seed)
    return (size * (rng.normal(50, 10, (20, 1)) + rng.normal(0, 2, (20, raters)))).round(decimals)


def typed(rows, suffix=""):
    lines = (f"P{n};" + ";".join(f"{each}{suffix}" for each in row) for n, row in enumerate(rows))
    return "\n".join([";".join(["patient", *NAMES]), *lines])


def icc1(scores):
    between, within = 3 * scores.mean(1).var(ddof=1), scores.var(1, ddof=1).mean()
    return pytest.approx((between - within) / (between + 2 * within))


@pytest.mark.parametrize(("size", "decimals"), [(2e-5, 5), (0.005, 2), (0.02, 3)])
def test_small_numbers_lose_no_rater_and_no_row(size, decimals):
    for seed in range(10):
        scores = measured(seed, size, decimals)
        assert accord.icc(pl.DataFrame(scores, NAMES))["icc1"] == icc1(scores)


def test_means_below_measurements_are_left_out_in_any_language(write):
    scores = measured()
    footer = [("Mittelwert", scores.mean(0)), ("Streuung", scores.std(0))]
    lines = (";".join([name, *map("{:.2f}".format, own)]) for name, own in footer)
    assert accord.icc(write("\n".join([typed(scores), *lines])))["icc1"] == icc1(scores)


@pytest.mark.parametrize("unit", ["°", "%", " mm", "mm"])
def test_a_unit_in_the_cells_changes_nothing(write, unit):
    found = run_json("analyze", write(typed(measured(), unit)))
    assert found["coefficients"]["icc1"]["estimate"] == icc1(measured())


@pytest.mark.parametrize(
    ("cell", "suffix", "said"),
    [("<5", "", "'<5'"), ("-1", "", "not rated"), ("5.1 cm", " mm", "different units")],
)
def test_a_cell_that_is_no_such_measurement_is_refused(write, cell, suffix, said):
    text = typed(measured(size=0.5) + 40, suffix) + f"\nP20;{cell};60.1{suffix};61.2{suffix}"
    assert said in refusal("analyze", write(text))


def test_a_slipped_decimal_point_is_named(write):
    scores = measured()
    scores[4, 1] *= 10
    assert "'P4'" in accord.analyze(write(typed(scores))).findings[0].message


def test_many_zeros_do_not_make_measurements_labels():
    scores = np.r_[measured(), np.zeros((30, 3))]
    assert accord.analyze(scores).coefficients["icc1"] == icc1(scores)


def test_a_measurement_that_raters_do_not_agree_on_stays_a_variable():
    noise = np.random.default_rng(1).normal(30, 5, 60).round(1)
    columns = {"flexion": measured().ravel(), "rotation": noise}
    frame = pl.DataFrame({"patient": np.arange(60) // 3, "rater": NAMES * 20, **columns})
    assert accord.analyze(frame).variables["rotation"].coefficients["icc1"] == icc1(
        noise.reshape(-1, 3)
    )


def test_one_raters_test_and_retest_need_no_rater_column():
    scores = measured()
    frame = pl.DataFrame(
        {"patient": np.arange(60) // 3, "session": [1, 2, 3] * 20, "grip": scores.ravel()}
    )
    assert accord.analyze(frame, occasion="session").coefficients["icc1"] == icc1(scores)


def test_adjacent_agreement_keeps_its_step():
    marks = np.random.default_rng(0).integers(1, 7, (100, 2)).astype(float)
    marks[0] = 4, 4.5
    adjacent = pytest.approx((abs(marks[:, 0] - marks[:, 1]) <= 1).mean())
    for own in (marks, 10 * marks.round()):
        assert accord.analyze(own, weights="quadratic").agreement.within_one == adjacent


def test_the_same_raters_offsets_hide_no_change_and_clusters_narrow_no_interval():
    rng = np.random.default_rng(0)
    true, ids = rng.normal(40, 7, (36, 1)) + np.array([-3, 0, 3]), np.arange(36)
    rounds = [
        pl.DataFrame(true + rng.normal(0, sd, true.shape), NAMES).with_columns(item=ids)
        for sd in (1.8, 5)
    ]
    assert accord.compare(*rounds, coefficient="icc2").differences[0].ci[1] < 0
    plain, clustered = (accord.icc(rounds[0], cluster=own)["icc2"].ci for own in (None, ids // 2))
    assert clustered[0] <= plain[0] < plain[1] <= clustered[1]
