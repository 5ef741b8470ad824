"""Raters on an ordered scale, who miss an item's true grade by a step or two."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtr

import accord
from benchmarks.coverage.labels import EVERY

_DIFFICULTIES = (0.6, 1.0, 1.4)  # of clusters and of shared items, as factors on the noise


class Raters(NamedTuple):
    """A rating is the true grade plus rounded normal noise, kept on the scale; or a blunder."""

    grades: int
    shape: str  # of the true grades' shares
    noise: float  # its standard deviation, in steps
    blunders: float  # the share of ratings that fall anywhere on the scale

    @property
    def shares(self):
        place = np.linspace(0, 1, self.grades)
        heights = {
            "even": np.ones(self.grades),
            "bell": np.exp(-(((place - 0.5) / 0.25) ** 2) / 2),
            "skewed": np.exp(-2.5 * place),
        }[self.shape]
        return heights / heights.sum()

    def confusions(self, difficulty):
        """The chance of each rating, for each true grade."""
        edges = np.r_[-np.inf, np.arange(self.grades - 1) + 0.5, np.inf]
        below = ndtr((edges - np.arange(self.grades)[:, None]) / (self.noise * difficulty))
        return (1 - self.blunders) * np.diff(below) + self.blunders / self.grades

    def truths(self, rng, items):
        return rng.choice(self.grades, items, p=self.shares)

    def rate(self, rng, truth, raters, difficulty=1.0):
        shape = (len(truth), raters)
        seen = np.rint(truth[:, None] + rng.normal(size=shape) * self.noise * difficulty)
        blunder = rng.integers(self.grades, size=shape)
        is_blunder = rng.random(shape) < self.blunders
        return np.where(is_blunder, blunder, seen.clip(0, self.grades - 1)).astype(int)

    def disagreements(self, name, weights, difficulties=(1.0,)):
        """The population's observed disagreement, and that expected by chance."""
        by_difficulty = [self.confusions(difficulty) for difficulty in difficulties]
        table = np.mean([(rated.T * self.shares) @ rated for rated in by_difficulty], 0)
        shares = table.sum(0)
        steps = abs(np.subtract.outer(*[np.arange(self.grades)] * 2))
        distance = {"linear": steps, "quadratic": steps**2, "ordinal": steps * (steps + 1)}[weights]
        if (name, weights) == ("krippendorff", "ordinal"):
            distance = np.subtract.outer(*[shares.cumsum() - shares / 2] * 2) ** 2
        distance = distance / distance.max()
        credit = (1 - distance).sum() / (self.grades * (self.grades - 1))
        by_chance = {"randolph": distance.mean(), "gwet": 1 - credit * (1 - shares @ shares)}
        return (table * distance).sum(), by_chance.get(name, shares @ distance @ shares)

    def true_value(self, name, weights, difficulties=(1.0,)):
        observed, expected = self.disagreements(name, weights, difficulties)
        return 1 - observed / expected


def _analysed(codes, model, weights, **options):
    categories = range(model.grades)
    return accord.analyze(codes, layout="wide", categories=categories, weights=weights, **options)


def _figures(result, model, weights, difficulties=(1.0,)):
    for name in EVERY:
        found, truth = result.estimate(name), model.true_value(name, weights, difficulties)
        yield "plus-four", name, found.estimate, found.ci, truth


def items_cell(rng, items, raters, model, weights, variant="complete"):
    codes = model.rate(rng, model.truths(rng, items), raters)
    if variant == "gaps":
        codes = np.where(rng.random(codes.shape) < 0.2, np.nan, codes)
    options = {"item_weight": rng.lognormal(0, 0.7, items)} if variant == "item weights" else {}
    yield from _figures(_analysed(codes, model, weights, **options), model, weights)


def clusters_cell(rng, clusters, size, raters, model, weights):
    """A cluster's items share its difficulty, and mostly its true grade."""
    cluster = np.repeat(np.arange(clusters), size)
    is_common = rng.random(len(cluster)) < 0.7
    truth = np.where(
        is_common, model.truths(rng, clusters)[cluster], model.truths(rng, len(cluster))
    )
    codes = model.rate(rng, truth, raters, rng.choice(_DIFFICULTIES, clusters)[cluster, None])
    result = _analysed(codes, model, weights, cluster=cluster)
    yield from _figures(result, model, weights, _DIFFICULTIES)


def parts_cell(rng, items, raters, model, weights):
    """The first pair of raters, and the first rater against the rest."""
    result = _analysed(model.rate(rng, model.truths(rng, items), raters), model, weights)
    for name, table in (("pair", result.pairs), ("rater", result.by_rater)):
        found = table.row(0, named=True)
        yield "plus-four", name, found["kappa"], found["ci"], model.true_value("cohen", weights)


def pooled_cell(rng, items, raters, model, weights, variables):
    """The variables differ in their noise, and share each item's difficulty."""
    models = [model._replace(noise=model.noise * x) for x in np.linspace(0.8, 1.2, variables)]
    difficulty = rng.choice(_DIFFICULTIES, (items, 1))
    columns = {
        f"v{number}": variable.rate(rng, variable.truths(rng, items), raters, difficulty).ravel()
        for number, variable in enumerate(models)
    }
    item, rater = np.indices((items, raters)).reshape(2, -1)
    result = accord.analyze(
        pl.DataFrame({"item": item, "rater": rater, **columns}),
        item="item",
        rater="rater",
        variables=list(columns),
        categories=range(model.grades),
        weights=weights,
        coefficient=["fleiss", "gwet", "krippendorff"],
    )
    for name, found in result.pooled.items():
        by_variable = [variable.disagreements(name, weights, _DIFFICULTIES) for variable in models]
        observed, expected = np.sum(by_variable, 0)
        yield "plus-four", name, found.estimate, found.ci, 1 - observed / expected


def difference_cell(rng, items, raters, model, weights, noise_after, shared):
    """Shared items keep their true grade and their difficulty from round to round."""
    pool = 2 * items - int(shared * items)
    truth, difficulty = model.truths(rng, pool), rng.choice(_DIFFICULTIES, (pool, 1))
    models, rounds = (model, model._replace(noise=model.noise * noise_after)), []
    for in_round, part in zip(models, (slice(0, items), slice(pool - items, pool)), strict=True):
        codes = in_round.rate(rng, truth[part], raters, difficulty[part])
        frame = pl.DataFrame(codes, [f"r{n}" for n in range(raters)], orient="row")
        rounds.append(frame.with_columns(item=np.arange(pool)[part]))
    options = {"categories": range(model.grades), "weights": weights, "coefficient": EVERY}
    for found in accord.compare(*rounds, item="item", **options).differences:
        name = found.coefficient
        earlier, later = (in_round.true_value(name, weights, _DIFFICULTIES) for in_round in models)
        yield "MOVER", name, found.estimate, found.ci, later - earlier
