"""How many raters a reliable mean score needs, and how many items a precise ICC."""

import math
from bisect import bisect_left
from typing import NamedTuple

from accord.agreement.analysis import Analysis
from accord.common.notes import disclosures
from accord.common.result_parts import Data, Interval
from accord.data.errors import InputError, OptionError
from accord.data.messages import option
from accord.data.receipt import Note
from accord.options.values import Options
from accord.sample_size.result import PlanReport
from accord.scores import icc
from accord.scores.variances import Design, Variances

_MOST_ITEMS = 10**7
_ASSUMED_ITEMS = 100  # any number would do, since the design is scaled from it


class Basis(NamedTuple):
    """What the planned study is taken to be like."""

    form: str
    variances: Variances
    items: int
    note: Note
    pilot: Data | None = None
    lowest: float | None = None  # the lower end of the pilot's interval for one score
    efficiency: float = 1.0  # 1 over the design effect of clusters or item weights


def from_assumptions(value: float, raters: int) -> Basis:
    if not 0 < value < 1:
        raise OptionError(f"{option('icc')} must lie between 0 and 1.")
    if raters < 2:
        raise OptionError(f"{option('raters')} takes the number of scores per item, 2 or more.")
    variances = Variances(value, 0.0, 1 - value, Design.complete(_ASSUMED_ITEMS, raters, False))
    message = (
        "Scores are assumed to be normal, and raters to have no steady offsets. Offsets would "
        "widen the interval. A pilot needs no such assumption."
    )
    return Basis("icc1", variances, _ASSUMED_ITEMS, Note("from-assumptions", message))


def from_pilot(analysis: Analysis) -> Basis:
    lead = analysis.lead
    level = analysis.options.estimation.confidence_level
    variances = None if lead.reason else analysis.models.of_form(lead.name).variances
    unadjusted = icc.f_interval(lead.name, variances, level).ci if variances else None
    if variances is None or not unadjusted or not lead.ci or not lead > 0:
        why = lead.reason or lead.inference.reason or "Its ICC is not above 0."
        raise InputError(f"No study can be planned from this pilot. {why}")
    message = (
        f"The study is assumed to be like the pilot's {analysis.data.items:,} items, with raters "
        "like its own. A small pilot can misjudge the need by a wide margin."
    )
    unadjusted_width = unadjusted[1] - unadjusted[0]
    actual_width = lead.ci[1] - lead.ci[0]
    efficiency = min((unadjusted_width / actual_width) ** 2, 1)
    note = Note("from-pilot", message)
    items = lead.details.items or 0
    averaged = lead.details.averaged or 1
    lowest = lead.ci[0] / (averaged - (averaged - 1) * lead.ci[0])  # Spearman-Brown, inverted
    return Basis(lead.name, variances, items, note, analysis.data, lowest, efficiency)


def raters_for(target: float, single: float | None) -> int | None:
    """Returns how many scores of reliability `single` reach the `target`, by Spearman-Brown."""
    if not 0 < target < 1:
        raise OptionError(f"{option('target')} is a reliability between 0 and 1, such as 0.8.")
    if single is None or single <= 0:
        return None
    return max(1, math.ceil(target * (1 - single) / (single * (1 - target)) - 1e-9))


def _interval_at(basis: Basis, items: float, level: float) -> Interval:
    design = basis.variances.design
    factor = items * basis.efficiency / basis.items
    rater_df = design.rater_df * icc.has_raters(basis.form)
    scaled = design._replace(
        item_df=max((design.item_df + 1) * factor - 1, 1),
        error_df=max((design.error_df + rater_df) * factor - rater_df, 1),
        per_rater=design.per_rater * factor,
    )
    return icc.f_interval(basis.form, basis.variances._replace(design=scaled), level).ci or (-1, 1)


def _items_for(basis: Basis, width: float, level: float) -> int:
    def width_at(items: int) -> float:
        low, high = _interval_at(basis, items, level)
        return high - low

    narrowest = width_at(_MOST_ITEMS)
    if narrowest > width:
        raise OptionError(
            "With these raters, no number of items gives an interval narrower than "
            f"{narrowest:.3f}.",
            "the raters' offsets leave that much doubt about other raters. Use more raters, or "
            f"plan for these same raters with {option('coefficient', 'icc3')}."
            if basis.variances.rater > 0
            else "",
        )
    return bisect_left(
        range(_MOST_ITEMS + 1), True, lo=2, key=lambda items: width_at(items) <= width
    )


def plan_scores(
    basis: Basis, width: float | None, target: float | None, options: Options
) -> PlanReport:
    level = options.estimation.confidence_level
    pilot = basis.pilot
    single = icc.of_one_score(basis.form, basis.variances)
    items = None if width is None else _items_for(basis, width, level)
    clusters = None
    if pilot and pilot.clusters:
        clusters = items and math.ceil(items * pilot.clusters / pilot.items)
    return PlanReport(
        items=items,
        clusters=clusters,
        width=width,
        target=target,
        raters=None if target is None else raters_for(target, single),
        raters_at_lower_end=None if target is None else raters_for(target, basis.lowest),
        coefficient=basis.form,
        weights="none",
        estimate=float(icc.icc(basis.form, basis.variances)),
        ci=None if items is None else _interval_at(basis, items, level),
        confidence_level=level,
        pilot=pilot,
        options=options,
        notes=[basis.note, *disclosures(options)],
    )
