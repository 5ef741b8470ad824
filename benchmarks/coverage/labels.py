"""Raters who either see an item's true label, or guess."""

import numpy as np
import polars as pl
from scipy.special import stdtrit

import accord

POOLED = ("randolph", "fleiss", "gwet")
EVERY = (*POOLED, "conger", "light", "krippendorff")


def shares_of(categories, dominant):
    if not dominant:
        return np.full(categories, 1 / categories)
    return np.array([dominant, *[(1 - dominant) / (categories - 1)] * (categories - 1)])


SHARES = [
    shares_of(size, dominant) for size in (2, 3, 5) for dominant in (0, 0.85 if size > 2 else 0.9)
]


def rate(rng, truth, skill, shares, raters):
    """A rater gives the true category with chance `skill`, or else guesses by the shares."""
    shape = (len(truth), raters)
    return np.where(
        rng.random(shape) < skill, truth[:, None], rng.choice(len(shares), shape, p=shares)
    )


def draw(rng, model, items, raters, shares, kappa):
    """A study, and the exact Fleiss' kappa of its population."""
    if model == "dirichlet" and kappa > 0:
        chances = rng.dirichlet(shares * (1 - kappa) / kappa, items).cumsum(1)
        return (rng.random((items, raters, 1)) > chances[:, None, :-1]).sum(2), kappa
    skill = np.full(raters, kappa**0.5)
    if model == "unequal":
        skill += np.linspace(-1, 1, raters) * min(skill[0], 1 - skill[0]) * 0.8
    truth = rng.choice(len(shares), items, p=shares)
    return rate(rng, truth, skill, shares, raters), (skill.sum() ** 2 - skill @ skill) / (
        raters * (raters - 1)
    )


def true_value(name, kappa, shares, quadratic=False):
    """Every rater has the same shares here, so the kappas that follow margins coincide."""
    size, steps = len(shares), np.subtract.outer(*[np.arange(len(shares))] * 2)
    weights = 1 - steps**2 / (size - 1) ** 2 if quadratic else np.eye(size)
    observed = 1 - (1 - kappa) * (1 - shares @ weights @ shares)
    chance = {
        "randolph": weights.mean(),
        "gwet": weights.sum() / (size * (size - 1)) * (1 - shares @ shares),
    }
    return (observed - chance[name]) / (1 - chance[name]) if name in chance else kappa


def analysed(codes, shares, **options):
    return accord.analyze(codes, layout="wide", categories=range(len(shares)), **options)


def items_cell(rng, items, raters, shares, kappa, model, variant="complete"):
    codes, kappa = draw(rng, model, items, raters, shares, kappa)
    options = {"weights": "quadratic"} if variant == "quadratic" else {}
    if variant == "gaps":
        codes = np.where(rng.random(codes.shape) < 0.2, np.nan, codes)
    if variant == "sampling weights":
        options = {"item_weight": rng.lognormal(0, 0.7, items)}
    result = analysed(codes, shares, **options)
    for name in POOLED if variant == "A" else EVERY:
        found, value = (
            result.estimate(name),
            true_value(name, kappa, shares, variant == "quadratic"),
        )
        if found.ci:
            yield "plus-four", name, found.estimate, found.ci, value
            reach = stdtrit(result.ratings.item_count - 1, 0.975) * found.se
            yield "Wald", name, found.estimate, (found - reach, found + reach), value


def clustered(rng, clusters, size, raters, shares, kappa):
    """A cluster's items share its difficulty, and mostly its true category."""
    cluster = np.repeat(np.arange(clusters), size)
    own, common = (rng.choice(len(shares), n, p=shares) for n in (len(cluster), clusters))
    truth = np.where(rng.random(len(cluster)) < 0.7, common[cluster], own)
    skill = np.sqrt(rng.beta(4 * kappa, 4 * (1 - kappa), clusters))[cluster, None]
    return rate(rng, truth, skill, shares, raters), cluster


def clusters_cell(rng, clusters, size, raters, shares, kappa):
    codes, cluster = clustered(rng, clusters, size, raters, shares, kappa)
    for method, options in (("plus-four", {"cluster": cluster}), ("ignoring clusters", {})):
        result = analysed(codes, shares, **options)
        for name in EVERY:
            found = result.estimate(name)
            yield method, name, found.estimate, found.ci, true_value(name, kappa, shares)


