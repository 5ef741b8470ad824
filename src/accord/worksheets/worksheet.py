"""The free-marginal worksheet: a narrow design, eight controls, and a point estimate."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from fractions import Fraction

import numpy as np

from accord.agreement.analysis import Analysis
from accord.agreement.primary import FROM_PROTOCOL
from accord.common.notes import disclosures
from accord.common.result_parts import HowRead, Primary
from accord.data.coefficients import title_of
from accord.data.errors import LimitError, listing, quote
from accord.data.matrices import dense
from accord.data.messages import Message, command, option
from accord.data.ratings import Ratings
from accord.data.receipt import UNRATED_ITEMS, Note
from accord.data.scale import Scale
from accord.data.terms import Terms
from accord.options import shell
from accord.options.shell import arguments_for
from accord.options.values import DEFAULTS, Options
from accord.records.departures import PROTOCOL_TEXT_STAYS, Condition, design_stops
from accord.records.protocol import REMEDY, UNUSABLE, Protocol
from accord.worksheets.result import (
    Arithmetic,
    Control,
    LargerScale,
    PointEstimate,
    Stop,
    StoppedWorksheetReport,
    Unit,
    WorksheetReport,
)

MOST_CELLS = 1_000_000
TOLERANCE = 1e-12
CONTROLS = (
    "K is at least 2, and each category has a written rationale",
    "Cells are whole numbers, none negative, and every row totals r",
    "The units and observer assignments are those of the frozen protocol",
    "One unanimous and one mixed row are worked out in full",
    "Category totals add up to N × r",
    "Observed agreement, 1/K and kappa are recomputed with no rounding",
    "Another coefficient or another K is shown only if it was planned",
    "None of the stop conditions holds",
)
_REVIEW = "If this is not a slip in the counts, have the design reviewed by a methodologist."

Outcome = tuple[str, str]  # a control's status and its evidence


def stopped(
    stops: list[Condition], outcomes: dict[int, Outcome] | None = None
) -> StoppedWorksheetReport:
    """A worksheet with no coefficient, and what to do instead."""
    advice = _REVIEW
    analyze_options = None
    if stops[0].code in REMEDY:
        advice = REMEDY[stops[0].code][0].upper() + REMEDY[stops[0].code][1:]
    elif all(stop.analyze is not None for stop in stops):
        analyze_options = " ".join(stop.analyze for stop in stops if stop.analyze)
    failed = {8: ("failed", " ".join(stop.message for stop in stops))}
    conditions = [Note(stop.code, stop.message) for stop in stops]
    return StoppedWorksheetReport(
        controls=_controls((outcomes or {}) | failed),
        stop=Stop(conditions=conditions, advice=Message(advice), command=analyze_options),
    )


def with_command(
    sheet: StoppedWorksheetReport, files: Sequence[str], protocol: str, options: Options
) -> StoppedWorksheetReport:
    """Completes a stop's options to the whole `analyze` command, quoted for a shell."""
    if sheet.stop.command is None:
        return sheet
    words = ["accord", "analyze", *files, "--protocol", protocol]
    words += arguments_for({"anonymize": True} if options.report.anonymize else options.changed())
    whole = f"{shell.join(words)} {sheet.stop.command}".strip()
    return replace(sheet, stop=replace(sheet.stop, command=whole))


def protocol_stop(protocol: Protocol) -> Condition | None:
    return (
        None if protocol.state == "frozen" else Condition(protocol.state, UNUSABLE[protocol.state])
    )


def _controls(outcomes: dict[int, Outcome]) -> list[Control]:
    return [
        Control(number, control, *outcomes.get(number, ("not run", "The worksheet stopped.")))
        for number, control in enumerate(CONTROLS, 1)
    ]


