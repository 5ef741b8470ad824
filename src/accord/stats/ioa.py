"""Behaviour analysts' interobserver agreement, from two observers' counts per interval."""

import numpy as np

from accord.model.matrices import Array
from accord.stats.chance import divide


def interobserver_agreement(first: Array, second: Array, frequency: Array) -> dict[str, float]:
    """Shares; NaN where the denominator is empty."""
    smaller, larger = np.minimum(first, second), np.maximum(first, second)
    both, neither = frequency @ (smaller > 0), frequency @ (larger == 0)
    totals, intervals = (frequency @ first, frequency @ second), frequency.sum()
    shares = {
        "total_count": divide(min(totals), max(totals)),
        "mean_count": frequency @ np.where(larger > 0, divide(smaller, larger), 1) / intervals,
        "exact": frequency @ (first == second) / intervals,
        "interval": (both + neither) / intervals,
        "scored": divide(both, intervals - neither),
        "unscored": divide(neither, intervals - both),
    }
    return {name: float(share) for name, share in shares.items()}
