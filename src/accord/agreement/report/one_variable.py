"""An analysis as a report: the answer first, then what supports it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from accord.agreement.fields import Summary
from accord.agreement.report import answer, diagnostics, parts
from accord.agreement.report.outline import analysis_document
from accord.agreement.report.paragraph import analysis_paragraph
from accord.agreement.report.preferences import preference_blocks
from accord.common.estimate_words import (
    CHANCE_MODELS,
    distinct_coefficients,
    duplicates_line,
    interval_heading,
    value_cells,
    what_intervals_allow_for,
    why_missing,
)
from accord.common.sections import (
    reading_line,
    study_line,
    what_was_rated_section,
)
from accord.data.coefficients import ICC_FORMS, OF_SCORES, weights_in_words
from accord.data.estimate import Estimate, Exact
from accord.documents.blocks import (
    Block,
    Cell,
    Document,
    Figure,
    Plot,
    Section,
    Table,
    Text,
    joined,
    probability,
    share,
    shortened,
    some,
)
from accord.documents.charts import AboveChance, Forest, Point
from accord.records.corrections import corrections_section
from accord.scores.report import icc_forms, score_sections, scores_line

_MOST_WORKED_ITEMS = 40
_MOST_CATEGORIES_IN_ORDER = 10
_COMMONEST_CATEGORIES = 5  # listed, where there are more than that
_LONGEST_FRACTION = 17
_FOR_PANELS = ("light", "conger")
_ON_CATEGORIES = ("percent", "randolph", "gwet")  # these rest on K

Distinct = Sequence[tuple[Estimate, list[Estimate]]]  # each coefficient, and those that repeat it


def describe_analysis(result: Summary) -> Document:
    distinct = _distinct(result)
    defined = [estimate for estimate, _ in distinct if not estimate.reason]
    others = Section("Other coefficients", list(_others(result, distinct)))
    were_asked_for = result.options.estimation.coefficient or result.protocol
    return analysis_document(
        result,
        answer=answer.answer(result),
        corrections=corrections_section(result.corrections, result.lead.name, result.lead.title),
        what_was_rated=_what_was_rated(result),
        preferences=preference_blocks(result),
        groups=parts.groups_blocks(result),
        occasions=parts.occasions_blocks(result),
        within=parts.within_blocks(result),
        support=[
            Section("Each label", list(parts.labels_blocks(result))),
            Section("Agreement on each of the two labels", list(answer.two_categories(result))),
            others if were_asked_for else others.in_full_only(),
            *score_sections(result.scores),
            *diagnostics.sections(result),
            diagnostics.reference_section(result),
            Section("Intervals and chance", list(_details(defined))),
        ],
        closing=[
            Section("The arithmetic", list(_arithmetic(result, defined))),
            analysis_paragraph(result),
        ],
    )


def _distinct(result: Summary) -> Distinct:
    """Returns the coefficients to show, the lead first, each with those that only repeat it.

    What the user or the protocol asked for is shown even if it repeats.
    """
    were_asked_for = bool(result.options.estimation.coefficient)
    first = [result.lead, *answer.beside_the_lead(result)]
    candidates = {estimate.name: estimate for estimate in (*first, *result.coefficients.values())}

    def fits_the_design(estimate: Estimate) -> bool:
        if result.data.measured and estimate.name in _ON_CATEGORIES:
            return False
        lacks_a_panel = estimate.name in _FOR_PANELS and answer.raters_rotate(result.data)
        return not (lacks_a_panel and estimate.reason)

    ordered = {
        name: estimate
        for name, estimate in candidates.items()
        if were_asked_for or estimate is result.lead or fits_the_design(estimate)
    }
    named = {estimate.name for estimate in first}
    named |= {check.coefficient for check in result.checks or ()}
    named |= set(result.protocol.plan.comparators if result.protocol else ())
    always = set(ordered) if were_asked_for else {*named, *ICC_FORMS}
    distinct = distinct_coefficients([ordered], always)
    return [
        (ordered[name], [ordered[duplicate] for duplicate in duplicates])
        for name, duplicates in distinct.items()
    ]


def _what_was_rated(result: Summary) -> Section:
    data, agreement = result.data, result.agreement
    totals = list(data.category_totals.items())
    are_few = len(totals) <= _MOST_CATEGORIES_IN_ORDER
    if not are_few:
        totals.sort(key=lambda total: -total[1])
    short = shortened(data.categories, 30)
    shown = [f"{short[name]}: {total:,} ({total / data.ratings:.0%})" for name, total in totals]
    origin = "declared" if data.categories_declared else "seen in the data, not declared"
    listed = some(shown, _MOST_CATEGORIES_IN_ORDER if are_few else _COMMONEST_CATEGORIES)
    facts = [
        ("Study", study_line(data)),
        ("Read as", reading_line(result.receipt)),
        ("Categories", f"K = {data.category_count:,}, {origin}. {listed}"),
    ]
    if data.measured or result.preferences:
        facts.pop()
    if preferences := result.preferences:
        ties = share(preferences.tie_share)
        facts.append(("Pairs", f"of {preferences.things:,} things; {ties} of ratings are ties"))
    if result.measurement:
        facts.append(("Scores", scores_line(result.measurement, result.scores.unit_style)))
    elif agreement and data.ratings_per_item[1] > 2:
        unanimous, majority = share(agreement.unanimous), share(agreement.majority)
        facts.append(("Items", f"{unanimous} are unanimous; {majority} have a strict majority"))
    if result.protocol:
        facts.append(("Protocol", f"frozen {result.protocol.frozen_at}"))
    return what_was_rated_section(facts, result.notes)


def _others(result: Summary, distinct: Distinct) -> Iterator[Block]:
    if result.is_withheld:
        return
    above = {estimate.name for estimate in (result.lead, *answer.beside_the_lead(result))}
    others = [estimate for estimate, _ in distinct if estimate.name not in above]
    start = ["Coefficient", "Estimate", interval_heading(result.lead)]
    rows: list[list[Cell]] = [
        [
            estimate.title,
            *value_cells(estimate),
            _chance(estimate),
            CHANCE_MODELS[estimate.name],
        ]
        for estimate in others
        if estimate.name not in ICC_FORMS
    ]
    if rows:
        yield Table(
            "", [*start, "By chance", "What it takes as chance"], rows, brief=True, words=[4]
        )
    yield from icc_forms([estimate for estimate in others if estimate.name in ICC_FORMS], start[2])
    asides = [duplicates_line(first, duplicates) for first, duplicates in distinct if duplicates]
    asides += _weights(others)
    if result.if_ordered and rows:
        asides.append("These take the labels as only names.")
    if asides:
        yield Text(" ".join(asides), brief=True, style="aside")
    shown = (
        estimate
        for first, duplicates in distinct
        for estimate in (first, *duplicates)
        if estimate is not result.lead
    )
    yield from why_missing(shown)


def _chance(estimate: Estimate) -> Cell:
    chance = Figure(estimate.expected)
    return "" if chance.number is None or estimate.name == "percent" else chance


def _weights(shown: Sequence[Estimate]) -> Iterator[str]:
    if words := dict.fromkeys(
        filter(None, (weights_in_words(estimate.weights) for estimate in shown))
    ):
        yield f"These use {joined(words)}."


def _details(defined: Sequence[Estimate]) -> Iterator[Block]:
    if not defined:
        return
    rows: list[list[Cell]] = [
        [
            estimate.title,
            *value_cells(estimate),
            "" if Figure(estimate.se).number is None else Figure(estimate.se),
            "" if estimate.name == "percent" else probability(estimate.p_value),
        ]
        for estimate in defined
    ]
    level = interval_heading(defined[0])
    headers = ["Coefficient", "Estimate", level, "Standard error", "p, against chance"]
    kinds = {
        (estimate.inference.method, estimate.inference.covers)
        for estimate in defined
        if estimate.ci
    }
    if len(kinds) > 1:
        yield Text(" ".join(what_intervals_allow_for(defined)), style="aside")
    yield Plot(
        "coefficients",
        "Each coefficient with its interval",
        Forest(
            [Point(estimate.title, estimate, estimate.ci) for estimate in defined],
            "Estimate and interval",
        ),
        Table("Coefficients with their intervals", headers, rows),
    )
    if kappas := [estimate for estimate in defined if estimate.name not in (*OF_SCORES, "percent")]:
        rows = [
            [kappa.title, Figure(kappa.observed), Figure(kappa.expected), CHANCE_MODELS[kappa.name]]
            for kappa in kappas
        ]
        headers = ["Coefficient", "Observed", "By chance", "What it takes as chance"]
        yield Plot(
            "chance",
            "Observed agreement, against what each coefficient expects by chance",
            AboveChance(
                tuple(kappa.title for kappa in kappas),
                tuple(kappa.observed for kappa in kappas),
                tuple(kappa.expected for kappa in kappas),
            ),
            Table("Observed and chance agreement", headers, rows, words=[3]),
        )


def _arithmetic(result: Summary, defined: Sequence[Estimate]) -> Iterator[Block]:
    exact = [
        (estimate, estimate.fractions)
        for estimate in defined
        if estimate.fractions and estimate.name != "percent"
    ]
    if not exact or result.data.measured:
        return
    items = result.items or []
    is_worked = 0 < len(items) <= _MOST_WORKED_ITEMS
    if is_worked:
        yield Text(
            "Step 1. An item's agreement is the share of its pairs of ratings that match. The mean "
            "over items is the observed agreement; under weights, near misses earn part credit."
        )
        rows: list[list[Cell]] = [
            [item.item, item.split, Figure(item.agreement, ".4f")] for item in items
        ]
        yield Table("Each item's agreement", ["Item", "Ratings", "Agreement"], rows, words=[1])
    step = "Step 2. " if is_worked else ""
    yield Text(
        f"{step}Each coefficient is (observed − chance) / (1 − chance), but Light's, which is the "
        "mean of the pairs' kappas. Alpha's observed agreement includes its small-sample term."
    )
    rows = [[estimate.title, _calculation(estimate, fractions)] for estimate, fractions in exact]
    caption = "In exact fractions, where they are short"
    yield Table(caption, ["Coefficient", "Calculation"], rows, words=[1])


def _calculation(estimate: Estimate, exact: Exact) -> str:
    def short(fraction: Fraction) -> str:
        text = str(fraction)
        return text if len(text) <= _LONGEST_FRACTION else f"{float(fraction):.10f}"

    value, observed, chance = map(short, exact)
    if estimate.name == "light":
        return f"mean of {estimate.details.pairs_used:,} pair kappas = {value}"
    return f"({observed} − {chance}) / (1 − {chance}) = {value}"
