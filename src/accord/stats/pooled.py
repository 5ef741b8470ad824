"""One coefficient over several variables (De Vries et al. 2008), with its interval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from accord.model.matrices import Array, tally
from accord.stats.chance import divide
from accord.stats.interval import NO_VARIANCE, Evidence
from accord.stats.weights import Moments


class Term(NamedTuple):
    """What one variable brings. The arrays have an entry for each of its items."""

    observed: float  # disagreements
    expected: float
    moments: Moments
    floor: float
    ratings_per_item: float
    unit: Array  # the item's number, or its cluster's, which is the same in every variable
    value_score: Array  # its share of the error in the variable's coefficient
    chance_score: Array  # and of that in its expected disagreement
    effective: float  # the effective number of items


def pooled_evidence(terms: Sequence[Term], unit_count: int) -> Evidence:
    """The pooled coefficient is the mean of the variables', weighted by expected disagreement.

    Variables share their items, so an item's scores are summed before the variance is taken.
    """
    observed, expected = np.array([(term.observed, term.expected) for term in terms]).T
    value, each = 1 - observed.sum() / expected.sum(), 1 - observed / expected
    sums, is_used, apart = np.zeros(unit_count), np.zeros(unit_count, dtype=bool), 0.0
    for term, own in zip(terms, each, strict=True):
        score = term.expected * term.value_score + (own - value) * term.chance_score
        by_unit = tally(term.unit, score / expected.sum(), unit_count)
        sums += by_unit
        apart += np.sqrt(by_unit @ by_unit)
        is_used[term.unit] = True
    units, squares = np.count_nonzero(is_used), sums @ sums
    # Variables with unrelated errors multiply the effective number of items.
    unrelated = np.clip(apart**2 / squares, 1, len(terms)) if squares > NO_VARIANCE else 1.0
    return Evidence(
        estimate=value,
        se=np.sqrt(divide(squares * units, units - 1)),
        expected=expected.mean(),
        items=np.mean([term.effective for term in terms]) * unrelated,
        df=units - 1,
        ratings_per_item=np.mean([term.ratings_per_item for term in terms]),
        moments=Moments(*np.mean([term.moments for term in terms], 0)),
        floor=np.fmin.reduce([term.floor for term in terms]),  # one category has none
    )
