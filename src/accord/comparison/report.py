"""Rounds or groups side by side, as a report."""

from collections.abc import Iterator

from accord.common.estimate_words import (
    distinct_coefficients,
    duplicates_line,
    interval_heading,
    k_in_words,
    observed_share,
    value_cells,
    what_intervals_allow_for,
    why_missing,
)
from accord.common.result_parts import NoResult
from accord.common.sections import (
    assumptions_section,
    changes_as_facts,
    lowest_first,
    part_of,
    reading_line,
    study_line,
)
from accord.comparison.paragraph import comparison_paragraph, primary_changes, variables_paragraph
from accord.comparison.result import ComparisonReport, Difference, RaterChange
from accord.data.coefficients import title_of, weights_in_words
from accord.data.errors import quote
from accord.documents.blocks import (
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
from accord.documents.charts import Point, Trend
from accord.scores.report import sem_of

_MOST_PLOTTED = 3
_BRIEF_ROWS = 30
_BRIEF_RATERS = 12
_MOST_ROWS = 1000


def describe_comparison(result: ComparisonReport) -> Document:
    if result.variables is not None:
        return describe_compared_variables(result)
    first, names = result.rounds[0], [each.name for each in result.rounds]
    facts = [
        (
            each.name,
            study_line(each.data)
            + (f"; rubric version {each.rubric_version}" if each.rubric_version else ""),
        )
        for each in result.rounds
    ]
    if not first.data.measured:
        categories = f"{k_in_words(first.data)}, for all: {some(first.data.categories)}"
        facts.append(("Categories", categories))
    facts += changes_as_facts(result.notes)
    readings = [(each.name, reading_line(each.receipt)) for each in result.rounds]
    distinct = _distinct(result)
    sections = [
        Section("Result", list(_answer(result))),
        Section("What was rated", [Facts(facts, brief=True)]),
        Section("Other coefficients", list(_others(result, distinct))),
        Section("Each rater's change", list(rater_changes(result))),
        Section("Rounds", [_trend(result, list(distinct))]),
        assumptions_section(result.notes),
        Section("How the data was read", [Facts(readings)]),
        comparison_paragraph(result),
    ]
    return document(f"Rater agreement compared: {some(names, 4)}", sections, result.notes)


def _pairing(change: Difference) -> str:
    return f"paired on {change.shared_items:,} items" if change.paired else "not paired"


def _answer(result: ComparisonReport) -> Iterator[Block]:
    name, first = result.primary.coefficient, result.rounds[0]
    lead = first.coefficients[name]
    heading = interval_heading(lead)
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
        row = [each.name, count(each.data.items), *value_cells(each.coefficients[name])]
        if not first.data.measured:
            row.append(observed_share(each.agreement))
        if first.measurement:
            row.append(sem_of(each.measurement))
        row += [value_cells(each.coefficients[other.name])[0] for other in beside]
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
    if said := list(
        dict.fromkeys(line for each in leads for line in what_intervals_allow_for([each]))
    ):
        yield Text(
            f"{' '.join(said)} A difference's interval joins two by MOVER.",
            brief=True,
            style="aside",
        )
    yield from dict.fromkeys(text for each in leads for text in why_missing([each]))


def _distinct(result: ComparisonReport) -> dict[str, list[str]]:
    """Each coefficient, the primary one first, with those that repeat it in every round."""
    names = list(dict.fromkeys([result.primary.coefficient, *result.rounds[0].coefficients]))
    kept = set(names) if result.options.estimation.coefficient else {names[0], "randolph"}
    return distinct_coefficients(
        [{n: r.coefficients[n] for n in names} for r in result.rounds], kept
    )


def _others(result: ComparisonReport, distinct: dict[str, list[str]]) -> Iterator[Block]:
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
                *(value_cells(rounds[n][each.coefficient])[0] for n in (earlier, later)),
                Figure(each.estimate, "+.3f"),
                interval(each.ci),
            ]
            for each in changes
        ]
        heading = interval_heading(first[others[0]])
        headers = ["Coefficient", "Earlier", "Later", "Difference", heading]
        caption = f"{later} minus {earlier}, {_pairing(changes[0])}"
        yield Table(caption, headers, rows, brief=place < len(rounds) - 1)
    for name, duplicates in distinct.items():
        if duplicates:
            line = duplicates_line(first[name], (first[duplicate] for duplicate in duplicates))
            yield Text(line, brief=True, style="aside")
    yield from dict.fromkeys(
        text for own in rounds.values() for text in why_missing(own[n] for n in others)
    )


