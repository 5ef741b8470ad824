"""Choices, rankings and a judge's corrected score, against what a user would write by hand."""

import numpy as np
import pandas as pd
import polars as pl
from scipy.stats import kendalltau
from statsmodels.stats.inter_rater import fleiss_kappa

import accord
from benchmarks.measure import RACE_COLUMNS, heading, race

SYSTEMS = np.array([f"system{number}" for number in range(8)])


def choices(prompts, raters=5):
    rng, rows = np.random.default_rng(0), prompts * raters
    one = np.repeat(rng.integers(0, 8, prompts), raters)
    other = (one + np.repeat(rng.integers(1, 8, prompts), raters)) % 8
    gap = np.repeat(rng.normal(size=prompts), raters) + rng.normal(0, 0.7, rows)
    is_swapped = rng.random(rows) < 0.5
    winner = np.where((gap > 0) != is_swapped, "model_a", "model_b")
    return pl.DataFrame(
        {
            "prompt_id": np.repeat(np.arange(prompts), raters),
            "rater": np.tile([f"r{number}" for number in range(raters)], prompts),
            "model_a": SYSTEMS[np.where(is_swapped, other, one)],
            "model_b": SYSTEMS[np.where(is_swapped, one, other)],
            "winner": np.where(abs(gap) < 0.2, "tie", winner),
        }
    )


def kappa_by_hand(path):
    frame = pd.read_csv(path)
    in_order = frame.model_a < frame.model_b
    frame["former"] = frame.model_a.where(in_order, frame.model_b)
    frame["latter"] = frame.model_b.where(in_order, frame.model_a)
    frame["choice"] = np.where(frame.winner == "tie", 2, (frame.winner == "model_a") != in_order)
    table = frame.groupby(["prompt_id", "former", "latter", "choice"]).size().unstack(fill_value=0)
    return fleiss_kappa(np.r_[table.to_numpy(), table.to_numpy()[:, [1, 0, 2]]])


def rankings(prompts):
    rng = np.random.default_rng(0)
    quality = np.repeat(rng.normal(size=(prompts, 5)), 2, 0) + rng.normal(size=(2 * prompts, 5))
    return pl.DataFrame(
        {
            "item": np.repeat(np.arange(prompts), 2),
            "rater": ["ann", "bo"] * prompts,
            "ranking": [">".join(row) for row in SYSTEMS[np.argsort(quality)]],
        }
    )


def tau_by_hand(path):
    ranks = [np.argsort(cell.split(">")) for cell in pd.read_csv(path).ranking]
    return np.mean(
        [kendalltau(*both).statistic for both in zip(ranks[::2], ranks[1::2], strict=True)]
    )


def verdicts(items):
    rng = np.random.default_rng(0)
    passes = rng.random(items) < 0.6
    says = rng.random(items) < np.where(passes, 0.95, 0.3)
    human = np.where(np.arange(items) % 20 == 0, np.where(passes, "pass", "fail"), "")
    return pl.DataFrame({"id": range(items), "human": human, "llm": np.where(says, "pass", "fail")})


def corrected_by_hand(path):
    frame = pd.read_csv(path)
    model, is_checked = (frame.llm == "pass").to_numpy(float), frame.human.notna().to_numpy()
    human, checked = (frame.human[is_checked] == "pass").to_numpy(float), model[is_checked]
    trust = np.cov(human, checked, ddof=0)[0, 1] / model.var() * (1 - is_checked.mean())
    return human.mean() + trust * (model[~is_checked].mean() - checked.mean())


def models(folder):
    heading(
        "Evaluating models from a CSV, in process; only accord gives an interval", *RACE_COLUMNS
    )
    path = folder / "models.csv"

    def fleiss(**options):
        estimate = accord.fleiss_kappa(path, **options)
        assert estimate.ci
        return estimate

    for rows in (1000, 1_000_000):
        choices(rows // 5).write_csv(path)
        race(
            f"`--pair`, {rows:,} choices",
            "pandas + statsmodels",
            lambda: fleiss(pair="model_a,model_b"),
            lambda: kappa_by_hand(path),
        )
        rankings(rows // 20).write_csv(path)
        race(
            f"`--ranking`, {rows // 10:,} rankings of five",
            "pandas + SciPy",
            lambda: fleiss(ranking=True),
            lambda: tau_by_hand(path),
        )
        verdicts(rows).write_csv(path)
        race(
            f"A corrected share, {rows:,} items",
            "pandas + NumPy",
            lambda: accord.judge(path, model="llm").corrected["pass"].estimate,
            lambda: corrected_by_hand(path),
        )
