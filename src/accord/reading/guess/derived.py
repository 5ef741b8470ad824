"""Columns that are worked out from the ratings, whatever they are called."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from accord.data.scale import number_of
from accord.reading.formats.table import SAMPLE_ROWS
from accord.reading.guess import agreement
from accord.reading.guess.columns import Column
from accord.reading.guess.thresholds import (
    ENOUGH_ROWS,
    FEWEST_DISSENTS,
    LARGEST_PANEL,
    MEAN_ROUNDING,
)

_MOST_DECIMALS = 12


def rounding_of(figures: ArrayLike) -> float:
    """Return how far these typed figures may be off: just over half of their last decimal place."""
    values = np.asarray(figures, dtype=float).ravel()
    values = values[np.isfinite(values)]
    values = values[:: len(values) // SAMPLE_ROWS + 1]
    places = range(_MOST_DECIMALS)
    used = next((n for n in places if np.allclose(values.round(n), values, 1e-13, 0)), len(places))
    return 0.51 * 10.0**-used + 1e-12 * float(abs(values).max(initial=0))


def derived_as(column: Column, panel: Sequence[Column]) -> str | None:
    """Says what the column is, if it is a total or a summary of the panel's ratings.

    Only the columns to its left are tried, if there are any: another summary may follow it.
    """
    others = [other for other in panel if other is not column]
    raters = [other for other in others if other.index < column.index] or others
    if len(raters) < 2 or column.filled <= ENOUGH_ROWS:
        return None
    if len(column.counts) == 2 and _marks_unanimity(column, others):
        return "a summary"
    if not column.numbers:
        return None
    is_sum = is_mean = True
    exceeds_ratings = lies_between_ratings = False
    rounding = min(rounding_of(column.numbers), MEAN_ROUNDING)
    for row in zip(column.keys, *(rater.keys for rater in raters), strict=True):
        stated, *values = map(number_of, row)
        given = [value for value in values if value is not None]
        if stated is None or not given:
            continue
        is_sum &= abs(stated - sum(given)) < rounding
        is_mean &= abs(stated - sum(given) / len(given)) < rounding
        if not (is_sum or is_mean):
            return None
        exceeds_ratings |= stated > max(given)
        # Where raters all but coincide, one more lies at their mean by chance.
        is_telling = stated % 1 > 0 and max(given) - min(given) > ENOUGH_ROWS * rounding
        lies_between_ratings |= stated not in given and (is_telling or column.kind == "summary")
    if is_sum and exceeds_ratings:
        return "a total"
    return "a summary" if is_mean and lies_between_ratings else None


def _marks_unanimity(column: Column, raters: Sequence[Column]) -> bool:
    meaning: dict[bool, str] = {}
    unanimous: Counter[str] = Counter()
    for mark, *keys in zip(column.keys, *(rater.keys for rater in raters), strict=True):
        labels = set(keys) - {""}
        if mark and meaning.setdefault(len(labels) == 1, mark) != mark:
            return False
        if mark and len(labels) == 1:
            unanimous.update(labels)
    # A rater would not often give one label where the others are unanimous on another.
    if unanimous.total() - max(unanimous.values(), default=0) < FEWEST_DISSENTS:
        return False
    # With two labels, a rater also marks where the other rater and the mark match.
    with_the_mark = agreement.mean_of(
        agreement.between(column, rater) for rater in raters[:LARGEST_PANEL]
    )
    return agreement.among(raters) > with_the_mark
