"""Simulated model judges and comparisons, with truths that follow from their parameters."""

from itertools import combinations

import numpy as np
import polars as pl
from scipy.special import ndtr

import accord

JUDGES = ((0.95, 0.65), (0.9, 0.9), (0.99, 0.97), (0.7, 0.4))  # sensitivity and specificity
_TIE_WIDTH = 0.3


def _judged(rng, passes, labelled, judge):
    says = rng.random(len(passes)) < np.where(passes, judge[0], 1 - judge[1])
    human = np.where(np.arange(len(passes)) < labelled, np.where(passes, "pass", "fail"), "")
    return pl.DataFrame(
        {"id": np.arange(len(passes)), "human": human, "llm": np.where(says, "pass", "fail")}
    )


def _judge(frame, **options):
    return accord.judge(frame, model="llm", item="id", raters=["human", "llm"], **options)


def corrected_cell(rng, labelled, items, rate, judge):
    frame = _judged(rng, rng.random(items) < rate, labelled, judge)
    result = _judge(frame, categories=["fail", "pass"])
    found, accuracy = result.corrected["pass"], result.against_humans
    yield "corrected", "share", found.estimate, found.ci, rate
    truth = rate * judge[0] + (1 - rate) * judge[1]
    yield "Wilson", "agreement", accuracy.agreement, accuracy.agreement_ci, truth
    of_pass = accuracy.by_label["pass"]
    yield "Wilson", "sensitivity", of_pass.sensitivity, of_pass.sensitivity_ci, judge[0]
    yield "Wilson", "specificity", of_pass.specificity, of_pass.specificity_ci, judge[1]


def mean_cell(rng, labelled, items, shares, noise):
    grades = np.arange(1, len(shares) + 1)
    human = rng.choice(grades, items, p=shares)
    model = np.clip(np.round(human + 0.3 + rng.normal(0, noise, items)), 1, len(shares))
    known = pl.Series(human).set(pl.Series(np.arange(items) >= labelled), None)
    frame = pl.DataFrame({"id": np.arange(items), "human": known, "llm": model.astype(int)})
    found = _judge(frame, scale="ordinal").corrected["mean"]
    yield "corrected", "mean", found.estimate, found.ci, grades @ shares


def difference_cell(rng, labelled, items, rates, judge, shared):
    """Two systems answer the same prompts, of whose difficulty they share a part."""
    common, frames = rng.normal(size=items), []
    for name, rate in zip(("one", "other"), rates, strict=True):
        difficulty = shared**0.5 * common + (1 - shared) ** 0.5 * rng.normal(size=items)
        frame = _judged(rng, ndtr(difficulty) < rate, labelled, judge)
        frames.append(frame.with_columns(system=pl.lit(name)))
    result = _judge(pl.concat(frames), by="system", categories=["fail", "pass"])
    found = next(difference for difference in result.differences if difference.of == "pass")
    yield "corrected", "difference", found.estimate, found.ci, rates[0] - rates[1]


def _comparisons(rng, prompts, lead, noise, lean, raters):
    """Each rater sees every pair of three systems in both orders. The first system has a `lead`."""
    quality = rng.normal(size=(prompts, 3)) + np.array([lead, 0, 0])
    frames = []
    for one, other in combinations(range(3), 2):
        for rater in range(raters):
            seen = quality[:, one] - quality[:, other] + rng.normal(0, noise, prompts)
            for a, b, gap in ((one, other, seen + lean), (other, one, lean - seen)):
                winner = np.where(abs(gap) < _TIE_WIDTH, "tie", np.where(gap > 0, "a", "b"))
                columns = {"id": np.arange(prompts), "winner": winner}
                frames.append(
                    pl.DataFrame(columns | {"rater": f"r{rater}", "a": f"s{a}", "b": f"s{b}"})
                )
    return pl.concat(frames)


def _true_preferences(lead, noise, lean):
    """The share shown first, the consistency, and the leader's wins."""
    spread = (2 + noise**2) ** 0.5

    def above(bound, means=(lead, lead, 0)):
        return np.mean([ndtr((mean - bound) / spread) for mean in means])

    wide, narrow = _TIE_WIDTH + lean, _TIE_WIDTH - lean
    first = above(narrow) + 1 - above(-narrow)
    second = above(wide) + 1 - above(-wide)
    consistency = second + max(above(-narrow) - above(narrow), 0)
    wins = (1 + above(wide, [lead]) - (1 - above(-wide, [lead]))) / 2
    return first / (first + second), consistency, wins


_AS_PAIRS = {"pair": ["a", "b"], "item": "id", "rater": "rater", "label": "winner"}


def preferences_cell(rng, prompts, lead, noise, lean):
    result = accord.analyze(_comparisons(rng, prompts, lead, noise, lean, 3), **_AS_PAIRS)
    first, consistency, wins = _true_preferences(lead, noise, lean)
    found, one = result.preferences, result.by_rater.row(0, named=True)
    yield "Wilson", "first", found.first_share, found.first_share_ci, first
    yield "Wilson", "consistency", found.consistency, found.consistency_ci, consistency
    yield "Wilson", "wins", found.wins["s0"], found.wins_ci["s0"], wins
    for name, truth in (("first_share", first), ("consistency", consistency)):
        yield "Wilson", f"a rater's {name}", one[name], one[f"{name}_ci"], truth


def corrected_wins_cell(rng, labelled, prompts, lead, noise):
    frame = _comparisons(rng, prompts, lead, noise, 0.1, 2)
    frame = frame.filter((pl.col("rater") == "r0") | (pl.col("id") < labelled))
    found = accord.judge(frame, model="r0", **_AS_PAIRS).corrected["s0"]
    yield "corrected", "wins", found.estimate, found.ci, _true_preferences(lead, noise, 0.1)[2]