def _trend(result: ComparisonReport, names: list[str]) -> Plot:
    first = result.rounds[0].coefficients
    rows: list[list[Cell]] = [
        [first[name].title, each.name, *value_cells(each.coefficients[name])]
        for name in names
        for each in result.rounds
    ]
    headers = ["Coefficient", "Round", "Estimate", interval_heading(first[names[0]])]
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


def describe_compared_variables(result: ComparisonReport) -> Document:
    compared = {
        n: each
        for n, each in (result.variables or {}).items()
        if isinstance(each, ComparisonReport)
    }
    first = next(iter(compared.values()))
    facts = [(each.name, reading_line(each.receipt, of_variables=True)) for each in first.rounds]
    sections = [
        Section("Result", list(_answer_by_variable(result, compared))),
        Section("What was rated", [Facts([*facts, *changes_as_facts(result.notes)], brief=True)]),
        Section("Each rater's change", list(rater_changes(result))),
        assumptions_section(result.notes),
        variables_paragraph(result, compared),
    ]
    title = f"Rater agreement compared: {some([each.name for each in first.rounds], 4)}"
    return document(title, sections, result.notes)


def _answer_by_variable(
    result: ComparisonReport, compared: dict[str, ComparisonReport]
) -> Iterator[Block]:
    name, level = result.primary.coefficient, level_of(result.options.estimation.confidence_level)
    yield Text(f"{title_of(name)}, by variable. {result.primary.why}", brief=True)
    steps: dict[tuple[str, str], list[Difference]] = {}
    for change in primary_changes(compared):
        steps.setdefault((change.earlier, change.later), []).append(change)
    for (earlier, later), changes in steps.items():
        rows: list[list[Cell]] = []
        for each in sorted(changes, key=lambda each: lowest_first(each.estimate)):
            leads = {
                r.name: r.coefficients[each.coefficient]
                for r in compared[str(each.variable)].rounds
            }
            values = (value_cells(leads[round_name])[0] for round_name in (earlier, later))
            weights = weights_in_words(leads[earlier].weights)
            weights = weights if each.coefficient == name else leads[earlier].title
            title = f"{each.variable} ({weights})" if weights else str(each.variable)
            change_cells = [
                Figure(each.estimate, "+.3f"),
                interval(each.ci),
                count(each.shared_items),
            ]
            rows.append([title, *values, *change_cells])
        headers = [
            "Variable",
            "Earlier",
            "Later",
            "Difference",
            f"{level} interval",
            "Shared items",
        ]
        caption = f"{later} minus {earlier}, the least gain first"
        yield Table(
            caption + part_of(_BRIEF_ROWS, len(rows), "lowest"),
            headers,
            rows[:_BRIEF_ROWS],
            brief=True,
            excerpt=True,
        )
        yield Table(caption, headers, rows[:_MOST_ROWS])
    for variable, part in (result.variables or {}).items():
        if isinstance(part, NoResult):
            yield Text(
                f"No comparison for {quote(variable)}. {part.reason}", brief=True, style="aside"
            )
    undefined = {
        quote(str(each.variable)): each.reason for each in primary_changes(compared) if each.reason
    }
    for reason in dict.fromkeys(undefined.values()):
        names = [variable for variable, own in undefined.items() if own == reason]
        yield Text(
            f"No difference or no interval for {some(names)}. {reason}", brief=True, style="aside"
        )


def rater_changes(result: ComparisonReport) -> Iterator[Block]:
    for measure, caption in (
        ("kappa", "Kappa against the rest, the least gain first"),
        ("offset", "Offset from the average rater, the greatest fall first"),
    ):
        own = [each for each in result.by_rater or () if each.measure == measure]
        yield from _rater_changes(result, own, caption)


def _rater_changes(
    result: ComparisonReport, changes: list[RaterChange], caption: str
) -> Iterator[Block]:
    changes.sort(key=lambda each: lowest_first(each.estimate))
    are_steps = len({each.later for each in changes}) > 1
    rows: list[list[Cell]] = [
        [
            ", ".join(
                filter(None, [each.rater, each.variable, f"to {each.later}" if are_steps else ""])
            ),
            Figure(each.before),
            Figure(each.after),
            Figure(each.estimate, "+.3f"),
            interval(each.ci),
        ]
        for each in changes[:_MOST_ROWS]
    ]
    if rows:
        level = level_of(result.options.estimation.confidence_level)
        headers = ["Rater", "Earlier", "Later", "Difference", f"{level} interval"]
        yield Table(
            caption + part_of(_MOST_ROWS, len(changes), "lowest"),
            headers,
            rows,
            brief=len(rows) <= _BRIEF_RATERS,
        )
        yield Text(
            "These intervals take the rounds as independent, so shared items widen them.",
            style="aside",
        )
