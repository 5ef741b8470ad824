"""Models against the humans."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import accord
from benchmarks import synthetic
from tests.conftest import refusal, run, run_json

HUMANS = ["ana", "ben", "cy"]


def panel(seed=0):
    rng = np.random.default_rng(seed)
    truth, skill = rng.integers(3, size=(200, 1)), [0.7, 0.7, 0.7, 0.95, 0.2]
    codes = np.where(rng.random((200, 5)) < skill, truth, rng.integers(3, size=(200, 5)))
    labels = np.array(["red", "green", "blue"])[codes]
    return pl.DataFrame(labels, [*HUMANS, "gpt-4o", "llama-3"]).with_row_index("item")


def test_another_model_is_not_taken_for_a_human(folder):
    panel().write_csv("judged.csv")
    said = refusal("judge", "judged.csv", "--model", "llama-3", "--raters", "ana,ben,cy,gpt-4o")
    assert "--humans ana,ben,cy" in said


def test_each_line_of_a_scorecard_is_that_model_against_the_humans_alone(folder):
    panel().write_csv("judged.csv")
    both = ["judge", "judged.csv", "--model", "gpt-4o", "--model", "llama-3"]
    for line in run_json(*both)["scorecard"]:
        alone = accord.judge(panel().select("item", *HUMANS, line["model"]), model=line["model"])
        assert line["advantage_probability"] == alone.advantage_probability
        assert line["passes"] == (line["model"] == "gpt-4o")
    assert run(*both, "--require-pass").exit_code == 1
    assert run(*both[:4], "--humans", ",".join(HUMANS), "--require-pass").exit_code == 0


def test_every_variable_is_judged():
    tone, topic = (panel(n).unpivot(index="item", variable_name="rater") for n in (1, 2))
    frame = tone.rename({"value": "tone"}).with_columns(topic=topic["value"])
    found = accord.judge(frame, model="gpt-4o", humans=HUMANS)
    assert [line.variable for line in found.scorecard] == ["tone", "topic"]


def test_a_model_that_left_one_variable_empty_is_judged_on_the_other():
    tone, topic = (panel(n).drop("item", "llama-3") for n in (1, 2))
    topic = topic.with_columns(pl.lit(None, pl.String).alias("gpt-4o"))
    columns = [*tone.rename("tone_{}".format), *topic.rename("topic_{}".format)]
    found = accord.judge(pl.DataFrame(columns), model="gpt-4o")
    assert [line.passes for line in found.scorecard] == [True, False]


def test_a_judge_of_scores_has_a_bias():
    scores = np.random.default_rng(0).normal(size=(60, 4)) + np.arange(60)[:, None] + [0, 0, 0, 1]
    gap = scores[:, 3] - scores[:, :3].mean(1)
    found = accord.judge(scores, model="r4")
    assert found.bias == pytest.approx(gap.mean())
    assert found.bias_ci == pytest.approx(stats.ttest_1samp(gap, 0).confidence_interval())


def test_judge_scores_numbers_by_their_squared_distance():
    scores = synthetic.panel(80, 4, 5, seed=4)
    found = accord.judge(scores, model="r4", epsilon=0.1, weights="quadratic")
    others = scores[:, 1:3]
    human, model = (((scores[:, [n]] - others) ** 2).mean(1) for n in (0, 3))
    test = stats.ttest_1samp(1.0 * (human <= model) - (model <= human), 0.1, alternative="less")
    assert found.humans[0].p_value == pytest.approx(test.pvalue)
    assert found.humans[0].advantage_probability == pytest.approx((model <= human).mean())


def test_a_constant_model_never_passes():
    humans = np.where(np.random.default_rng(0).random((200, 4)) < 0.05, "risky", "safe")
    found = accord.judge(np.c_[humans, ["safe"] * 200], model="r5")
    assert found.winning_rate == found.baseline.winning_rate == 1
    assert not found.passes
    assert "constant label" in repr(found)
