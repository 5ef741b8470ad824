"""Rounds or groups side by side, as a report."""

from collections.abc import Iterator

from accord.present import common, estimates
from accord.present.blocks import (
    Block,
    Cell,
    Document,
    Facts,
    Figure,
    Headline,
    Plot,
    Section,
    Table,
    Text,
    count,
    document,
    interval,
    level_of,
    some,
)
from accord.present.charts import Point, Trend
from accord.present.paragraph import comparison_paragraph
from accord.present.variables_compared import describe_compared_variables, rater_changes
from accord.results.comparison import Comparison, Difference

_MOST_PLOTTED = 3


def describe_comparison(result: Comparison) -> Document:
    if result.variables is not None:
        return describe_compared_variables(result)
    first, names = result.rounds[0], [each.name for each in result.rounds]
    facts = [
        (
            each.name,
            common.study_line(each.data)
            + (f"; rubric version {each.rubric_version}" if each.rubric_version else ""),
        )
        for each in result.rounds
    ]
    if not first.data.measured:
        categories = f"{estimates.k_in_words(first.data)}, for all: {some(first.data.categories)}"
        facts.append(("Categories", categories))
    facts += common.changes(result.notes)
    readings = [(each.name, common.reading_line(each.receipt)) for each in result.rounds]
    distinct = _distinct(result)
    sections = [
        Section("Result", list(_answer(result))),
        Section("What was rated", [Facts(facts, brief=True)]),
        Section("Other coefficients", list(_others(result, distinct))),
        Section("Each rater's change", list(rater_changes(result))),
        Section("Rounds", [_trend(result, list(distinct))]),
        common.assumptions(result.notes),
        Section("How the data was read", [Facts(readings)]),
        comparison_paragraph(result),
    ]
    return document(f"Rater agreement compared: {some(names, 4)}", sections, result.notes)


def _pairing(change: Difference) -> str:
    return f"paired on {change.shared_items:,} items" if change.paired else "not paired"


def _answer(result: Comparison) -> Iterator[Block]:
    name, first = result.primary.coefficient, result.rounds[0]
    lead = first.coefficients[name]
    heading = estimates.interval_heading(lead)
    changes = [each for each in result.differences if each.coefficient == name]
    if len(changes) == 1:
        only = changes[0]
        title = f"{lead.full_title}, {only.later} minus {only.earlier}"
        level = level_of(lead.confidence_level)
        yield Headline(title, Figure(only.estimate, "+.3f"), interval(only.ci), level)
        yield Text(f"{result.primary.why} The difference is {_pairing(only)}.", brief=True)
    else:
        yield Text(f"The coefficient is {lead.full_title}. {result.primary.why}", brief=True)
    beside = (
        [first.coefficients["randolph"]]
        if "randolph" in first.coefficients.keys() - {name} and not first.data.measured
        else []
    )
    rows: list[list[Cell]] = []
    for each in result.rounds:
        row = [each.name, count(each.data.items), *estimates.value_cells(each.coefficients[name])]
        if not first.data.measured:
            row.append(estimates.observed_in(each))
        if first.measurement:
            row.append(estimates.sem_of(each))
        row += [estimates.value_cells(each.coefficients[other.name])[0] for other in beside]
        rows.append(row)
    headers = [result.options.design.by or "Round", "Items", lead.title, heading]
    if not first.data.measured:
        headers.append("Observed agreement")
    if first.measurement:
        headers.append("SEM")
    headers += [f"{other.title}, K = {first.data.category_count:,}" for other in beside]
    yield Table("", headers, rows, brief=True)
    if len(changes) > 1:
        rows = [
            [
                f"{e.later} minus {e.earlier}",
                Figure(e.estimate, "+.3f"),
                interval(e.ci),
                _pairing(e),
            ]
            for e in changes
        ]
        table = Table("", ["Rounds", "Difference", heading, "Items"], rows, words=[3])
        yield table._replace(rows=rows[: len(result.rounds) - 1], brief=True, excerpt=True)
        yield table
    leads = [each.coefficients[name] for each in result.rounds]
    if said := list(dict.fromkeys(line for each in leads for line in estimates.coverage([each]))):
        yield Text(
            f"{' '.join(said)} A difference's interval joins two by MOVER.",
            brief=True,
            style="aside",
        )
    yield from dict.fromkeys(text for each in leads for text in estimates.reasons([each]))


def _distinct(result: Comparison) -> dict[str, list[str]]:
    """Each coefficient, the primary one first, with those that repeat it in every round."""
    names = list(dict.fromkeys([result.primary.coefficient, *result.rounds[0].coefficients]))
    kept = set(names) if result.options.estimation.coefficient else {names[0], "randolph"}
    return estimates.distinct_coefficients(
        [{n: r.coefficients[n] for n in names} for r in result.rounds], kept
    )


def _others(result: Comparison, distinct: dict[str, list[str]]) -> Iterator[Block]:
    rounds = {each.name: each.coefficients for each in result.rounds}
    first, others = result.rounds[0].coefficients, list(distinct)[1:]
    steps: dict[tuple[str, str], list[Difference]] = {}
    for change in result.differences:
        if change.coefficient in others:
            steps.setdefault((change.earlier, change.later), []).append(change)
    for place, ((earlier, later), changes) in enumerate(steps.items()):
        rows: list[list[Cell]] = [
            [
                first[each.coefficient].full_title,
                *(estimates.value_cells(rounds[n][each.coefficient])[0] for n in (earlier, later)),
                Figure(each.estimate, "+.3f"),
                interval(each.ci),
            ]
            for each in changes
        ]
        heading = estimates.interval_heading(first[others[0]])
        headers = ["Coefficient", "Earlier", "Later", "Difference", heading]
        caption = f"{later} minus {earlier}, {_pairing(changes[0])}"
        yield Table(caption, headers, rows, brief=place < len(rounds) - 1)
    for name, duplicates in distinct.items():
        if duplicates:
            line = estimates.duplicates_line(
                first[name], (first[duplicate] for duplicate in duplicates)
            )
            yield Text(line, brief=True, style="aside")
    yield from dict.fromkeys(
        text for own in rounds.values() for text in estimates.reasons(own[n] for n in others)
    )


def _trend(result: Comparison, names: list[str]) -> Plot:
    first = result.rounds[0].coefficients
    rows: list[list[Cell]] = [
        [first[name].title, each.name, *estimates.value_cells(each.coefficients[name])]
        for name in names
        for each in result.rounds
    ]
    headers = ["Coefficient", "Round", "Estimate", estimates.interval_heading(first[names[0]])]
    plotted = names if len(names) <= _MOST_PLOTTED else dict.fromkeys([names[0], "randolph"])
    lines = {
        first[name].title: [
            Point(each.name, each.coefficients[name], each.coefficients[name].ci)
            for each in result.rounds
        ]
        for name in plotted
        if name in first
    }
    description = "The coefficients from round to round, with intervals"
    return Plot("rounds", description, Trend(lines), Table("Each round", headers, rows, words=[1]))
