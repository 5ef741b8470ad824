"""Rounds or groups side by side, as a report."""

from collections.abc import Iterable, Iterator, Sequence

from accord.agreement.report.if_ordered import (
    IF_NAMES,
    IF_ORDERED,
    SAY_THE_SCALE,
    order_in_words,
    what_ordered_means,
)
from accord.common.estimate_words import (
    distinct_coefficients,
    duplicates_line,
    interval_heading,
    interval_heading_under,
    k_in_words,
    observed_share,
    value_cells,
    what_intervals_allow_for,
    why_missing,
)
from accord.common.result_parts import NoResult, Primary
from accord.common.sections import (
    assumptions_section,
    groups_heading,
    lowest_first,
    part_of,
    reading_line,
    study_line,
    what_was_rated_section,
)
from accord.comparison.paragraph import (
    comparison_paragraph,
    primary_changes,
    those_if_ordered,
    variables_paragraph,
)
from accord.comparison.parts import table_of_parts
from accord.comparison.result import ComparisonReport, Difference, RaterChange, RoundResult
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
from accord.options.values import Options
from accord.scores.report import sem_of

_MOST_PLOTTED = 3
_BRIEF_VARIABLES = 30
_MOST_VARIABLES = 1000
_BRIEF_RATERS = 12
_MOST_RATERS = 1000


def describe_comparison(result: ComparisonReport) -> Document:
    if result.variables is None:
        rounds = result.rounds
        sections = _sections_of_one_variable(result)
    else:
        compared = {
            name: variable
            for name, variable in result.variables.items()
            if isinstance(variable, ComparisonReport)
        }
        rounds = next(iter(compared.values())).rounds
        sections = _sections_of_variables(result, compared, rounds)
    names = [one_round.name for one_round in rounds]
    return document(f"Rater agreement compared: {some(names, 4)}", sections, result.notes)


def _sections_of_one_variable(result: ComparisonReport) -> list[Section]:
    data = result.rounds[0].data
    facts = [(one_round.name, _round_line(one_round)) for one_round in result.rounds]
    if not data.measured:
        facts.append(("Categories", f"{k_in_words(data)}, for all: {some(data.categories)}"))
    readings = [(one_round.name, reading_line(one_round.receipt)) for one_round in result.rounds]
    distinct = _distinct(result)
    others = Section("Other coefficients", list(_others(result, distinct)))
    return [
        Section("Result", list(_answers(result))),
        what_was_rated_section(facts, result.notes),
        _occasions({"": result}),
        others if result.options.estimation.coefficient else others.in_full_only(),
        _rater_changes_section(result),
        Section("Rounds", [_trend(result, list(distinct))]),
        assumptions_section(result.notes),
        Section("How the data was read", [Facts(readings)]),
        comparison_paragraph(result),
    ]


def _sections_of_variables(
    result: ComparisonReport, compared: dict[str, ComparisonReport], rounds: Sequence[RoundResult]
) -> list[Section]:
    readings = [
        (one_round.name, reading_line(one_round.receipt, of_variables=True)) for one_round in rounds
    ]
    return [
        Section("Result", list(_answers_by_variable(result, compared))),
        what_was_rated_section(readings, result.notes),
        _occasions(compared),
        _rater_changes_section(result),
        assumptions_section(result.notes),
        variables_paragraph(result, compared),
    ]


def _occasions(compared: dict[str, ComparisonReport]) -> Section:
    blocks = []
    if any(part.occasions for part in compared.values()):
        table = table_of_parts(compared)
        blocks = [table._replace(brief=True, excerpt=True, rows=table.rows[:_BRIEF_VARIABLES])]
    return Section("Each occasion, and within raters", blocks)


def _round_line(one_round: RoundResult) -> str:
    version = f"; rubric version {one_round.rubric_version}" if one_round.rubric_version else ""
    return study_line(one_round.data) + version


def _by_step(changes: Iterable[Difference]) -> dict[tuple[str, str], list[Difference]]:
    """Returns the changes under the names of their earlier and later rounds."""
    steps: dict[tuple[str, str], list[Difference]] = {}
    for change in changes:
        steps.setdefault((change.earlier, change.later), []).append(change)
    return steps


def _change_cells(change: Difference | RaterChange) -> list[Cell]:
    return [Figure(change.estimate, "+.3f"), interval(change.ci)]


def _pairing(change: Difference) -> str:
    return f"paired on {change.shared_items:,} items" if change.paired else "not paired"


def _answers(result: ComparisonReport) -> Iterator[Block]:
    if result.if_ordered is None:
        yield from _answer(result)
        return
    yield from _answer(result, f"{IF_NAMES}, ")
    yield from _answer(result.if_ordered, f"{IF_ORDERED}, ")
    yield what_ordered_means(result.if_ordered.rounds[0].data.categories)