def difference_cell(rng, items, raters, shares, kappas, shared):
    """Shared items keep their true category and their difficulty from round to round."""
    pool = 2 * items - int(shared * items)
    truth, ease, rounds = rng.choice(len(shares), pool, p=shares), rng.random(pool), []
    for kappa, part in zip(kappas, (slice(0, items), slice(pool - items, pool)), strict=True):
        skill = np.sqrt(ease[part, None] ** (1 / kappa - 1))  # its mean square is kappa
        frame = pl.DataFrame(
            rate(rng, truth[part], skill, shares, raters),
            [f"r{n}" for n in range(raters)],
            orient="row",
        )
        rounds.append(frame.with_columns(item=np.arange(pool)[part]))
    found = accord.compare(*rounds, categories=range(len(shares)), coefficient=POOLED)
    for each in found.differences:
        earlier, later = (true_value(each.coefficient, kappa, shares) for kappa in kappas)
        yield "MOVER", each.coefficient, each.estimate, each.ci, later - earlier


def raters_cell(rng, items, raters, shares, skill):
    """The raters are drawn too, with skills within 0.2 of the mean."""
    truth = rng.choice(len(shares), items, p=shares)
    codes = rate(rng, truth, skill + rng.uniform(-0.2, 0.2, raters), shares, raters)
    methods = {"plus-four (items only)": {}} | {
        f"bootstrap of {what}": {"bootstrap": 200, "resample": what, "rng": rng}
        for what in ("raters", "both")
    }
    for method, options in methods.items():
        found = analysed(codes, shares, **options).estimate("fleiss")
        yield method, "fleiss", found.estimate, found.ci, skill**2


def standing_cell(rng, items, raters, shares, kappa):
    codes, _ = draw(rng, "latent", items, raters, shares, kappa)
    found = analysed(codes, shares).by_rater.row(0, named=True)
    yield "plus-four", "rater", found["kappa"], found["ci"], kappa


def specific_cell(rng, units, size, raters, shares, kappa):
    """With one item to a unit there are no clusters."""
    codes, cluster = clustered(rng, units, size, raters, shares, kappa)
    result = analysed(codes, shares, cluster=cluster if size > 1 else None)
    figures = result.by_category.select("specific_agreement", "specific_agreement_ci").rows()
    for share, (estimate, ci) in zip(shares, figures, strict=True):
        name = "rare label" if share < 0.2 else "common label"
        yield "plus-four", name, estimate, ci, kappa + (1 - kappa) * share


def pooled_cell(rng, items, raters, variables, kappa, related):
    """Related variables share each item's difficulty, so that their errors go together."""
    ease, columns, chance = rng.random((items, 1)), {}, []
    kappas = kappa + np.linspace(-0.1, 0.1, variables)
    for number, own in enumerate(kappas):
        shares = SHARES[number % len(SHARES)]
        skill = np.sqrt((ease if related else rng.random((items, 1))) ** (1 / own - 1))
        codes = rate(rng, rng.choice(len(shares), items, p=shares), skill, shares, raters)
        columns[f"v{number}"] = codes.ravel()
        chance.append(1 - shares @ shares)
    item, rater = np.indices((items, raters)).reshape(2, -1)
    frame = pl.DataFrame({"item": item, "rater": rater, **columns})
    options = {"item": "item", "rater": "rater", "variables": list(columns), "categories": range(5)}
    result = accord.analyze(frame, coefficient=["fleiss", "conger", "krippendorff"], **options)
    for name, found in result.pooled.items():
        yield "plus-four", name, found.estimate, found.ci, np.average(kappas, weights=chance)


def within_cell(rng, items, raters, shares, kappa):
    """Each rater reads each item twice, and an item is as hard for one rater as for another."""
    skill = np.sqrt(rng.random((items, 1)) ** (1 / kappa - 1))
    codes = rate(rng, rng.choice(len(shares), items, p=shares), skill, shares, 2 * raters)
    item, rater, reading = np.indices((items, raters, 2)).reshape(3, -1)
    frame = pl.DataFrame({"item": item, "rater": rater, "reading": reading, "label": codes.ravel()})
    options = {"item": "item", "rater": "rater", "occasion": "reading", "coefficient": "cohen"}
    within = accord.analyze(frame, categories=range(len(shares)), **options).within
    for name, found in (("pooled", within.coefficients), ("one rater", within.by_rater["0"])):
        yield "plus-four", name, found["cohen"].estimate, found["cohen"].ci, kappa
