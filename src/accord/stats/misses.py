"""How far apart the ratings that disagree lie, which sets how far plus-four's added items do."""

from typing import Any, NamedTuple

import numpy as np

from accord.stats.chance import divide
from accord.stats.weights import Moments

_RANDOM_ITEMS = 0.1  # joined to those seen, for a study with few disagreements; from simulation


class Misses(NamedTuple):
    """The mean distance between two ratings of an item, and its mean square. May be arrays."""

    mean: Any
    mean_square: Any

    def reach(self, moments: Moments, items: Any) -> Any:
        """Returns rho: 1 if the misses are as large as random ones, and less if they are smaller.

        docs/intervals.md has the recipe. The root was chosen by simulation.
        """
        random_mean_square = moments.variance + moments.mean**2
        squares = items * self.mean_square + _RANDOM_ITEMS * random_mean_square
        distances = items * self.mean + _RANDOM_ITEMS * moments.mean
        size_seen = divide(squares, distances)
        size_at_random = divide(random_mean_square, moments.mean)
        # With one category there is no size, and `fmin` takes 1.
        return np.sqrt(np.fmin(divide(size_seen, size_at_random), 1))
