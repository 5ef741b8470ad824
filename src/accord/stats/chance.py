"""Chance models, and the correction that they all share.

Everything is written as disagreement, so a coefficient is 1 - observed / expected. `mass` gives
each row's total item weight; a stack of masses gives a stack of results.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from accord.data.matrices import Array, Matrix
from accord.stats.weights import Distances


class Chance(NamedTuple):
    """The disagreement expected by chance, and each row's `pull`: half its influence on that."""

    expected: Any
    pull: Callable[[], Any] = lambda: 0.0


class Fit(NamedTuple):
    """A coefficient on one set of rows."""

    value: Any
    observed: Any  # disagreements
    expected: Any
    influence: Callable[[], Array]  # for each row, with mean zero
    chance_influence: Callable[[], Any] = lambda: 0.0  # the same, on the expected disagreement


Model = Callable[[Matrix, Array, Array, Distances], Chance]


def divide(numerator: Any, denominator: Any) -> Any:
    """The quotient, or NaN where it is undefined."""
    if not isinstance(denominator, np.ndarray):
        return numerator / denominator if denominator else numerator * np.nan
    defined = denominator != 0
    if defined.all():
        return numerator / denominator
    return np.where(defined, numerator / np.where(defined, denominator, 1), np.nan)


def for_each_row(value: Any) -> Any:
    """A stack's value for each study, shaped so that it applies to all that study's rows."""
    return value[..., None] if isinstance(value, np.ndarray) else value


def corrected(spread: Array, paired: Array | None, mass: Array, chance: Chance) -> Fit:
    """Agreement beyond chance, with Gwet's (2008) linearisation.

    `spread` is each row's mean disagreement. `paired` marks the rows that have one, if not all.
    """
    paired_mass = mass if paired is None else mass * paired
    paired_total = np.add.reduce(paired_mass, -1)
    observed = divide(paired_mass @ spread, paired_total)
    ratio = divide(observed, chance.expected)

    def influence() -> Array:
        deviation = spread - for_each_row(observed)
        if paired is not None:
            deviation = deviation * paired * for_each_row(mass.sum(-1) / paired_total)
        pull = 2 * for_each_row(ratio) * chance.pull()
        return np.asarray((pull - deviation) / for_each_row(chance.expected))

    return Fit(1 - ratio, observed, chance.expected, influence, lambda: 2 * chance.pull())


def category_shares(counts: Matrix, size: Array, mass: Array) -> Array:
    """Items weigh equally, however many ratings each has."""
    sums = (mass / size) @ counts
    return np.asarray(divide(sums, np.add.reduce(sums, -1, keepdims=sums.ndim > 1)))


def no_chance(counts: Matrix, size: Array, mass: Array, distances: Distances) -> Chance:
    return Chance(1)


def uniform(counts: Matrix, size: Array, mass: Array, distances: Distances) -> Chance:
    """Every category on offer is equally likely. Brennan & Prediger (1981), Randolph (2005)."""
    return Chance(distances.mean)


def pooled(counts: Matrix, size: Array, mass: Array, distances: Distances) -> Chance:
    """All raters draw from the shares seen overall. Scott (1955), Fleiss (1971)."""
    shares = distances.for_chance(category_shares(counts, size, mass))
    mean_distance = distances.apply(shares)
    expected = np.add.reduce(shares * mean_distance, -1)
    return Chance(expected, lambda: (counts @ mean_distance.T).T / size - for_each_row(expected))


def random_guessing(counts: Matrix, size: Array, mass: Array, distances: Distances) -> Chance:
    """Only random guesses agree by chance. Gwet (2008).

    The share of guesses is estimated from how evenly the categories are used.
    """
    if distances.size < 2:
        return Chance(0)
    shares = distances.for_chance(category_shares(counts, size, mass))
    agreement_per_evenness = (1 - distances.mean) * distances.size / (distances.size - 1)
    agreement = agreement_per_evenness * (shares * (1 - shares)).sum(-1)
    return Chance(
        1 - agreement,
        lambda: (
            for_each_row(agreement) - agreement_per_evenness * (counts @ (1 - shares).T).T / size
        ),
    )


def own_margins(margins: Array, copies: Array, distances: Distances) -> tuple[Any, Array]:
    """Each rater draws from their own shares. Cohen (1960), Conger (1980).

    Gives the expected disagreement, and the pull of one rating by rater and category. `copies`
    says how often each rater counts; a rater is never paired with their own copy.
    """
    totals = margins.sum(-1, keepdims=True)
    copies = copies * (totals[..., 0] > 0)
    totals = np.where(totals > 0, totals, 1)
    shares = distances.for_chance(margins / totals)
    copied_shares = shares * copies[..., None]
    distance_to_others = distances.apply(copied_shares.sum(-2, keepdims=True) - copied_shares)
    pairs = copies.sum(-1) ** 2 - (copies**2).sum(-1)
    expected_by_rater = (shares * distance_to_others).sum(-1, keepdims=True)
    expected = divide((copies * expected_by_rater[..., 0]).sum(-1), pairs)
    pairs_or_one = for_each_row(for_each_row(pairs + (pairs == 0)))
    pulls = (distance_to_others - expected_by_rater) / totals / pairs_or_one
    return expected, pulls
