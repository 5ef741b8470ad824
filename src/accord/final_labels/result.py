"""What `consensus` and `reconcile` find."""

from dataclasses import dataclass

from accord.common.result_parts import Envelope, HowRead, Interval, NoResult
from accord.data.fields import Fields
from accord.data.receipt import Note
from accord.options.values import Options


@dataclass(frozen=True, kw_only=True)
class HowDecided(Fields):
    """Numbers of items. Together they are all."""

    unanimous: int
    rated_once: int
    voted: int  # by the method
    decided: int  # by a person, or known
    open: int


@dataclass(frozen=True, kw_only=True)
class OtherMethod(Fields):
    """What the other method would do, among the items that no person decided."""

    method: str
    changed: int  # labels
    settled: int  # items that are now open
    opened: int


@dataclass(frozen=True, kw_only=True)
class Mistake(Fields):
    truth: str
    given: str
    share: float  # of the rater's items with that true label


@dataclass(frozen=True, kw_only=True)
class EstimatedRater(Fields):
    """A rater as Dawid and Skene's model sees them, with no reference."""

    items: int
    accuracy: float
    ci: Interval | None
    confusions: list[Mistake]


@dataclass(frozen=True, kw_only=True)
class ItemToRate(Fields):
    """An item on which one more rating would help, as Dawid and Skene's model sees it."""

    item: str
    ratings: int
    probability: float  # of its likeliest label
    gain: float  # the rise in that which one rating by an average rater is expected to bring


@dataclass(frozen=True, kw_only=True)
class CalibrationBin(Fields):
    from_: float
    to: float
    items: int
    probability: float  # the mean
    accuracy: float


@dataclass(frozen=True, kw_only=True)
class AgainstReference(Fields):
    """The final labels' accuracy, in which a tie counts as a draw; or a mean score's error."""

    items: int
    accuracy: float | None = None
    ci: Interval | None = None
    brier: float | None = None
    calibration: list[CalibrationBin] | None = None
    bias: float | None = None
    mean_absolute_error: float | None = None


@dataclass(frozen=True, kw_only=True)
class FinalLabel(Fields):
    item: str
    label: str | float | None
    probability: float | None
    ratings: int
    decided_by: str


@dataclass(frozen=True, kw_only=True)
class OfVariable(Fields):
    method: str
    items: int
    counts: HowDecided
    pluralities: int | None = None  # of the voted labels, those with half of the votes or fewer
    label_totals: dict[str, int] | None = None
    other_method: OtherMethod | None = None
    by_rater: dict[str, EstimatedRater] | None = None
    rate_next: list[ItemToRate] | None = None
    reference: AgainstReference | None = None
    labels: list[FinalLabel]  # the first of them


@dataclass(frozen=True, kw_only=True)
class _Run(Envelope):
    kind: str = "consensus"
    receipt: HowRead
    options: Options
    notes: list[Note]


@dataclass(frozen=True, kw_only=True)
class Consensus(OfVariable, _Run):
    """The final labels of a study with one variable."""


@dataclass(frozen=True, kw_only=True)
class ConsensusOfVariables(_Run):
    counts: HowDecided
    variables: dict[str, OfVariable | NoResult]


@dataclass(frozen=True, kw_only=True)
class Conflict(Fields):
    item: str
    variable: str | None = None
    ratings: dict[str, str]  # by rater; or with unnamed raters, all under "ratings"
    decision: str | None
    key: str  # ties a decision to the item, and to these ratings


@dataclass(frozen=True, kw_only=True)
class ConflictCount(Fields):
    items: int  # with two ratings or more
    conflicts: int


@dataclass(frozen=True, kw_only=True)
class Conflicts(Envelope):
    """The most contested come first."""

    kind: str = "conflicts"
    conflicts_total: int
    decided: int
    by_variable: dict[str, ConflictCount]
    conflicts: list[Conflict]
    receipt: HowRead
    options: Options
    notes: list[Note]