def worksheet(
    ratings: Ratings, protocol: Protocol, options: Options
) -> WorksheetReport | StoppedWorksheetReport:
    """`ratings` must be on the protocol's categories, and anonymized if that was asked for."""
    terms = protocol.sealed_terms()
    if ratings.item_count * len(ratings.scale) > MOST_CELLS:
        raise LimitError(
            f"A worksheet shows every count, and is limited to {MOST_CELLS:,} of them.",
            f"use {command('analyze')} with {option('protocol')}.",
        )
    units = _units(ratings)
    outcomes, stops = _check_counts(units, ratings, terms)
    if stops := [*design_stops(terms.design, terms.plan), *stops]:
        return replace(stopped(stops, outcomes), protocol=terms)
    planned = tuple(dict.fromkeys(("randolph", *terms.plan.comparators)))
    analysis = Analysis(ratings, DEFAULTS.updated(coefficient=planned))
    coefficients = _point_estimates(analysis, planned)
    sensitivity = list(_larger_scales(ratings, terms))
    steps = _arithmetic(units, len(terms.names))
    outcomes |= {
        4: _worked_rows(units),
        6: _recomputed(steps, coefficients["randolph"]),
        7: ("passed", _planned(coefficients, sensitivity)),
        8: (
            "attested",
            "Checked: no rating is missing, row totals are equal, and no unit id is repeated. The "
            "protocol attests independent units and observers, nominal categories, no "
            "adjudication, no unjustified quotas and no need for inference.",
        ),
    }
    if outcomes[6][0] == "failed":
        return stopped([Condition("arithmetic", outcomes[6][1])], outcomes)
    notes = [*disclosures(options), *ratings.receipt.notes]
    if options.report.anonymize:
        notes.append(PROTOCOL_TEXT_STAYS)
    return WorksheetReport(
        primary=Primary("randolph", FROM_PROTOCOL),
        protocol=terms,
        data=analysis.data,
        receipt=HowRead.of(ratings.receipt),
        options=options,
        units=units,
        arithmetic=steps,
        agreement=analysis.agreement,
        coefficients=coefficients,
        sensitivity=sensitivity,
        controls=_controls(outcomes),
        notes=notes,
    )


def _units(ratings: Ratings) -> list[Unit]:
    items, profiles = ratings.items, ratings.profiles
    table = dense(profiles.counts[profiles.of(items.row)]).astype(np.int64).tolist()
    units = []
    for name, counts, copies in zip(items.ids(items.position), table, items.copies, strict=True):
        total = sum(counts)
        agreeing = sum(count * (count - 1) for count in counts)
        pairs = total * (total - 1)
        unit = Unit(
            unit=name,
            counts=counts,
            total=total,
            agreeing_pairs=agreeing,
            pairs=pairs,
            agreement=agreeing / pairs if pairs else None,
        )
        units += [unit] * int(copies)
    return units


def _check_counts(
    units: list[Unit], ratings: Ratings, terms: Terms
) -> tuple[dict[int, Outcome], list[Condition]]:
    """Returns the outcomes of controls 1, 2, 3 and 5, and the stop conditions that they meet."""
    r = terms.ratings_per_unit  # as the worksheet calls it
    category_count = len(terms.names)
    stops = []
    outcomes = {
        1: (
            "passed",
            f"K = {category_count}, and a rationale is written for {listing(terms.names, 20)}.",
        ),
        2: (
            "passed",
            f"All {len(units) * category_count:,} cells are whole numbers of 0 or more, and all "
            f"{len(units):,} rows total {r}.",
        ),
        3: (
            "attested",
            f"Checked: there are {terms.units:,} units, as planned. That they are the "
            "planned units, with the planned observers, only the analyst can attest.",
        ),
    }
    if odd := [unit for unit in units if unit.total != r]:
        shown = ", ".join(f"{quote(unit.unit)} has {unit.total}" for unit in odd[:5])
        outcomes[2] = "failed", f"{len(odd):,} of {len(units):,} rows do not total {r}: {shown}."
        if all(unit.total < r for unit in odd):
            message = f"Ratings are missing, so row totals differ from r = {r} ({shown})."
            stops.append(Condition("missing-ratings", message, ""))
        else:
            message = f"Row totals are unequal, or not r = {r} ({shown})."
            stops.append(Condition("unequal-totals", message, ""))
    if unrated := dict(ratings.receipt.dropped).get(UNRATED_ITEMS):
        outcomes[2] = "failed", f"Units that are listed but have no rating: {unrated:,}."
        stops.append(Condition("missing-ratings", outcomes[2][1], ""))
    if len(units) != terms.units:
        outcomes[3] = (
            "failed",
            f"The protocol plans {terms.units:,} units, but {len(units):,} were rated.",
        )
        stops.append(Condition("units-differ", outcomes[3][1]))
    totals = [int(total) for total in ratings.totals]
    adds_up = sum(totals) == terms.units * r
    outcomes[5] = (
        "passed" if adds_up else "failed",
        f"{' + '.join(map(str, totals))} = {sum(totals)}, {'and' if adds_up else 'but'} "
        f"N × r = {terms.units} × {r} = {terms.units * r}.",
    )
    return outcomes, stops


