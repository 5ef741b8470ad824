"""What is found in scores. Every figure but the coefficients is in the scale's own units."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from accord.common.result_parts import Interval
from accord.data.estimate import Estimate
from accord.data.fields import Fields


def style_for(size: float | None) -> str:
    """A format that shows figures of about this size with three digits, or with two below 1."""
    digits = math.floor(math.log10(size)) if size else 0
    return f",.{max(0, 2 - digits - (digits < 0))}f"


@dataclass(frozen=True, kw_only=True)
class Variance(Fields):
    """`rater` is None in the one-way model, where `error` holds it too."""

    item: float
    rater: float | None
    error: float


@dataclass(frozen=True, kw_only=True)
class MeanOfRaters(Fields):
    """The reliability of an item's mean score, if so many raters scored it."""

    raters: int
    agreement: float | None
    consistency: float | None
    sem: float


@dataclass(frozen=True, kw_only=True)
class ItemScores(Fields):
    item: str
    ratings: int
    mean: float
    sd: float | None
    lowest: float
    highest: float


@dataclass(frozen=True, kw_only=True)
class Growth(Fields):
    """Spearman's correlation of an item's mean with the spread of its scores."""

    correlation: float
    p_value: float | None


@dataclass(frozen=True)
class PairPoints:
    """Some or all of a pair's shared items, for a Bland-Altman plot."""

    raters: list[str]
    means: list[float]
    differences: list[float]


@dataclass(frozen=True, kw_only=True)
class Measurement(Fields):
    """Where the variances cannot be had, `reason` says why."""

    mean: float
    sd: float
    range: Interval
    variance: Variance | None
    sem: float | None  # the standard error of measurement
    sdc: float | None  # the smallest detectable change
    reason: str | None
    mean_of_raters: list[MeanOfRaters] | None = None
    kendall_w: float | None = None
    growth: Growth | None = None
    widest: list[ItemScores] | None = None
    points: list[PairPoints] = field(default_factory=list, compare=False)


@dataclass(frozen=True, kw_only=True)
class RaterPair(Fields):
    """Two raters, on the items that both rated. A difference is the first's minus the second's.

    Only scores have the figures below.
    """

    raters: list[str]
    items: int
    clusters: int | None = None  # that their items lie in; the limits allow for them
    bias: float | None = None
    bias_ci: Interval | None = None
    limits: Interval | None = None  # of agreement, for 95% of the differences
    lower_limit_ci: Interval | None = None
    upper_limit_ci: Interval | None = None
    ccc: float | None = None  # Lin's concordance
    ccc_ci: Interval | None = None
    slope: float | None = None  # of the difference on the mean of the two scores
    slope_p: float | None = None


@dataclass(frozen=True, kw_only=True)
class Rater(Fields):
    """Only scores and ordered labels have the figures below."""

    items: int
    mean: float | None = None
    offset: float | None = None  # from the average rater, on the same items
    offset_ci: Interval | None = None
    offset_stands_out: bool | None = None


@dataclass(frozen=True, kw_only=True)
class ReferenceAccuracy(Fields):
    """A rater, or the majority, against the reference standard."""

    items: int
    accuracy: float | None
    ci: Interval | None = None
    sensitivity: dict[str, float | None] | None = None
    precision: dict[str, float | None] | None = None
    ties: int | None = None  # of the majority; each counts as a draw among the tied labels
    # Measurements have these instead of an accuracy.
    bias: float | None = None
    mean_absolute_error: float | None = None


class ScoreFigures(NamedTuple):
    """The part of an analysis that the sections, findings and sentences on scores draw on."""

    lead: Estimate
    are_measured: bool  # or else they are ordered labels
    measurement: Measurement | None
    by_rater: dict[str, Rater]
    pairs: list[RaterPair]
    reference: dict[str, ReferenceAccuracy]

    @property
    def unit_style(self) -> str:
        """The format of a figure in the scale's own units."""
        if self.measurement:
            return style_for(self.measurement.sem or self.measurement.sd)
        return style_for(max([1, *(abs(row.offset or 0) for row in self.by_rater.values())]))
