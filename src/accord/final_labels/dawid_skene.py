"""Each item's likeliest label, given how each rater tends to err (Dawid & Skene 1979)."""

from typing import NamedTuple

import numpy as np

from accord.data import progress
from accord.data.matrices import Array, dense
from accord.data.rows import Entries

_PSEUDO_COUNT = 0.5  # for each rater and true label
_DEPENDENCE = 0.3  # between an item's ratings; chosen on seven public crowds
_MOST_STEPS = 200
_SETTLED = 1e-5  # the mean change of an item's probabilities in one step


class DawidSkene(NamedTuple):
    probabilities: Array  # by row and label
    confusions: Array  # by rater, label given and true label: the expected number of ratings
    has_settled: bool


def dawid_skene(entries: Entries, categories: int, frequency: Array) -> DawidSkene:
    """EM from the vote shares. A rater with few ratings is drawn towards the raters' average."""
    frequency = frequency.astype(float)
    mass = frequency[:, None] if frequency.max() > 1 else None
    total = frequency.sum()
    given = entries.indicators(categories)
    by_cell = given.T.tocsr()
    ones = np.ones(categories)
    shares = dense(entries.counts(categories)) / entries.size[:, None]
    change = np.inf
    for step in range(_MOST_STEPS):
        progress.report("Weighing the raters", step)
        confusions = by_cell @ (shares if mass is None else shares * mass)
        confusions = confusions.reshape(-1, categories, categories)
        pooled = confusions.sum(0) + 1e-9
        rates = confusions + _PSEUDO_COUNT * pooled / pooled.sum(0)
        rates /= rates.sum(1, keepdims=True)
        prevalence = (frequency @ shares + 1) / (total + categories)
        evidence = given @ np.log(rates).reshape(-1, categories)
        evidence += np.log(prevalence)
        movement = shares  # the last step's array is reused
        shares = _normalised(evidence, ones)
        movement -= shares
        change = frequency @ np.abs(movement, out=movement) @ ones / total
        if change < _SETTLED:
            break
    # Hard items are hard for everyone, so each further rating tells less than the model thinks.
    evidence /= 1 + _DEPENDENCE * (entries.size[:, None] - 1)
    return DawidSkene(_normalised(evidence, ones), confusions, bool(change < _SETTLED))


def _normalised(logs: Array, ones: Array) -> Array:
    """Each row's probabilities, from logarithms that are right up to a constant."""
    top = logs[:, 0].copy()
    for column in logs.T[1:]:  # far faster than a maximum along short rows
        np.maximum(top, column, out=top)
    shares = logs - top[:, None]
    np.exp(shares, out=shares)
    shares /= (shares @ ones)[:, None]
    return np.asarray(shares)