def _answer(result: ComparisonReport, condition: str = "") -> Iterator[Block]:
    name = result.primary.coefficient
    first = result.rounds[0]
    lead = first.coefficients[name]
    heading = interval_heading(lead)
    changes = [change for change in result.differences if change.coefficient == name]
    if len(changes) == 1:
        only = changes[0]
        title = f"{condition}{lead.full_title}, {only.later} minus {only.earlier}"
        level = level_of(lead.confidence_level)
        yield Headline(title, Figure(only.estimate, "+.3f"), interval(only.ci), level)
        why = "" if condition else f"{result.primary.why} "
        yield Text(f"{why}The difference is {_pairing(only)}.", brief=True)
    else:
        yield Text(f"The coefficient is {lead.full_title}. {result.primary.why}", brief=True)
    has_randolph = name != "randolph" and "randolph" in first.coefficients
    beside = [first.coefficients["randolph"]] if has_randolph and not first.data.measured else []
    rows: list[list[Cell]] = []
    for one_round in result.rounds:
        row = [
            one_round.name,
            count(one_round.data.items),
            *value_cells(one_round.coefficients[name]),
        ]
        if not first.data.measured:
            row.append(observed_share(one_round.agreement))
        if first.measurement:
            row.append(sem_of(one_round.measurement))
        row += [value_cells(one_round.coefficients[other.name])[0] for other in beside]
        rows.append(row)
    headers = [groups_heading(result.options) or "Round", "Items", lead.title, heading]
    if not first.data.measured:
        headers.append("Observed agreement")
    if first.measurement:
        headers.append("SEM")
    headers += [f"{other.title}, K = {first.data.category_count:,}" for other in beside]
    yield Table("", headers, rows, brief=True)
    if len(changes) > 1:
        rows = [
            [f"{change.later} minus {change.earlier}", *_change_cells(change), _pairing(change)]
            for change in changes
        ]
        table = Table("", ["Rounds", "Difference", heading, "Items"], rows, words=[3])
        yield table._replace(rows=rows[: len(result.rounds) - 1], brief=True, excerpt=True)
        yield table
    leads = [one_round.coefficients[name] for one_round in result.rounds]
    allowances = dict.fromkeys(line for lead in leads for line in what_intervals_allow_for([lead]))
    if allowances:
        yield Text(
            f"{' '.join(allowances)} A difference's interval joins two by MOVER.",
            brief=True,
            style="aside",
        )
    yield from dict.fromkeys(text for lead in leads for text in why_missing([lead]))


def _distinct(result: ComparisonReport) -> dict[str, list[str]]:
    """Each coefficient, the primary one first, with those that repeat it in every round."""
    names = list(dict.fromkeys([result.primary.coefficient, *result.rounds[0].coefficients]))
    kept = set(names) if result.options.estimation.coefficient else {names[0], "randolph"}
    return distinct_coefficients(
        [{name: one_round.coefficients[name] for name in names} for one_round in result.rounds],
        kept,
    )


def _others(result: ComparisonReport, distinct: dict[str, list[str]]) -> Iterator[Block]:
    rounds = {one_round.name: one_round.coefficients for one_round in result.rounds}
    first = result.rounds[0].coefficients
    others = list(distinct)[1:]
    steps = _by_step(change for change in result.differences if change.coefficient in others)
    for place, ((earlier, later), changes) in enumerate(steps.items()):
        rows: list[list[Cell]] = [
            [
                first[change.coefficient].full_title,
                value_cells(rounds[earlier][change.coefficient])[0],
                value_cells(rounds[later][change.coefficient])[0],
                *_change_cells(change),
            ]
            for change in changes
        ]
        heading = interval_heading(first[others[0]])
        headers = ["Coefficient", earlier, later, "Difference", heading]
        caption = f"{later} minus {earlier}, {_pairing(changes[0])}"
        yield Table(caption, headers, rows, brief=place < len(rounds) - 1)
    for name, duplicates in distinct.items():
        if duplicates:
            line = duplicates_line(first[name], (first[duplicate] for duplicate in duplicates))
            yield Text(line, brief=True, style="aside")
    yield from dict.fromkeys(
        text
        for coefficients in rounds.values()
        for text in why_missing(coefficients[name] for name in others)
    )


