"""An analysis as a report: the answer first, then what supports it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from accord.agreement.fields import Summary
from accord.agreement.report import answer, diagnostics, parts
from accord.agreement.report.paragraph import analysis_paragraph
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
    assumptions_section,
    changes_as_facts,
    reading_line,
    receipt_section,
    source_of,
    study_line,
)
from accord.data.coefficients import ICC_FORMS, weights_in_words
from accord.data.estimate import Estimate, Exact
from accord.documents.blocks import (
    Block,
    Bullets,
    Cell,
    Document,
    Facts,
    Figure,
    Plot,
    Section,
    Table,
    Text,
    document,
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
_LONGEST_FRACTION = 17
_FOR_PANELS = ("light", "conger")
_ON_CATEGORIES = ("percent", "randolph", "gwet")

Distinct = Sequence[tuple[Estimate, list[Estimate]]]


def describe_analysis(result: Summary) -> Document:
    distinct = _distinct(result)
    defined = [each for each, _ in distinct if not each.reason]
    sections = [
        Section("Result", list(answer.answer(result))),
        corrections_section(result.corrections, result.lead.name, result.lead.title),
        _what_was_rated(result),
        Section("Findings", [Bullets.of(result.findings)] if result.findings else []),
        Section("Groups", list(parts.groups_blocks(result))),
        Section("Between raters, on each occasion", list(parts.occasions_blocks(result))),
        Section("Within raters", list(parts.within_blocks(result))),
        Section("Each label", list(parts.labels_blocks(result))),
        Section("Agreement on each of the two labels", list(answer.two_categories(result))),
        Section("Other coefficients", list(_others(result, distinct))),
        *score_sections(result.scores),
        *diagnostics.sections(result),
        Section("Intervals and chance", list(_details(defined))),
        assumptions_section(result.notes),
        receipt_section(result.receipt),
        Section("The arithmetic", list(_arithmetic(result, defined))),
        analysis_paragraph(result),
    ]
    return document(f"Rater agreement: {source_of(result.receipt)}", sections, result.notes)


def _distinct(result: Summary) -> Distinct:
    """The lead first. What the user or the protocol asked for is shown even if it repeats."""
    first = [result.lead, *answer.beside_the_lead(result)]
    ordered = {each.name: each for each in (*first, *result.coefficients.values())}
    if result.data.measured and not result.options.estimation.coefficient:  # these rest on K
        ordered = {n: e for n, e in ordered.items() if e is result.lead or n not in _ON_CATEGORIES}
    if answer.raters_rotate(result.data) and not result.options.estimation.coefficient:
        ordered = {
            n: e
            for n, e in ordered.items()
            if e is result.lead or not (n in _FOR_PANELS and e.reason)
        }
    named = {each.name for each in first} | {check.coefficient for check in result.checks or ()}
    named |= set(result.protocol.plan.comparators if result.protocol else ())
    always = set(ordered) if result.options.estimation.coefficient else {*named, *ICC_FORMS}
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
    shown = [f"{short[name]}: {n:,} ({n / data.ratings:.0%})" for name, n in totals]
    origin = "declared" if data.categories_declared else "seen in the data, not declared"
    listed = some(shown, _MOST_CATEGORIES_IN_ORDER if are_few else 5)
    facts = [
        ("Study", study_line(data)),
        ("Read as", reading_line(result.receipt)),
        ("Categories", f"K = {data.category_count:,}, {origin}. {listed}"),
    ]
    if data.measured:
        facts.pop()
    if result.measurement:
        facts.append(("Scores", scores_line(result.measurement, result.scores.unit_style)))
    elif agreement and data.ratings_per_item[1] > 2:
        unanimous, majority = share(agreement.unanimous), share(agreement.majority)
        facts.append(("Items", f"{unanimous} are unanimous; {majority} have a strict majority"))
    if result.protocol:
        facts.append(("Protocol", f"frozen {result.protocol.frozen_at}"))
    return Section("What was rated", [Facts([*facts, *changes_as_facts(result.notes)], brief=True)])


def _others(result: Summary, distinct: Distinct) -> Iterator[Block]:
    if result.is_withheld:
        return
    above = {each.name for each in (result.lead, *answer.beside_the_lead(result))}
    others = [each for each, _ in distinct if each.name not in above]
    start = ["Coefficient", "Estimate", interval_heading(result.lead)]
    rows: list[list[Cell]] = [
        [
            each.title,
            *value_cells(each),
            _chance(each),
            CHANCE_MODELS[each.name],
        ]
        for each in others
        if each.name not in ICC_FORMS
    ]
    if rows:
        yield Table(
            "", [*start, "By chance", "What it takes as chance"], rows, brief=True, words=[4]
        )
    yield from icc_forms([each for each in others if each.name in ICC_FORMS], start[2])
    said = [duplicates_line(first, duplicates) for first, duplicates in distinct if duplicates]
    said += _weights(others)
    if said:
        yield Text(" ".join(said), brief=True, style="aside")
    shown = (
        e for first, duplicates in distinct for e in (first, *duplicates) if e is not result.lead
    )
    yield from why_missing(shown)


def _chance(estimate: Estimate) -> Cell:
    chance = Figure(estimate.expected)
    return "" if chance.number is None or estimate.name == "percent" else chance


def _weights(shown: Sequence[Estimate]) -> Iterator[str]:
    if words := dict.fromkeys(filter(None, (weights_in_words(each.weights) for each in shown))):
        yield f"These use {joined(words)}."


def _details(defined: Sequence[Estimate]) -> Iterator[Block]:
    if not defined:
        return
    rows: list[list[Cell]] = [
        [
            each.title,
            *value_cells(each),
            "" if Figure(each.se).number is None else Figure(each.se),
            "" if each.name == "percent" else probability(each.p_value),
        ]
        for each in defined
    ]
    level = interval_heading(defined[0])
    headers = ["Coefficient", "Estimate", level, "Standard error", "p, against chance"]
    kinds = {(each.inference.method, each.inference.covers) for each in defined if each.ci}
    if len(kinds) > 1:
        yield Text(" ".join(what_intervals_allow_for(defined)), style="aside")
    yield Plot(
        "coefficients",
        "Each coefficient with its interval",
        Forest([Point(each.title, each, each.ci) for each in defined], "Estimate and interval"),
        Table("Coefficients with their intervals", headers, rows),
    )
    if kappas := [each for each in defined if each.name not in (*ICC_FORMS, "percent")]:
        rows = [
            [e.title, Figure(e.observed), Figure(e.expected), CHANCE_MODELS[e.name]] for e in kappas
        ]
        headers = ["Coefficient", "Observed", "By chance", "What it takes as chance"]
        yield Plot(
            "chance",
            "Observed agreement, against what each coefficient expects by chance",
            AboveChance(*zip(*((e.title, e.observed, e.expected) for e in kappas), strict=True)),
            Table("Observed and chance agreement", headers, rows, words=[3]),
        )


def _arithmetic(result: Summary, defined: Sequence[Estimate]) -> Iterator[Block]:
    exact = [
        (each, each.fractions) for each in defined if each.fractions and each.name != "percent"
    ]
    if not exact or result.data.measured:
        return
    items = result.items or []
    if is_worked := 0 < len(items) <= _MOST_WORKED_ITEMS:
        yield Text(
            "Step 1. An item's agreement is the share of its pairs of ratings that match. The mean "
            "over items is the observed agreement; under weights, near misses earn part credit."
        )
        rows: list[list[Cell]] = [[e.item, e.split, Figure(e.agreement, ".4f")] for e in items]
        yield Table("Each item's agreement", ["Item", "Ratings", "Agreement"], rows, words=[1])
    step = "Step 2. " if is_worked else ""
    yield Text(
        f"{step}Each coefficient is (observed − chance) / (1 − chance), but Light's, which is the "
        "mean of the pairs' kappas. Alpha's observed agreement includes its small-sample term."
    )
    rows = [[each.title, _calculation(each, fractions)] for each, fractions in exact]
    caption = "In exact fractions, where they are short"
    yield Table(caption, ["Coefficient", "Calculation"], rows, words=[1])


def _calculation(estimate: Estimate, exact: Exact) -> str:
    def short(fraction: Fraction) -> str:
        return (
            text if len(text := str(fraction)) <= _LONGEST_FRACTION else f"{float(fraction):.10f}"
        )

    value, observed, chance = map(short, exact)
    if estimate.name == "light":
        return f"mean of {estimate.details.pairs_used:,} pair kappas = {value}"
    return f"({observed} − {chance}) / (1 − {chance}) = {value}"
