"""Where the disagreement lies: a row for each pair, rater, category, confusion or item."""

from dataclasses import dataclass

from accord.common.result_parts import Interval
from accord.data.fields import Fields
from accord.scores.result import Rater, RaterPair


@dataclass(frozen=True, kw_only=True)
class Shift(Fields):
    """The most one-sided cell of a pair's table."""

    first: str  # what the first rater says
    second: str  # where the second says this
    items: int
    reverse: int


@dataclass(frozen=True, kw_only=True)
class Pair(RaterPair):
    """A pair of raters, with their agreement on labels."""

    observed: float
    expected: float
    kappa: float | None
    ci: Interval | None
    exact_agreement: float
    in_mean: bool  # of Light's kappa
    reason: str | None


@dataclass(frozen=True, kw_only=True)
class PairWithTable(Pair):
    """With few categories, also the cross-table and the Stuart-Maxwell test of its margins."""

    table: list[list[int]]  # rows are the first rater's labels
    shift: Shift | None
    shift_statistic: float | None
    shift_df: int
    shift_p: float | None


@dataclass(frozen=True, kw_only=True)
class RaterStanding(Rater):
    """A rater, with their agreement on labels with the rest."""

    agreement: float | None
    kappa: float | None
    ci: Interval | None
    fleiss_without: float | None
    leans_to: str | None
    own_share: float
    others_share: float
    stands_apart: bool
    leans_clearly: bool
    reason: str | None
    category_totals: dict[str, int] | None = None
    first_share: float | None = None  # these are as in `Preferences`
    first_share_ci: Interval | None = None
    consistency: float | None = None
    consistency_ci: Interval | None = None


@dataclass(frozen=True, kw_only=True)
class CategoryAgreement(Fields):
    """One category against the rest."""

    ratings: int
    kappa: float | None
    specific_agreement: float | None
    specific_agreement_ci: Interval | None
    reason: str | None


@dataclass(frozen=True, kw_only=True)
class SpecificAgreement(Fields):
    """The chance that a second rater chooses the category, given that one did."""

    category: str
    estimate: float | None
    ci: Interval | None


@dataclass(frozen=True, kw_only=True)
class TwoCategories(Fields):
    """The figures of a yes-or-no rating. Where neither label is known to be the positive one,
    there is no positive or negative agreement, and the indices count the first label."""

    positive: str | None
    positive_agreement: SpecificAgreement | None
    negative_agreement: SpecificAgreement | None
    prevalence_index: float  # the positive label's share minus the other's
    bias_index: float | None  # of two named raters: the first one's share of it minus the second's


@dataclass(frozen=True, kw_only=True)
class Confusion(Fields):
    categories: list[str]
    share: float  # of all disagreements
    share_by_chance: float
    examples: list[str]


@dataclass(frozen=True, kw_only=True)
class Pattern(Fields):
    """A disagreement that recurs."""

    pattern: str
    items: int
    share: float


@dataclass(frozen=True, kw_only=True)
class ItemAgreement(Fields):
    item: str
    ratings: int
    agreement: float | None
    majority: str | None  # the commonest label; None in a tie
    strict_majority: bool
    tie: str | None
    split: str
    like_items: int | None = None


@dataclass(frozen=True, kw_only=True)
class AgreementLevel(Fields):
    """How many items have an agreement in this range."""

    from_: float
    to: float
    items: int
