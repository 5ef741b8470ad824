"""The reports on model judges: whose figure stands where, and which verdict is given."""

import numpy as np
import polars as pl
import pytest

import accord
from tests.documents.report_parts import column, facts, grid, span, tables, text

HUMANS = ["Ann", "Bo", "Cy"]


def labels():
    """'good' gives the humans' majority. 'poor' gives the other label on 12 unanimous items.

    Of 40 labels, a is 26 of Ann's, 22 of Bo's, 16 of Cy's, 22 of good's and 10 of poor's.
    The humans' pairs agree on 36, 30 and 34 items. Fleiss' chance is (64² + 56²) / 120².
    """
    words = ["aaaaa"] * 4 + ["aaaab"] * 12 + ["bbbbb"] * 14 + ["aabaa"] * 6 + ["abbbb"] * 4
    return pl.DataFrame([list(word) for word in words], [*HUMANS, "good", "poor"], orient="row")


def scores():
    """The humans' mean is the item's size. The model is 1 or 3 above it, in turn."""
    size = np.arange(40) * 2.5
    error = np.tile([1, 1, -1, -1], 10)
    model = size + np.tile([1, 3], 20)
    return pl.DataFrame({"Ann": size + error, "Bo": size - error, "Cy": size, "model": model})


@pytest.fixture(scope="module")
def good():
    return accord.judge(labels(), model="good", humans=HUMANS)


@pytest.fixture(scope="module")
def poor():
    return accord.judge(labels(), model="poor", humans=HUMANS)


def test_the_verdict_is_for_the_model_and_not_the_baseline(good, poor):
    assert text(good, "Result", brief=True) == (
        "'good' meets the authors' mark (a winning rate of 0.5), and does better than a constant "
        "label."
    )
    assert text(poor, "Result", brief=True) == (
        "'poor' does not meet the authors' mark (a winning rate of 0.5)."
    )
    # A constant a is behind each human on the 14 items that all call b, and on no other.
    (table,) = tables(good, "Result", brief=True)
    assert table.caption == "At epsilon 0.2"
    assert grid(table) == [
        "Stand-in | Winning rate | Advantage probability",
        "good | 1.000 | 1.000",
        "Always 'a' | 0.000 | 0.650",
    ]


def test_the_sweep_keeps_the_model_and_the_baseline_apart(good):
    title = "Winning rate by epsilon, the allowance for a model's lower cost"
    (table,) = tables(good, title, brief=True)
    assert grid(table)[0] == "Epsilon | good | Always 'a'"
    assert "0.2 | 1.000 | 0.000" in grid(table)


def test_agreement_with_the_humans_and_among_them(good):
    # 'good' is as Bo: it agrees on 36, 40 and 34 items, with chance 0.515, 0.505 and 0.49.
    (table,) = tables(good, "Agreement", brief=True)
    assert grid(table) == [
        "Who | Exact agreement | Kappa | 95% interval",
        f"Model with the humans | 91.7% | 0.832 | {span(good.agreement.model_with_humans.ci)}",
        "Humans with each other | 83.3% | 0.665 | "
        + span(good.agreement.humans_with_each_other.ci),
    ]


def test_each_human_has_a_line(good, poor):
    # 'poor' is behind every human on its 12 wrong items, and on no other.
    (table,) = tables(poor, "Against each human", brief=True)
    assert grid(table) == [
        "Human | Items | Advantage | p | Model wins",
        *(f"{human.rater} | 40 | 0.700 | {human.p_value:.3f} | no" for human in poor.humans),
    ]
    assert column(tables(good, "Against each human")[0], "Model wins") == ["yes"] * 3


def test_a_bias_is_the_models_score_minus_the_humans():
    # 2 ± 2.023 × √(40/39) / √40
    result = accord.judge(scores(), model="model", humans=HUMANS)
    assert text(result, "Agreement", brief=True) == (
        "The model's score minus the humans' mean is +2.00 on average (95% interval 1.68 to 2.32)."
    )
    assert grid(tables(result, "Agreement")[0])[0] == "Who | ICC | 95% interval"
    # The model is never as near to the others as Cy is, and as near as Ann or Bo on half the items.
    (humans,) = tables(result, "Against each human")
    assert column(humans, "Human")[0] == "Cy"


def test_a_scorecard_puts_the_best_model_first(good):
    result = accord.judge(labels(), model=["poor", "good"], humans=HUMANS)
    assert text(result, "Result", brief=True).startswith(
        "Passed, of 2: 1 To pass, a model needs a winning rate of 0.5"
    )
    verdicts, agreement = tables(result, "Result", brief=True)
    assert verdicts.caption == "At epsilon 0.2"
    assert grid(verdicts) == [
        "Model | Passes | Winning rate | Baseline's rate | Advantage probability | "
        "Baseline's advantage",
        "good | yes | 1.000 | 0.000 | 1.000 | 0.650",
        "poor | no | 0.000 | 0.000 | 0.700 | 0.650",
    ]
    assert grid(agreement)[:2] == [
        "Model | Items | With the humans | 95% interval | Humans with each other",
        f"good | 40 | 0.832 | {span(good.agreement.model_with_humans.ci)} | 0.665",
    ]
    assert facts(result)["Humans tested"] == "Ann, Bo, Cy"


def test_a_scorecard_of_variables_has_a_bias_for_scores_and_a_reason_for_no_verdict():
    tone = labels().drop("poor").rename({"good": "model"})
    topic = tone.with_columns(model=pl.lit(None, pl.String))
    columns = [
        *tone.rename("tone_{}".format),
        *scores().rename("size_{}".format),
        *topic.rename("topic_{}".format),
    ]
    result = accord.judge(pl.DataFrame(columns), model="model", humans=HUMANS)
    _, agreement = tables(result, "Result", brief=True)
    assert column(agreement, "Variable") == ["tone", "size"]
    assert column(agreement, "Model") == ["model", "model"]
    assert column(agreement, "Bias") == ["", "+2.00"]
    assert grid(agreement)[2].endswith("+2.00 | 1.68 to 2.32")
    assert "No verdict for 'model' on 'topic'." in text(result, "Result", brief=True)
