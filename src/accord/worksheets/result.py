"""The free-marginal worksheet, whole or stopped."""

from dataclasses import dataclass, field

from accord.common.report import Report
from accord.common.result_parts import Agreement, Data, HowRead, Primary
from accord.data.fields import Fields
from accord.data.receipt import Note
from accord.data.terms import FrozenTerms
from accord.documents.blocks import Document
from accord.options.values import Options
from accord.records.corrections import Correction


@dataclass(frozen=True, kw_only=True)
class PointEstimate(Fields):
    """A coefficient with no interval. The exact values are fractions, as text."""

    estimate: float | None
    exact: str | None
    observed: float | None
    expected: float | None
    exact_observed: str | None
    exact_expected: str | None
    weights: str
    reason: str | None


@dataclass(frozen=True, kw_only=True)
class Unit(Fields):
    unit: str
    counts: list[int]
    total: int
    agreeing_pairs: int
    pairs: int
    agreement: float | None


@dataclass(frozen=True, kw_only=True)
class Arithmetic(Fields):
    """The sums that a reader can redo by hand; fractions are text."""

    agreeing_pairs: int
    pairs: int
    observed: str
    chance: str
    kappa: str


@dataclass(frozen=True, kw_only=True)
class LargerScale(Fields):
    """A planned view with one more category."""

    category_count: int
    added: str
    coefficients: dict[str, PointEstimate]


@dataclass(frozen=True)
class Control(Fields):
    number: int
    control: str
    status: str
    evidence: str


@dataclass(frozen=True, kw_only=True)
class Stop(Fields):
    conditions: list[Note]
    advice: str
    command: str | None  # the command that handles such a design, if one does


@dataclass(frozen=True, kw_only=True, repr=False)
class StoppedWorksheetReport(Report):
    """A worksheet that gives no coefficient. `stop` says why."""

    kind: str = "worksheet"
    coefficients: dict[str, PointEstimate] = field(default_factory=dict)
    controls: list[Control]
    stop: Stop
    notes: list[Note] = field(default_factory=list)
    protocol: FrozenTerms | None = None

    @property
    def ok(self) -> bool:
        return False

    def document(self) -> Document:
        from accord.worksheets.report import describe_stop

        return describe_stop(self)


@dataclass(frozen=True, kw_only=True, repr=False)
class WorksheetReport(Report):
    """A worksheet that was worked to its end. Its `stop` is None."""

    kind: str = "worksheet"
    primary: Primary
    protocol: FrozenTerms
    data: Data
    receipt: HowRead
    options: Options
    units: list[Unit]
    arithmetic: Arithmetic
    agreement: Agreement
    coefficients: dict[str, PointEstimate]
    sensitivity: list[LargerScale]
    controls: list[Control]
    notes: list[Note]
    corrections: list[Correction] | None = None
    stop: None = None

    def document(self) -> Document:
        from accord.worksheets.report import describe_worksheet

        return describe_worksheet(self)
