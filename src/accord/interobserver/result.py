"""What `ioa` finds."""

from dataclasses import dataclass
from typing import Any

from accord.common.report import Report
from accord.common.result_parts import HowRead, Interval
from accord.data.fields import Fields
from accord.data.receipt import Note
from accord.documents.blocks import Document
from accord.options.values import Options


@dataclass(frozen=True, kw_only=True)
class IoaMeasures(Fields):
    """Shares from 0 to 1. One that applies and is None has its reason in `reasons`."""

    total_count: float | None = None
    mean_count: float | None = None
    exact: float | None = None
    interval: float | None = None
    scored: float | None = None
    unscored: float | None = None
    total_duration: float | None = None
    mean_duration: float | None = None
    trial: float | None = None
    window: float | None = None
    intervals: int  # or episodes, trials or events
    reasons: dict[str, str]

    def fields_by_key(self) -> dict[str, Any]:
        return super().fields_by_key() | dict.fromkeys(self.reasons)


@dataclass(frozen=True, kw_only=True)
class Periods(Fields):
    """Numbers of sessions."""

    observed: int
    with_second_observer: int
    share: float
    empty: int | None = None  # of the latter, those in which neither observer recorded anything


@dataclass(frozen=True, kw_only=True)
class IoaOverSessions(IoaMeasures):
    """Each measure is its mean over the sessions in which it is defined.

    `summaries` has the same for some of the sessions, by column and value: `["Phase"]["Baseline"]`.
    """

    range: dict[str, Interval] | None = None
    periods: Periods | None = None
    summaries: "dict[str, dict[str, IoaOverSessions]] | None" = None


@dataclass(frozen=True, kw_only=True)
class IoaOfBehaviour(IoaOverSessions):
    """`groups` has each session that had two observers."""

    primary: str | None = None  # the measure that the paragraph and the table for a paper give
    groups: dict[str, IoaMeasures] | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class IoaReport(IoaOfBehaviour, Report):
    """The measures that apply, as shares from 0 to 1.

    Several behaviours have their measures in `variables`, and none at the top.
    """

    kind: str = "ioa"
    observers: tuple[str, ...]
    session_columns: tuple[str, ...] = ()  # which together name a session
    variables: dict[str, IoaOfBehaviour] | None = None
    receipt: HowRead
    options: Options
    notes: list[Note]

    __repr__ = Report.__repr__

    def document(self) -> Document:
        from accord.interobserver.report import describe_ioa

        return describe_ioa(self)
