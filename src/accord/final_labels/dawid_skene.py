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
    given, frequency = entries.indicators(categories), frequency.astype(float)
    by_cell, mass = given.T.tocsr(), frequency[:, None] if frequency.max() > 1 else None
    shares = dense(entries.counts(categories)) / entries.size[:, None]
    ones, total, change = np.ones(categories), frequency.sum(), np.inf
    for step in range(_MOST_STEPS):
        progress.report("Weighing the raters", step)
        counts = (by_cell @ (shares if mass is None else shares * mass)).reshape(
            -1, categories, categories
        )
        pooled = counts.sum(0) + 1e-9
        rates = counts + _PSEUDO_COUNT * pooled / pooled.sum(0)
        rates /= rates.sum(1, keepdims=True)
        evidence = given @ np.log(rates).reshape(-1, categories)
        evidence += np.log((frequency @ shares + 1) / (total + categories))
        shares, earlier = _normalised(evidence, ones), shares
        earlier -= shares
        if (change := frequency @ np.abs(earlier, out=earlier) @ ones / total) < _SETTLED:
            break
    # Hard items are hard for everyone, so each further rating tells less than the model thinks.
    evidence /= 1 + _DEPENDENCE * (entries.size[:, None] - 1)
    return DawidSkene(_normalised(evidence, ones), counts, bool(change < _SETTLED))


def _normalised(logs: Array, ones: Array) -> Array:
    top = logs[:, 0].copy()
    for column in logs.T[1:]:  # far faster than a maximum along short rows
        np.maximum(top, column, out=top)
    shares = logs - top[:, None]
    np.exp(shares, out=shares)
    shares /= (shares @ ones)[:, None]
    return np.asarray(shares)
