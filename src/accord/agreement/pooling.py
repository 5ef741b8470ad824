"""A coefficient pooled over a study's variables. Their ratings are never stacked."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from accord.agreement.analysis import Analysis
from accord.data.estimate import Estimate, Inference
from accord.data.matrices import Array, tally
from accord.options.declarations import EstimateOptions
from accord.stats.chance import divide
from accord.stats.coefficients import fit
from accord.stats.interval import NO_VARIANCE, Evidence, covered, evidence, inferences, rows_used
from accord.stats.sample import Sample
from accord.stats.weights import Moments

_NO_ITEMS = "The interval needs each item's ratings on all variables, and the engine sent counts."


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


def can_be_pooled(name: str) -> bool:
    return name != "light" and not name.startswith("icc")


def pooled(name: str, variables: Sequence[Analysis]) -> Estimate:
    """Returns the coefficient over the variables where it is defined."""
    options = variables[0].options.estimation
    level = options.confidence_level
    every = [(variable.coefficient(name), variable.sample) for variable in variables]
    defined = [(estimate, sample) for estimate, sample in every if not estimate.reason]
    if not defined:
        reason = "It is undefined for every variable."
        return Estimate(math.nan, name=name, reason=reason, confidence_level=level)
    observed, expected = np.mean([(each.observed, each.expected) for each, _ in defined], 0)
    weights = {each.weights for each, _ in defined}
    return Estimate(
        float(1 - (1 - observed) / (1 - expected)),
        name=name,
        observed=float(observed),
        expected=float(expected),
        weights=weights.pop() if len(weights) == 1 else "per-variable",
        confidence_level=level,
        infer=lambda: _infer(name, [sample for _, sample in defined], options),
    )


def _infer(name: str, samples: Sequence[Sample], options: EstimateOptions) -> Inference:
    if any(sample.ratings.items.identity is None for sample in samples):
        return Inference(reason=_NO_ITEMS)
    units, count = _units(samples)
    terms = [_term(name, *each, options) for each in zip(samples, units, strict=True)]
    return inferences(name, pooled_evidence(terms, count), covered(samples[0]), options)[0]


def _units(samples: Sequence[Sample]) -> tuple[list[Array], int]:
    """For each variable's items, a number that they share with the other variables'."""
    every = [sample.ratings.items for sample in samples]
    if (cluster := every[0].cluster) is not None:
        names = {name for items in every if items.cluster for name in items.cluster.names}
        number = {name: place for place, name in enumerate(sorted(names))}
        codes = [
            np.array([number[name] for name in own.names])[own.codes[items.position]]
            for items in every
            for own in [items.cluster or cluster]
        ]
        return codes, len(number)
    marks = [items.identity[items.position] for items in every if items.identity is not None]
    if all(np.array_equal(own, marks[0]) for own in marks):
        return [np.arange(len(marks[0]))] * len(marks), len(marks[0])
    distinct, numbers = np.unique(np.concatenate(marks), return_inverse=True)
    return np.split(numbers, np.cumsum([len(own) for own in marks])[:-1]), len(distinct)


def _term(name: str, sample: Sample, unit: Array, options: EstimateOptions) -> Term:
    found, items, used = fit(name, sample, options), sample.ratings.items, rows_used(name, sample)
    known, kept = evidence(name, sample, found), used[items.row]
    share = (items.error_copies * items.unit_weight)[kept] / (sample.mass @ used)
    rows = items.row[kept]
    return Term(
        float(found.observed),
        float(found.expected),
        known.moments,
        known.floor,
        known.ratings_per_item,
        unit[kept],
        found.influence()[rows] * share,
        np.broadcast_to(found.chance_influence(), len(used))[rows] * share,
        known.items,
    )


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
