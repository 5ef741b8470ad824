"""Raters who mark spans."""

from functools import cache

import accord
from benchmarks import synthetic


def regions_cell(rng, items, raters, per_item, found, uneven):
    design = raters, per_item, found, uneven
    frame = synthetic.spans(items, raters, per_item, rng.integers(2**32), found, uneven)
    result = accord.regions(frame.drop("length"), unmarked="seen")
    for name, each in result.matching.by_criterion().items():
        yield "Wilson", name, each.f1, each.ci, true_f1(*design)[name]


@cache
def true_f1(raters, per_item, found, uneven):
    """In a study so large that its own error does not count."""
    frame = synthetic.spans(300_000 // per_item // raters, raters, per_item, 0, found, uneven)
    result = accord.regions(frame.drop("length"), unmarked="seen")
    return {name: each.f1 for name, each in result.matching.by_criterion().items()}
