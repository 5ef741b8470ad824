"""What `plan` finds."""

from dataclasses import dataclass

from accord.common.report import Report
from accord.common.result_parts import Data, Interval
from accord.data.receipt import Note
from accord.documents.blocks import Document
from accord.options.values import Options


@dataclass(frozen=True, kw_only=True, repr=False)
class PlanReport(Report):
    """`items` is how many to rate for a `width`, and `ci` the interval to expect around
    `estimate`. `raters` is how many a mean score needs to reach a `target` reliability.
    `if_ordered` is the plan for ordered grades, where the pilot's scale is in doubt."""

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
    if_ordered: "PlanReport | None" = None
    pilot: Data | None
    options: Options
    notes: list[Note]

    def document(self) -> Document:
        from accord.sample_size.report import describe_plan

        return describe_plan(self)
