"""Tables of scores that several test files share."""

import numpy as np

from tests.conftest import CASES

SIZES = CASES / "measures" / "sizes.csv"
ESSAYS = CASES / "measures" / "essays.csv"


def table(items=40, raters=3, seed=0, offsets=1.0):
    rng = np.random.default_rng(seed)
    true = rng.normal(50, 8, size=(items, 1))
    return true + offsets * np.arange(raters) + rng.normal(0, 2, size=(items, raters))
