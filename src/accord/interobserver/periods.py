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


def refuse_other_than_two(observers: Sequence[str] | None) -> InputError:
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


def _over_periods(found: Observed) -> IoaOfBehaviour:
    paired = np.flatnonzero(found.is_paired)
    defined = {name: own[paired][np.isfinite(own[paired])] for name, own in found.shares.items()}
    means = {name: own.mean() if len(own) else np.nan for name, own in defined.items()}
    overall = _fields(means, found.units[paired].sum())
    overall["primary"] = found.primary
    if not any(found.periods):
        return IoaOfBehaviour(**overall)
    return IoaOfBehaviour(
        **overall,
        range={n: (float(own.min()), float(own.max())) for n, own in defined.items() if len(own)},
        groups={
            found.periods[n]: IoaMeasures(
                **_fields({name: own[n] for name, own in found.shares.items()}, found.units[n])
            )
            for n in paired.tolist()
        },
    )


def summarised(
    behaviours: Mapping[str, Observed],
    observers: tuple[str, ...],
    receipt: Receipt,
    options: Options,
    notes: Sequence[Note],
) -> IoaReport:
    each = {name: _over_periods(own) for name, own in behaviours.items()}
    every = {name for own in behaviours.values() for name in own.periods if name}
    paired = len({name for own in each.values() for name in own.groups or ()})
    first, *others = each.values()
    top = IoaOfBehaviour(intervals=max(own.intervals for own in each.values()), reasons={})
    return IoaReport(
        **vars(top if others else first),
        observers=observers,
        periods=Periods(observed=len(every), with_second_observer=paired, share=paired / len(every))
        if every
        else None,
        variables=each if others else None,
        receipt=HowRead.of(receipt),
        options=options,
        notes=list(dict.fromkeys([*disclosures(options), *notes])),
    )
