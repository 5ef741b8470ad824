"""What `verify` finds."""

from dataclasses import dataclass

from accord.common.report import Report
from accord.documents.blocks import Document


@dataclass(frozen=True, kw_only=True, repr=False)
class VerificationReport(Report):
    """`verified` is the verdict, and `problems` lists what differs.

    `not_recomputed` lists, by kind, an older record's figures that are now defined otherwise.
    Their seal is checked, and their value is not.
    """

    kind: str = "verification"
    verified: bool
    problems: list[str]
    written_by: str
    created: str
    corrections: int
    sources_checked: int
    sources_before_correction: dict[str, int]  # by name, the correction that replaced each
    tolerance: float
    not_recomputed: dict[str, list[str]]
    bootstrap_replayed: bool | None

    @property
    def ok(self) -> bool:
        return self.verified

    def document(self) -> Document:
        from accord.auditing.report import describe_verification

        return describe_verification(self)
