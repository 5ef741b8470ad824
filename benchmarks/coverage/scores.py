"""Raters who give normal scores."""

import numpy as np
import polars as pl

import accord
from benchmarks import synthetic


def icc_cell(rng, clusters, size, raters, icc):
    cluster = np.repeat(np.arange(clusters), size)
    level = (rng.normal(size=clusters)[cluster] + rng.normal(size=len(cluster))) * (icc / 2) ** 0.5
    scores = level[:, None] + rng.normal(size=(len(cluster), raters)) * (1 - icc) ** 0.5
    options = {"cluster": cluster, "layout": "wide", "categories": np.arange(-90, 91) / 10}
    found = accord.icc(scores.round(1), **options)["icc2"]
    yield "jackknife", "icc2", found.estimate, found.ci, icc


def gaps_cell(rng, items, raters, per_item, item_sd, rater_sd):
    """Raters are drawn too. The error's variance is 1."""
    frame = synthetic.scores(items, raters, per_item, (item_sd, rater_sd, 1), rng)
    found = accord.icc(frame, item="item", rater="rater")
    # An item's mean is the mean of its raters' offsets and errors away from its true score.
    share = np.zeros((items, raters))
    share[frame["item"], frame["rater"]] = 1
    share /= share.sum(1, keepdims=True)
    noise_in_mean = rater_sd**2 * share.var(0, ddof=1).sum() + (share**2).sum(1).mean()
    for method, form, noise in (
        ("F", "icc2", 1 + rater_sd**2),
        ("F", "icc3", 1),
        ("F, for ICC(1)", "icc1", 1 + rater_sd**2),
        ("F, for ICC(3,k)", "icc3k", noise_in_mean),
    ):
        truth = item_sd**2 / (item_sd**2 + noise)
        yield method, form, found[form].estimate, found[form].ci, truth


def panel_cell(rng, items, raters, item_sd, rater_sd):
    """Every rater scores every item, and the raters are drawn too."""
    scores = rng.normal(0, item_sd, (items, 1)) + rng.normal(0, rater_sd, raters)
    found = accord.icc(scores + rng.normal(size=scores.shape), layout="wide")
    truth = item_sd**2 / (item_sd**2 + rater_sd**2 + 1)
    for method, form in (("F", "icc2"), ("F, one-way", "icc1")):
        yield method, form, found[form].estimate, found[form].ci, truth


def limits_cell(rng, clusters, sizes, between, is_weighted):
    """Two raters' differences have a variance of 1, of which `between` is the cluster's."""
    cluster = np.repeat(np.arange(clusters), rng.choice(sizes, clusters))
    difference = rng.normal(0, between**0.5, clusters)[cluster]
    difference += rng.normal(0, (1 - between) ** 0.5, len(cluster))
    level = rng.normal(50, 10, len(cluster))
    options = {"item_weight": rng.lognormal(0, 0.7, len(cluster))} if is_weighted else {}
    result = accord.analyze(
        np.c_[level + difference, level],
        layout="wide",
        coefficient="icc3",
        cluster=cluster,
        **options,
    )
    pair = result.pairs.row(0, named=True)
    yield "MOVER", "lower limit", pair["limits"][0], pair["lower_limit_ci"], -1.96
    yield "MOVER", "upper limit", pair["limits"][1], pair["upper_limit_ci"], 1.96


def score_difference_cell(rng, items, raters, error_sds, shared):
    """Both rounds have the same raters, who have no offsets."""
    true, frames = rng.normal(size=(2 * items, 1)), []
    for sd, first in zip(error_sds, (0, items - int(shared * items)), strict=True):
        scores = true[first : first + items] + rng.normal(0, sd, (items, raters))
        frame = pl.DataFrame(scores, [f"r{n}" for n in range(raters)], orient="row")
        frames.append(frame.with_columns(item=np.arange(first, first + items)))
    earlier, later = (1 / (1 + sd**2) for sd in error_sds)
    for each in accord.compare(
        *frames, item="item", coefficient=["icc1", "icc2", "icc3"]
    ).differences:
        yield "MOVER", each.coefficient, each.estimate, each.ci, later - earlier
