"""From each period's shares to their mean and range, for each behaviour."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from accord.common.notes import disclosures
from accord.common.result_parts import HowRead
from accord.data.errors import InputError, listing
from accord.data.fields import figure
from accord.data.matrices import Array
from accord.data.messages import option
from accord.data.receipt import Note, Receipt
from accord.interobserver.measures import Shares
from accord.interobserver.result import IoaMeasures, IoaOfBehaviour, IoaReport, Periods
from accord.options.values import Options

_WHY_UNDEFINED = {
    "total_count": "Neither observer counted any response.",
    "window": "Neither observer counted any response.",
    "total_duration": "Neither observer timed any response.",
    "scored": "Neither observer scored any interval.",
    "unscored": "Both observers scored every interval.",
}


class Observed(NamedTuple):
    """One behaviour, by period. A study that names none has one, whose name is blank."""

    periods: Sequence[str]
    is_paired: Array  # it had two observers
    units: Array
    shares: Shares
    primary: str


def not_two_observers(observers: Sequence[str] | None) -> InputError:
    return InputError(
        "These measures are for two observers at a time, but there are "
        f"{listing(observers or ()) or 'only counts'}.",
        f"name two with {option('raters')}. A column of observation periods goes to "
        f"{option('by')}.",
    )


def _fields(shares: Mapping[str, float], units: float) -> dict[str, Any]:
    measures = {name: figure(share) for name, share in shares.items()}
    reasons = {name: _WHY_UNDEFINED[name] for name, share in measures.items() if share is None}
    return {**measures, "intervals": int(units), "reasons": reasons}


def _over_periods(behaviour: Observed) -> IoaOfBehaviour:
    paired = np.flatnonzero(behaviour.is_paired)
    defined = {
        measure: shares[paired][np.isfinite(shares[paired])]
        for measure, shares in behaviour.shares.items()
    }
    means = {
        measure: shares.mean() if len(shares) else np.nan for measure, shares in defined.items()
    }
    overall = _fields(means, behaviour.units[paired].sum())
    overall["primary"] = behaviour.primary
    if not any(behaviour.periods):
        return IoaOfBehaviour(**overall)

    def in_period(period: int) -> IoaMeasures:
        measures = {measure: shares[period] for measure, shares in behaviour.shares.items()}
        return IoaMeasures(**_fields(measures, behaviour.units[period]))

    return IoaOfBehaviour(
        **overall,
        range={
            measure: (float(shares.min()), float(shares.max()))
            for measure, shares in defined.items()
            if len(shares)
        },
        groups={behaviour.periods[period]: in_period(period) for period in paired.tolist()},
    )


def summarised(
    behaviours: Mapping[str, Observed],
    observers: tuple[str, ...],
    receipt: Receipt,
    options: Options,
    notes: Sequence[Note],
) -> IoaReport:
    by_behaviour = {name: _over_periods(behaviour) for name, behaviour in behaviours.items()}
    observed = len(
        {name for behaviour in behaviours.values() for name in behaviour.periods if name}
    )
    paired = len({name for measures in by_behaviour.values() for name in measures.groups or ()})
    periods = None
    if observed:
        periods = Periods(observed=observed, with_second_observer=paired, share=paired / observed)
    top, *others = by_behaviour.values()
    if others:  # several behaviours have no measures at the top
        intervals = max(measures.intervals for measures in by_behaviour.values())
        top = IoaOfBehaviour(intervals=intervals, reasons={})
    return IoaReport(
        **vars(top),
        observers=observers,
        periods=periods,
        variables=by_behaviour if others else None,
        receipt=HowRead.of(receipt),
        options=options,
        notes=list(dict.fromkeys([*disclosures(options), *notes])),
    )
