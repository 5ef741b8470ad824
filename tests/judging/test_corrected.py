"""A model against one human: its accuracy, its corrected figures, and its blanks."""

import numpy as np
import polars as pl
import pytest
from statsmodels.stats.proportion import proportion_confint

import accord
from tests.conftest import refusal, run, run_json


def sheet(*blocks, **constants):
    """Each block is a human's label, the model's, and how many items have them."""
    rows = [(human, model) for human, model, items in blocks for _ in range(items)]
    frame = pl.DataFrame(rows, ["human", "llm"], orient="row", infer_schema_length=None)
    named = {name: pl.lit(value) for name, value in constants.items()}
    return frame.with_row_index("id", 1).with_columns(**named)


CHECKED = [("pass", "pass", 18), ("pass", "fail", 2), ("fail", "pass", 8), ("fail", "fail", 12)]
REST = [(None, "pass", 120), (None, "fail", 40)]


def test_one_human_gives_accuracy_and_no_verdict():
    result = accord.judge(sheet(*CHECKED), model="llm")
    against = result.against_humans
    assert (against.agreement, against.estimate) == pytest.approx((0.75, 0.5))
    of_pass = against.by_label["pass"]
    assert (of_pass.sensitivity, of_pass.specificity) == pytest.approx((0.9, 0.6))
    assert of_pass.sensitivity_ci == pytest.approx(proportion_confint(18, 20, method="wilson"))
    assert not result.passes
    assert "more humans" in result.reason
    assert result.corrected is None


def test_the_corrected_share_by_hand():
    found = accord.judge(sheet(*CHECKED, *REST), model="llm").corrected["pass"]
    covariance = 18 / 40 - 0.5 * 0.65
    trust = covariance / ((1 + 40 / 160) * 0.73 * 0.27)
    assert found.estimate == pytest.approx(0.5 + trust * (0.75 - 0.65))
    assert (found.model_alone, found.humans_alone) == pytest.approx((0.73, 0.5))
    assert (found.labelled, found.unchecked) == (40, 160)


def test_a_model_that_tells_nothing_is_not_used():
    contrary = [("pass", "fail", 15), ("fail", "pass", 25)]
    assert accord.judge(sheet(*contrary, *REST), model="llm").corrected["pass"].estimate == 15 / 40


def test_a_sample_with_no_failure_has_wilsons_interval():
    data = sheet(("pass", "pass", 30), *REST)
    found = accord.judge(data, model="llm").corrected["pass"]
    assert found.ci == pytest.approx(proportion_confint(30, 30, method="wilson"))


def test_that_many_more_labels_halve_the_interval():
    def found(times):
        blocks = [(human, model, round(items * times)) for human, model, items in CHECKED]
        rest = 20_000 - sum(items for *_, items in blocks)
        blocks += [(None, "pass", round(0.65 * rest)), (None, "fail", round(0.35 * rest))]
        return accord.judge(sheet(*blocks), model="llm").corrected["pass"]

    before = found(10)
    after = found((400 + before.more_to_halve) / 40)
    assert np.ptp(after.ci) / np.ptp(before.ci) == pytest.approx(0.5, abs=0.01)


def test_the_corrected_mean_removes_a_steady_bias():
    blocks = [(grade, grade + 1, 10) for grade in (1, 2, 3)]
    blocks += [(None, grade, 990) for grade in (2, 3, 4)]
    found = accord.judge(sheet(*blocks), model="llm", scale="ordinal").corrected["mean"]
    assert (found.estimate, found.model_alone) == pytest.approx((2, 3))


def test_a_difference_has_its_direction_and_uses_shared_prompts():
    old = sheet(*CHECKED, *REST, system="old")
    new = sheet(("pass", "pass", 24), *CHECKED[2:3], ("fail", "fail", 8), *REST, system="new")

    def difference(second):
        result = accord.judge(pl.concat([old, second]), model="llm", by="system")
        by_group = [group.corrected["pass"].estimate for group in result.groups.values()]
        (found,) = (one for one in result.differences if one.of == "pass")
        assert (found.first, found.estimate) == ("old", pytest.approx(by_group[0] - by_group[1]))
        assert found.ci[0] < found.estimate < 0
        return np.ptp(found.ci)

    assert difference(new) < 0.8 * difference(new.with_columns(pl.col("id") + 1000))