def _trend(result: ComparisonReport, names: list[str]) -> Plot:
    first = result.rounds[0].coefficients
    rows: list[list[Cell]] = [
        [first[name].title, one_round.name, *value_cells(one_round.coefficients[name])]
        for name in names
        for one_round in result.rounds
    ]
    headers = ["Coefficient", "Round", "Estimate", interval_heading(first[names[0]])]
    plotted = names if len(names) <= _MOST_PLOTTED else dict.fromkeys([names[0], "randolph"])
    lines = {
        first[name].title: [
            Point(one_round.name, one_round.coefficients[name], one_round.coefficients[name].ci)
            for one_round in result.rounds
        ]
        for name in plotted
        if name in first
    }
    description = "The coefficients from round to round, with intervals"
    return Plot("rounds", description, Trend(lines), Table("Each round", headers, rows, words=[1]))


def _answers_by_variable(
    result: ComparisonReport, compared: dict[str, ComparisonReport]
) -> Iterator[Block]:
    yield from _answer_by_variable(result.primary, result.options, compared)
    if ordered := those_if_ordered(compared):
        yield from _answer_by_variable(
            next(iter(ordered.values())).primary, result.options, ordered
        )
        orders = (order_in_words(part.rounds[0].data.categories) for part in ordered.values())
        text = f"Ordered means {some(list(dict.fromkeys(orders)), 3)}."
        yield Text(text, brief=True, advice=SAY_THE_SCALE)
    for variable, part in (result.variables or {}).items():
        if isinstance(part, NoResult):
            yield Text(
                f"No comparison for {quote(variable)}. {part.reason}", brief=True, style="aside"
            )


def _answer_by_variable(
    primary: Primary, options: Options, compared: dict[str, ComparisonReport]
) -> Iterator[Block]:
    name = primary.coefficient
    yield Text(f"{title_of(name)}, by variable. {primary.why}", brief=True)

    def row(change: Difference) -> list[Cell]:
        leads = {
            one_round.name: one_round.coefficients[change.coefficient]
            for one_round in compared[str(change.variable)].rounds
        }
        before, after = leads[change.earlier], leads[change.later]
        remark = weights_in_words(before.weights) if change.coefficient == name else before.title
        title = f"{change.variable} ({remark})" if remark else str(change.variable)
        values = [value_cells(before)[0], value_cells(after)[0]]
        return [title, *values, *_change_cells(change), count(change.shared_items)]

    heading = interval_heading_under(options)
    for (earlier, later), changes in _by_step(primary_changes(compared)).items():
        headers = ["Variable", earlier, later, "Difference", heading, "Shared items"]
        rows = list(map(row, sorted(changes, key=lambda change: lowest_first(change.estimate))))
        caption = f"{later} minus {earlier}, the least gain first"
        yield Table(
            caption + part_of(_BRIEF_VARIABLES, len(rows), "lowest"),
            headers,
            rows[:_BRIEF_VARIABLES],
            brief=True,
            excerpt=True,
        )
        yield Table(caption, headers, rows[:_MOST_VARIABLES])
    undefined = {
        quote(str(change.variable)): change.reason
        for change in primary_changes(compared)
        if change.reason
    }
    for reason in dict.fromkeys(undefined.values()):
        names = [variable for variable, its_reason in undefined.items() if its_reason == reason]
        yield Text(
            f"No difference or no interval for {some(names)}. {reason}", brief=True, style="aside"
        )


def _rater_changes_section(result: ComparisonReport) -> Section:
    blocks: list[Block] = []
    for measure, caption in (
        ("kappa", "Kappa against the rest, the least gain first"),
        ("offset", "Offset from the average rater, the greatest fall first"),
    ):
        steps: dict[tuple[str, str], list[RaterChange]] = {}
        for change in result.by_rater or ():
            if change.measure == measure:
                steps.setdefault((change.earlier, change.later), []).append(change)
        for changes in steps.values():
            blocks += _rater_changes(result, changes, caption, is_only_step=len(steps) == 1)
    if blocks:
        caveat = "These intervals take the rounds as independent, so shared items widen them."
        blocks.append(Text(caveat, style="aside"))
    return Section("Each rater's change", blocks)


def _rater_changes(
    result: ComparisonReport, changes: list[RaterChange], caption: str, *, is_only_step: bool
) -> Iterator[Block]:
    changes.sort(key=lambda change: lowest_first(change.estimate))
    rows: list[list[Cell]] = [
        [
            ", ".join(filter(None, [change.rater, change.variable])),
            Figure(change.before),
            Figure(change.after),
            *_change_cells(change),
        ]
        for change in changes[:_MOST_RATERS]
    ]
    heading = interval_heading_under(result.options)
    yield Table(
        caption + part_of(_MOST_RATERS, len(changes), "lowest"),
        ["Rater", changes[0].earlier, changes[0].later, "Difference", heading],
        rows,
        brief=is_only_step and len(rows) <= _BRIEF_RATERS,
    )
