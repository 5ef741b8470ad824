"""What a plot shows. `plots` draws these, and is the only module that loads matplotlib."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Point(NamedTuple):
    label: str
    value: float | None
    ci: Sequence[float] | None


class Forest(NamedTuple):
    """A row for each point, with its interval."""

    points: Sequence[Point]
    measure: str
    is_coefficient: bool = True  # so that the axis runs from 0 to 1 at least


class BlandAltman(NamedTuple):
    raters: Sequence[str]
    means: Sequence[float]
    differences: Sequence[float]
    lines: Sequence[Point]  # the lower limit, the bias and the upper limit


class Trend(NamedTuple):
    """For each coefficient, its points from round to round."""

    lines: Mapping[str, Sequence[Point]]


class AboveChance(NamedTuple):
    labels: Sequence[str]
    observed: Sequence[float]
    chance: Sequence[float]


class StackedShares(NamedTuple):
    """For each rater, a total for each category."""

    categories: Sequence[str]
    totals: Sequence[tuple[str, Sequence[int]]]


class HeatMap(NamedTuple):
    raters: Sequence[str]
    kappas: Sequence[tuple[Sequence[str], float | None]]  # a pair's two names, and its kappa


class ConfusionBars(NamedTuple):
    pairs: Sequence[Sequence[str]]
    shares: Sequence[float]
    by_chance: Sequence[float]


class CountBars(NamedTuple):
    labels: Sequence[str]
    counts: Sequence[int]


Marks = Mapping[str, Sequence[tuple[str, Sequence[float]]]]  # by rater: labels and their bounds


class Timeline(NamedTuple):
    """One rater's spans and instants above the other's."""

    marks: Marks
    shown: Sequence[float]


class Boxes(NamedTuple):
    marks: Marks


Chart = (
    Timeline
    | Boxes
    | Forest
    | Trend
    | AboveChance
    | StackedShares
    | HeatMap
    | ConfusionBars
    | CountBars
    | BlandAltman
)