def test_a_column_of_gold_labels_serves_as_the_human(write):
    file = write(sheet(*CHECKED, *REST).rename({"human": "gold"}).write_csv())
    assert run_json("judge", file, "--model", "llm", "--humans", "gold")["unchecked"] == 160
    assert run("judge", file, "--model", "llm", "--humans", "gold", "--require-pass").exit_code == 1


@pytest.mark.parametrize(("meaning", "agreement"), [("skip", 30 / 40), ("wrong", 30 / 50)])
def test_a_models_blanks_are_asked_about(meaning, agreement):
    data = sheet(*CHECKED, ("pass", None, 10))
    with pytest.raises(accord.AmbiguityError, match="10 of the humans' 50 items"):
        accord.judge(data, model="llm")
    result = accord.judge(data, model="llm", unanswered=meaning)
    assert result.against_humans.agreement == pytest.approx(agreement)


def test_a_wrong_answer_on_a_scale_is_the_farthest_grade():
    blocks = [(grade, grade, 5) for grade in (1, 2, 3, 4, 5)]
    blank = accord.judge(
        sheet(*blocks, (2, None, 4), (4, None, 3)), model="llm", scale="ordinal", unanswered="wrong"
    )
    filled = accord.judge(sheet(*blocks, (2, 5, 4), (4, 1, 3)), model="llm", scale="ordinal")
    assert blank.against_humans == filled.against_humans


@pytest.mark.parametrize("layout", ["wide", "long"])
@pytest.mark.parametrize(("heading", "name"), [("gpt", "run7.csv"), ("label", "gpt.csv")])
def test_a_model_in_a_file_of_its_own(write, layout, heading, name):
    whole = pl.read_csv("round2.csv")
    item = whole.columns[0]
    people = whole.drop("model")
    if layout == "long":
        people = people.unpivot(index=item, variable_name="rater", value_name="label")
    model = whole.select(item, pl.col("model").alias(heading)).reverse()
    files = [write(people.write_csv(), "people.csv"), write(model.write_csv(), name)]
    together = accord.judge("round2.csv", model="model")
    assert accord.judge(files, model="gpt").advantage_probability == pytest.approx(
        together.advantage_probability
    )


def test_a_model_is_no_human_in_a_plan_or_a_comparison(folder):
    people = [name for name in accord.read("round2.csv").raters if name != "model"]
    plan, compare = (
        ("plan", "--pilot", "round2.csv", "--width", 0.1),
        ("compare", *["round2.csv"] * 2),
    )
    for command, figure in (
        (plan, lambda found: found["items"]),
        (compare, lambda found: found["rounds"][0]["coefficients"]["fleiss"]["estimate"]),
    ):
        assert "--humans" in refusal(*command)
        named = run_json(*command, "--humans", ",".join(people))
        dropped = run_json(*command, "--drop-rater", "model")
        assert figure(named) == pytest.approx(figure(dropped))


def test_the_report_gives_a_share_in_percent_and_a_mean_in_points():
    words = " ".join(str(accord.judge(sheet(*CHECKED, *REST), model="llm")).split())
    assert "pass 20 90.0%" in words
    assert "pass 55.1%" in words  # 0.5 + 0.507 × 0.1, as worked above
    assert "73.0% 50.0% 40" in words
    blocks = [(grade, grade + 1, 10) for grade in (1, 2, 3)] + [(None, g, 30) for g in (2, 3, 4)]
    words = " ".join(str(accord.judge(sheet(*blocks), model="llm", scale="ordinal")).split())
    assert "3.000 2.000 30" in words
