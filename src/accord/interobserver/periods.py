"""From each session's shares to their mean and range, for each behaviour."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from accord.common.notes import disclosures
from accord.common.result_parts import HowRead
from accord.data.errors import InputError, OptionError, listing
from accord.data.fields import figure
from accord.data.matrices import Array
from accord.data.messages import option
from accord.data.receipt import Note, Receipt
from accord.data.text import join_list
from accord.interobserver.measures import Shares
from accord.interobserver.result import (
    IoaMeasures,
    IoaOfBehaviour,
    IoaOverSessions,
    IoaReport,
    Periods,
)
from accord.options.values import Options

_SUMMARY_DEPTH = 2  # such as a phase within a participant
_WHY_UNDEFINED = {
    "total_count": "Neither observer counted any response.",
    "window": "Neither observer counted any response.",
    "total_duration": "Neither observer timed any response.",
    "scored": "Neither observer scored any interval.",
    "unscored": "Both observers scored every interval.",
}


class Observed(NamedTuple):
    """One behaviour, by session. A study that names none has one, whose name is empty."""

    sessions: Sequence[tuple[str, ...]]  # each one's participant, phase and so on, and last its own
    is_paired: Array  # it had two observers
    is_empty: Array  # and neither recorded any response
    units: Array
    shares: Shares
    usual_measure: str


def not_two_observers(observers: Sequence[str] | None) -> InputError:
    return InputError(
        "These measures are for two observers at a time, but there are "
        f"{listing(observers or ()) or 'only counts'}.",
        f"name two with {option('raters')}. A column of sessions goes to {option('by')}.",
    )


def _fields(shares: Mapping[str, float], units: float) -> dict[str, Any]:
    measures = {name: figure(share) for name, share in shares.items()}
    reasons = {name: _WHY_UNDEFINED[name] for name, share in measures.items() if share is None}
    return {**measures, "intervals": int(units), "reasons": reasons}


def _periods(observed: int, paired: int, empty: int | None = None) -> Periods | None:
    if not observed:
        return None
    return Periods(
        observed=observed, with_second_observer=paired, share=paired / observed, empty=empty
    )


def _over_sessions(
    behaviour: Observed, chosen: Array, columns: Mapping[str, int], depth: int = _SUMMARY_DEPTH
) -> IoaOverSessions:
    """`columns` are those to break the `chosen` sessions down by, with their places in a name."""
    paired = chosen[behaviour.is_paired[chosen]]
    defined = {
        measure: shares[paired][np.isfinite(shares[paired])]
        for measure, shares in behaviour.shares.items()
        if len(paired)
    }
    means = {name: shares.mean() if len(shares) else np.nan for name, shares in defined.items()}
    fields = _fields(means, behaviour.units[paired].sum())
    if not any(behaviour.sessions):
        return IoaOverSessions(**fields)

    def by_value(column: str) -> dict[str, IoaOverSessions]:
        members = defaultdict(list)
        for session in chosen.tolist():
            members[behaviour.sessions[session][columns[column]]].append(session)
        others = {name: place for name, place in columns.items() if name != column}
        return {
            value: _over_sessions(behaviour, np.array(sessions), others, depth - 1)
            for value, sessions in members.items()
        }

    return IoaOverSessions(
        **fields,
        range={
            measure: (float(shares.min()), float(shares.max()))
            for measure, shares in defined.items()
            if len(shares)
        },
        periods=_periods(len(chosen), len(paired), int(behaviour.is_empty[paired].sum())),
        summaries={column: by_value(column) for column in columns if depth} or None,
    )


def _of_behaviour(
    behaviour: Observed, columns: Sequence[str], primary: str | None
) -> IoaOfBehaviour:
    if primary and primary not in behaviour.shares:
        raise OptionError(
            f"{option('primary', primary)} is no measure of these data.",
            f"use one of {listing(behaviour.shares, 10)}, or say what the cells are with "
            f"{option('measure')}.",
        )

    def in_session(session: int) -> IoaMeasures:
        measures = {measure: shares[session] for measure, shares in behaviour.shares.items()}
        return IoaMeasures(**_fields(measures, behaviour.units[session]))

    observed = np.flatnonzero(list(map(bool, behaviour.sessions)) | behaviour.is_paired)
    above_sessions = {column: place for place, column in enumerate(columns[:-1])}
    groups = {
        _title(behaviour.sessions[session]): in_session(session)
        for session in np.flatnonzero(behaviour.is_paired).tolist()
        if behaviour.sessions[session]
    }
    return IoaOfBehaviour(
        **vars(_over_sessions(behaviour, observed, above_sessions)),
        primary=primary or behaviour.usual_measure,
        groups=groups or None,
    )


def _title(session: tuple[str, ...]) -> str:
    return ", ".join(join_list([name]) for name in session) if session[1:] else session[0]


def summarised(
    behaviours: Mapping[str, Observed],
    session_columns: Sequence[str],
    observers: tuple[str, ...],
    receipt: Receipt,
    options: Options,
    notes: Sequence[Note],
) -> IoaReport:
    by_behaviour = {
        name: _of_behaviour(behaviour, session_columns, options.estimation.primary)
        for name, behaviour in behaviours.items()
    }
    top, *others = by_behaviour.values()
    if others:  # several behaviours have no measures at the top
        observed = {
            name for behaviour in behaviours.values() for name in behaviour.sessions if name
        }
        paired = {name for measures in by_behaviour.values() for name in measures.groups or ()}
        top = IoaOfBehaviour(
            intervals=max(measures.intervals for measures in by_behaviour.values()),
            reasons={},
            periods=_periods(len(observed), len(paired)),
        )
    return IoaReport(
        **vars(top),
        observers=observers,
        session_columns=tuple(session_columns),
        variables=by_behaviour if others else None,
        receipt=HowRead.of(receipt),
        options=options,
        notes=list(dict.fromkeys([*disclosures(options), *notes])),
    )
