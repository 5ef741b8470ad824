"""Studies of several variables in each layout, and scikit-learn's kappas for them."""

import numpy as np
import polars as pl
from sklearn.metrics import cohen_kappa_score

from benchmarks import synthetic

CODERS = ("anna", "ben")


def codes(items=60, raters=2, seed=0):
    sizes = {"topic": (4, 0.85), "tone": (3, 0.6), "quote": (2, 0.8)}
    return {
        name: synthetic.panel(items, raters, size, skill, seed=seed + n)
        for n, (name, (size, skill)) in enumerate(sizes.items())
    }


def a_column_each(given, coders=CODERS):
    count = len(next(iter(given.values())))
    return pl.concat(
        pl.DataFrame(
            {"article": [f"a{n}" for n in range(count)], "coder": who}
            | {name: own[:, place] for name, own in given.items()}
        )
        for place, who in enumerate(coders)
    )


def a_row_each(given, coders=CODERS):
    return a_column_each(given, coders).unpivot(index=["article", "coder"])


def joined_headings(given, pattern="{name}_{who}", coders=CODERS):
    count = len(next(iter(given.values())))
    return pl.DataFrame(
        {"article": [f"a{n}" for n in range(count)]}
        | {
            pattern.format(name=name, who=who): own[:, place]
            for name, own in given.items()
            for place, who in enumerate(coders)
        }
    )


def kappas(given):
    return {name: cohen_kappa_score(*own.T) for name, own in given.items()}


def leads(result):
    return {name: each and each.lead for name, each in result.variables.items()}


def pooled_by_hand(given):
    """De Vries et al. (2008): the mean observed agreement against the mean expected."""
    observed = np.mean([(own[:, 0] == own[:, 1]).mean() for own in given.values()])
    expected = np.mean([(own[:, :1] == own[:, 1]).mean() for own in given.values()])
    return (observed - expected) / (1 - expected)


LAYOUTS = {
    "a column each": lambda given: (a_column_each(given), {}),
    "a row each": lambda given: (a_row_each(given), {}),
    "variable_coder": lambda given: (joined_headings(given), {}),
    "coder variable": lambda given: (joined_headings(given, "{who} {name}"), {}),
    "pandas": lambda given: (a_column_each(given).to_pandas(), {}),
    "shuffled": lambda given: (a_row_each(given).sample(fraction=1, shuffle=True, seed=1), {}),
}
