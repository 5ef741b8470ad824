"""Whether a variable's numbers are measurements, or only the names of categories."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from accord.data.errors import AmbiguityError, Offer
from accord.data.matrices import nonzeros, tally
from accord.data.ratings import Ratings
from accord.data.scores import Scores, numbers_of
from accord.data.study import Study
from accord.options.request import Request
from accord.reading.formats.table import SAMPLE_ROWS
from accord.reading.guess.thresholds import (
    MANY_FRACTIONS,
    MANY_WHOLE_NUMBERS,
    MOST,
    NEARLY_ALL,
    TOO_MANY_FRACTIONS,
)

_NEAR_MISS = 0.5  # of the variance of all the numbers


class _Misses(NamedTuple):
    are_common: bool  # codes mostly match, and measurements mostly do not
    are_common_off_the_floor: bool  # the lowest value may be a zero, on which all agree
    are_near: bool  # a wrong code is any other, and a wrong measurement a close one


def with_measurements(study: Study, request: Request) -> Study:
    """The study, with a reading that names its variables of measurements."""
    names = [
        part.variable
        for part in study.parts
        if _has_many_numbers(part.ratings) and _is_measured(part.ratings, request)
    ]
    if not names:
        return study
    reading = replace(study.plan, measured=tuple(dict.fromkeys(names)))
    return replace(study, plan=reading).measured_as_planned()


def _has_many_numbers(ratings: Ratings) -> bool:
    scale = ratings.scale
    return len(scale) >= MANY_FRACTIONS and scale.values is not None and not scale.declared


def _has_fractions(ratings: Ratings) -> bool:
    return bool((numbers_of(ratings.scale) % 1).any())


def _are_too_varied_for_labels(ratings: Ratings) -> bool:
    size, has_fractions = len(ratings.scale), _has_fractions(ratings)
    if 2 * size > ratings.rating_count:
        return has_fractions or size >= MANY_WHOLE_NUMBERS
    return has_fractions and size > TOO_MANY_FRACTIONS


def _is_measured(ratings: Ratings, request: Request) -> bool:
    if isinstance(ratings.scale, Scores):
        return True
    numbers, is_varied = ratings.receipt.variable.numbers, _are_too_varied_for_labels(ratings)
    if numbers == "values" or (numbers == "measurements" and is_varied):
        return is_varied
    if numbers not in ("undeclared", "measurements") or not request.takes_scores:
        return False
    size = len(ratings.scale)
    if not is_varied and size < MANY_WHOLE_NUMBERS and size <= NEARLY_ALL * ratings.rating_count:
        return False
    misses = _misses(ratings)
    if size >= MANY_WHOLE_NUMBERS and _has_fractions(ratings) and misses.are_near:
        return misses.are_common_off_the_floor
    are_numbers = numbers == "measurements" or (is_varied and _has_fractions(ratings))
    return misses.are_common and (misses.are_near or are_numbers)


def _misses(ratings: Ratings) -> _Misses:
    chosen = np.arange(0, len(ratings.rows), len(ratings.rows) // (5 * SAMPLE_ROWS) + 1)
    row, code, count = nonzeros(ratings.rows.take(chosen).counts(len(ratings.scale)))
    value, frequency = numbers_of(ratings.scale)[code], ratings.frequency[chosen]
    value = value - np.average(value, weights=count * frequency[row])
    size, sums, squares = (tally(row, count * value**power, len(chosen)) for power in (0, 1, 2))
    pairs, matches = frequency @ (size * (size - 1)), frequency[row] @ (count * (count - 1))
    squared_differences = frequency @ (size * squares - sums**2)
    variance = frequency @ squares / (frequency @ size)
    at_floor = (frequency[row] * count * (count - 1)) @ (value == value.min())
    return _Misses(
        matches <= MOST * pairs,
        matches - at_floor <= MOST * (pairs - at_floor),
        squared_differences < _NEAR_MISS * variance * (pairs - matches),
    )


def ask_about_measurements(ratings: Ratings, request: Request) -> None:
    """Numbers that hardly ever repeat would show no agreement if they were taken as labels."""
    if ratings.receipt.variable.numbers != "undeclared" or not _has_many_numbers(ratings):
        return
    is_settled = ratings.scale.measured and request.takes_scores
    if not is_settled and _are_too_varied_for_labels(ratings):
        raise AmbiguityError(
            f"The {ratings.rating_count:,} ratings hold many different numbers, so they may be "
            "measurements. As labels, a near miss would count as full disagreement.",
            [
                Offer("Measurements: near misses earn credit.", {"weights": "quadratic"}),
                Offer("Measurements: give intraclass correlations.", {"coefficient": ["icc"]}),
                Offer("Codes: only a match counts.", {"weights": "nominal"}),
            ],
            question="Are these measurements or codes?",
        )
