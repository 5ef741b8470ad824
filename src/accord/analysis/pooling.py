"""A coefficient pooled over a study's variables. Their ratings are never stacked."""

import math
from collections.abc import Sequence

import numpy as np

from accord.model.estimate import Estimate, Inference
from accord.model.matrices import Array
from accord.model.option_stages import EstimateOptions
from accord.stats.coefficients import fit
from accord.stats.interval import covered, evidence, inferences, rows_used
from accord.stats.pooled import Term, pooled_evidence
from accord.stats.sample import Sample

_NO_ITEMS = "The interval needs each item's ratings on all variables, and the engine sent counts."


def can_be_pooled(name: str) -> bool:
    return name != "light" and not name.startswith("icc")


def pooled(found: Sequence[tuple[Estimate, Sample]], options: EstimateOptions) -> Estimate:
    """Over the variables where the coefficient is defined."""
    name, level = found[0][0].name, options.confidence_level
    defined = [(each, sample) for each, sample in found if not each.reason]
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
