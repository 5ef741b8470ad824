"""What `judge` finds."""

from dataclasses import dataclass, field
from typing import Literal

from accord.common.report import Report
from accord.common.result_parts import Data, HowRead, Interval
from accord.data.fields import Fields
from accord.data.receipt import Note
from accord.documents.blocks import Document
from accord.options.values import Options

AUTHORS_MARK = 0.5  # the winning rate that the test's authors ask for


@dataclass(frozen=True, kw_only=True)
class Baseline(Fields):
    """A stand-in that always gives the humans' commonest label, or their mean score."""

    label: str
    winning_rate: float
    advantage_probability: float


@dataclass(frozen=True, kw_only=True)
class AtEpsilon(Fields):
    epsilon: float
    winning_rate: float
    baseline: float


@dataclass(frozen=True, kw_only=True)
class AgainstHuman(Fields):
    rater: str
    items: int
    advantage_probability: float
    p_value: float | None
    model_wins: bool


@dataclass(frozen=True, kw_only=True)
class AgreementOfSide(Fields):
    agreement: float | None
    kappa: float | None
    ci: Interval | None


@dataclass(frozen=True, kw_only=True)
class JudgeAgreement(Fields):
    model_with_humans: AgreementOfSide
    humans_with_each_other: AgreementOfSide


@dataclass(frozen=True, kw_only=True)
class OfLabel(Fields):
    """One label against the rest, with the humans' labels as the truth."""

    ratings: int
    sensitivity: float | None
    sensitivity_ci: Interval | None
    specificity: float | None
    specificity_ci: Interval | None


@dataclass(frozen=True, kw_only=True)
class AgainstHumans(Fields):
    """The model against each human rating of the items that they share."""

    items: int
    coefficient: str  # the title of what `estimate` is
    estimate: float | None
    ci: Interval | None
    agreement: float | None = None
    agreement_ci: Interval | None = None
    by_label: dict[str, OfLabel] | None = None


@dataclass(frozen=True, kw_only=True)
class Position(Fields):
    """How far the order of showing sways the model; see `Preferences`."""

    first_share: float | None
    first_share_ci: Interval | None
    consistency: float | None = None
    consistency_ci: Interval | None = None


@dataclass(frozen=True, kw_only=True)
class Corrected(Fields):
    """What the humans would find on all items: a label's share, a mean, or a thing's wins."""

    estimate: float
    ci: Interval | None
    model_alone: float
    humans_alone: float
    humans_alone_ci: Interval | None
    labelled: int  # items that humans rated
    unchecked: int
    more_to_halve: int | None  # the interval; past `unchecked`, that takes new items too


@dataclass(frozen=True, kw_only=True)
class GroupFigures(Fields):
    corrected: dict[str, Corrected]


@dataclass(frozen=True, kw_only=True)
class Difference(Fields):
    """The first group's corrected figure minus the second's."""

    of: str
    first: str
    second: str
    estimate: float
    ci: Interval | None


@dataclass(frozen=True, kw_only=True)
class ModelFigures(Fields):
    """What one human is enough for."""

    against_humans: AgainstHumans | None = None
    position: Position | None = None
    unchecked: int | None = None  # items that only the model rated
    corrected: dict[str, Corrected] | None = None
    groups: dict[str, GroupFigures] | None = None
    differences: list[Difference] | None = None

    corrected_kind: Literal["share", "mean", "wins"] = field(default="share", compare=False)


@dataclass(frozen=True, kw_only=True)
class Verdict(ModelFigures):
    """The test's outcome for one model on one variable."""

    variable: str | None = None
    model: str
    epsilon: float
    winning_rate: float
    advantage_probability: float
    baseline: Baseline
    beats_baseline: bool
    passes: bool
    by_epsilon: list[AtEpsilon]
    humans: list[AgainstHuman]
    agreement: JudgeAgreement
    bias: float | None = None  # of scores: the model's minus the humans' mean
    bias_ci: Interval | None = None
    weights: str
    data: Data


@dataclass(frozen=True, kw_only=True)
class NoVerdict(ModelFigures):
    variable: str | None = None
    model: str
    passes: bool = False
    reason: str


@dataclass(frozen=True, kw_only=True, repr=False)
class ScorecardReport(Report):
    """`scorecard` has a verdict for each model and variable, and `passes` is true if all pass."""

    kind: str = "judgement"
    passes: bool  # every model, on every variable
    scorecard: list[Verdict | NoVerdict]
    receipt: HowRead
    options: Options
    notes: list[Note]

    @property
    def ok(self) -> bool:
        return self.passes or not self.options.task.require_pass

    def document(self) -> Document:
        from accord.judging.report import describe_scorecard

        return describe_scorecard(self)


@dataclass(frozen=True, kw_only=True, repr=False)
class JudgeReport(Verdict, ScorecardReport):
    """Of one model and one variable: `winning_rate` and `baseline` are what `passes` rests on."""

    __repr__ = Report.__repr__

    def document(self) -> Document:
        from accord.judging.report import describe_judgement

        return describe_judgement(self)


@dataclass(frozen=True, kw_only=True, repr=False)
class UntestedReport(NoVerdict, ScorecardReport):
    """Of one model with too few humans for a verdict. It has the figures of `ModelFigures`."""

    __repr__ = Report.__repr__

    def document(self) -> Document:
        from accord.judging.report import describe_untested

        return describe_untested(self)