def _point_estimates(analysis: Analysis, names: tuple[str, ...]) -> dict[str, PointEstimate]:
    keys = [field.name for field in fields(PointEstimate)]
    estimates = {name: analysis.estimate(name).to_dict() for name in names}
    return {
        name: PointEstimate(**{key: figures[key] for key in keys})
        for name, figures in estimates.items()
    }


def _arithmetic(units: list[Unit], category_count: int) -> Arithmetic:
    """The sums by hand, against which control 6 checks the computed coefficient."""
    agreeing = sum(unit.agreeing_pairs for unit in units)
    pairs = sum(unit.pairs for unit in units)
    observed = Fraction(agreeing, pairs)
    chance = Fraction(1, category_count)
    return Arithmetic(
        agreeing_pairs=agreeing,
        pairs=pairs,
        observed=str(observed),
        chance=str(chance),
        kappa=str((observed - chance) / (1 - chance)),
    )


def _worked_rows(units: list[Unit]) -> Outcome:
    status = "passed"
    lines = []
    for kind, unanimous in (("unanimous", True), ("mixed", False)):
        unit = next((row for row in units if (row.agreeing_pairs == row.pairs) == unanimous), None)
        if unit is None:
            status = "not applicable"
            lines.append(f"No row is {kind}.")
            continue
        terms = " + ".join(f"{count}×{count - 1}" for count in unit.counts if count)
        lines.append(
            f"{kind.capitalize()}, {quote(unit.unit)}: ({terms}) / "
            f"({unit.total}×{unit.total - 1}) "
            f"= {unit.agreeing_pairs}/{unit.pairs} = {unit.agreement:.10f}."
        )
    return status, " ".join(lines)


def _recomputed(steps: Arithmetic, randolph: PointEstimate) -> Outcome:
    compared = (
        (steps.observed, randolph.observed),
        (steps.chance, randolph.expected),
        (steps.kappa, randolph.estimate),
    )
    same = all(
        computed is not None and abs(Fraction(by_hand) - computed) <= TOLERANCE
        for by_hand, computed in compared
    )
    return (
        "passed" if same else "failed",
        f"In exact fractions, ({steps.observed} - {steps.chance}) / (1 - {steps.chance}) = "
        f"{steps.kappa}, which {'matches' if same else 'differs from'} the computed value (to "
        f"{TOLERANCE:g}).",
    )


def _planned(coefficients: dict[str, PointEstimate], views: list[LargerScale]) -> str:
    others = {
        title_of(name): coefficient
        for name, coefficient in coefficients.items()
        if name != "randolph"
    }
    shown = [title for title, coefficient in others.items() if coefficient.estimate is not None]
    shown += [f"K = {view.category_count}" for view in views]
    undefined = [title for title, coefficient in others.items() if coefficient.estimate is None]
    sentences = []
    if shown:
        sentences.append(f"Planned and shown: {', '.join(shown)}.")
    if undefined:
        sentences.append(f"Planned, but with no value for these data: {', '.join(undefined)}.")
    return " ".join(sentences) or "None was planned, and none is shown."


def _larger_scales(ratings: Ratings, terms: Terms) -> Iterator[LargerScale]:
    names = terms.names
    for extra in terms.plan.extra_categories:
        names += (extra.name,)
        wider = ratings.recoded(Scale(names, declared=True), np.arange(len(ratings.scale)))
        analysis = Analysis(replace(wider, summaries=None), Options())
        yield LargerScale(
            category_count=len(names),
            added=extra.name,
            coefficients=_point_estimates(analysis, ("randolph",)),
        )
