"""What `compare` finds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from accord.common.report import Report
from accord.common.result_parts import (
    Agreement,
    Data,
    HowRead,
    Interval,
    NoResult,
    Primary,
)
from accord.data.estimate import Estimate
from accord.data.fields import Fields
from accord.data.receipt import Note
from accord.documents.blocks import Document
from accord.options.values import Options
from accord.scores.result import Measurement

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, kw_only=True)
class RoundResult(Fields):
    name: str
    rubric_version: str | None
    data: Data
    receipt: HowRead
    agreement: Agreement | None = None  # measurements have none
    coefficients: dict[str, Estimate]
    measurement: Measurement | None = None


@dataclass(frozen=True, kw_only=True)
class Difference(Fields):
    """Later minus earlier."""

    variable: str | None = None
    coefficient: str
    earlier: str
    later: str
    estimate: float | None
    ci: Interval | None
    paired: bool
    shared_items: int
    correlation: float | None
    reason: str | None


@dataclass(frozen=True, kw_only=True)
class RaterChange(Fields):
    """The change between two rounds in a rater's kappa against the rest, or in their offset."""

    variable: str | None = None
    rater: str
    measure: str = "kappa"  # or "offset"
    earlier: str
    later: str
    before: float | None
    after: float | None
    estimate: float | None
    ci: Interval | None


@dataclass(frozen=True, kw_only=True, repr=False)
class ComparisonReport(Report):
    """Each round's coefficients in `rounds`, and each change in `differences`.

    With several variables, `rounds` is empty, and each of `variables` has its own. Where the
    labels may be ordered and no scale is declared, `if_ordered` compares them as ordered.
    `occasions` compares them on each occasion, and `within` each rater against themselves.
    """

    kind: str = "comparison"
    primary: Primary
    options: Options
    rounds: list[RoundResult]
    differences: list[Difference]
    if_ordered: "ComparisonReport | None" = None
    occasions: "dict[str, ComparisonReport] | None" = None
    within: "ComparisonReport | None" = None
    by_rater: list[RaterChange] | None = None
    variables: "dict[str, ComparisonReport | NoResult] | None" = None
    notes: list[Note]

    def document(self) -> Document:
        from accord.comparison.report import describe_comparison

        return describe_comparison(self)

    @property
    def coefficient_table(self) -> "pl.DataFrame":
        """A row for each round and coefficient."""
        import polars as pl

        from accord.common.frames import coefficient_frame

        by_variable = {None: self} if self.variables is None else self.variables
        frames = (
            coefficient_frame(one_round.coefficients.values(), self.primary.coefficient).select(
                *([] if variable is None else [pl.lit(variable).alias("variable")]),
                pl.lit(one_round.name).alias("round"),
                pl.all(),
            )
            for variable, comparison in by_variable.items()
            if isinstance(comparison, ComparisonReport)
            for one_round in comparison.rounds
        )
        return pl.concat(frames)
