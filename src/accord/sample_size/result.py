"""What `plan` finds."""

from dataclasses import dataclass

from accord.common.report import Report
from accord.common.result_parts import Data, Interval
from accord.documents.blocks import Document
from accord.model.options import Options
from accord.model.receipt import Note


@dataclass(frozen=True, kw_only=True, repr=False)
class PlanReport(Report):
    """`items` is how many to rate, and `ci` the interval to expect; `raters` meets a `target`.

    The items needed for a `width`, and the interval that they would give around `estimate`;
    or the raters needed for a mean score to reach a `target` reliability.
    """

    kind: str = "plan"
    items: int | None
    clusters: int | None
    width: float | None
    target: float | None = None
    raters: int | None = None
    raters_at_lower_end: int | None = None  # of the pilot's interval
    coefficient: str
    weights: str
    estimate: float
    ci: Interval | None
    confidence_level: float
    pilot: Data | None
    options: Options
    notes: list[Note]

    def document(self) -> Document:
        from accord.sample_size.report import describe_plan

        return describe_plan(self)
