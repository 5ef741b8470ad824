"""Rounds of several variables, compared, as a report."""

from collections.abc import Iterator
from dataclasses import replace

from accord.model.coefficients import title_of, weights_in_words
from accord.model.errors import counted, quote
from accord.present import common, estimates
from accord.present import draft as words
from accord.present.blocks import (
    Block,
    Cell,
    Document,
    Facts,
    Figure,
    Section,
    Table,
    Text,
    count,
    document,
    interval,
    level_of,
    some,
)
from accord.present.draft import BLANKS, Draft
from accord.present.references import sources_of
from accord.present.scores_paragraph import how_fitted
from accord.results.analysis import NoResult
from accord.results.comparison import Comparison, Difference, RaterChange

_BRIEF_ROWS = 30
_BRIEF_RATERS = 12
_MOST_ROWS = 1000


def describe_compared_variables(result: Comparison) -> Document:
    compared = {
        n: each for n, each in (result.variables or {}).items() if isinstance(each, Comparison)
    }
    first = next(iter(compared.values()))
    facts = [
        (each.name, common.reading_line(each.receipt, of_variables=True)) for each in first.rounds
    ]
    sections = [
        Section("Result", list(_answer(result, compared))),
        Section("What was rated", [Facts([*facts, *common.changes(result.notes)], brief=True)]),
        Section("Each rater's change", list(rater_changes(result))),
        common.assumptions(result.notes),
        _paragraph(result, compared),
    ]
    title = f"Rater agreement compared: {some([each.name for each in first.rounds], 4)}"
    return document(title, sections, result.notes)


def _changes(compared: dict[str, Comparison]) -> list[Difference]:
    """In each variable's primary coefficient."""
    return [
        replace(each, variable=name)
        for name, own in compared.items()
        for each in own.differences
        if each.coefficient == own.primary.coefficient
    ]


def _answer(result: Comparison, compared: dict[str, Comparison]) -> Iterator[Block]:
    name, level = result.primary.coefficient, level_of(result.options.estimation.confidence_level)
    yield Text(f"{title_of(name)}, by variable. {result.primary.why}", brief=True)
    steps: dict[tuple[str, str], list[Difference]] = {}
    for change in _changes(compared):
        steps.setdefault((change.earlier, change.later), []).append(change)
    for (earlier, later), changes in steps.items():
        rows: list[list[Cell]] = []
        for each in sorted(changes, key=lambda each: common.lowest_first(each.estimate)):
            leads = {
                r.name: r.coefficients[each.coefficient]
                for r in compared[str(each.variable)].rounds
            }
            values = (
                estimates.value_cells(leads[round_name])[0] for round_name in (earlier, later)
            )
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
            caption + common.part_of(_BRIEF_ROWS, len(rows), "lowest"),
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
        quote(str(each.variable)): each.reason for each in _changes(compared) if each.reason
    }
    for reason in dict.fromkeys(undefined.values()):
        names = [variable for variable, own in undefined.items() if own == reason]
        yield Text(
            f"No difference or no interval for {some(names)}. {reason}", brief=True, style="aside"
        )


def rater_changes(result: Comparison) -> Iterator[Block]:
    for measure, caption in (
        ("kappa", "Kappa against the rest, the least gain first"),
        ("offset", "Offset from the average rater, the greatest fall first"),
    ):
        own = [each for each in result.by_rater or () if each.measure == measure]
        yield from _rater_changes(result, own, caption)


def _rater_changes(result: Comparison, changes: list[RaterChange], caption: str) -> Iterator[Block]:
    changes.sort(key=lambda each: common.lowest_first(each.estimate))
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
            caption + common.part_of(_MOST_ROWS, len(changes), "lowest"),
            headers,
            rows,
            brief=len(rows) <= _BRIEF_RATERS,
        )
        yield Text(
            "These intervals take the rounds as independent, so shared items widen them.",
            style="aside",
        )


def _paragraph(result: Comparison, compared: dict[str, Comparison]) -> Section:
    draft, name = Draft(), result.primary.coefficient
    leads = [r.coefficients[e.primary.coefficient] for e in compared.values() for r in e.rounds]
    sizes = [r.data.items for each in compared.values() for r in each.rounds]
    cited = draft.cite(
        *{source for lead in leads for source in sources_of(lead.name, lead.weights)}
    )
    has_weights = any(weights_in_words(each.weights) for each in leads)
    weighted = ", with the weights that the table names" if has_weights else ""
    for_scores = next((f", or for measurements {e.title}" for e in leads if e.name != name), "")
    items = f"{min(sizes):,}"
    if max(sizes) > min(sizes):
        items += f" to {max(sizes):,}"
    methods = [
        f"We compared {counted(len(compared), 'variable')}, on {items} items in each round.",
        BLANKS,
        "Between rounds, [what changed].",
        *dict.fromkeys(note.method for note in result.notes if note.method),
        f"The primary coefficient was {title_of(name)}{for_scores}{cited}{weighted} "
        f"{words.IN_ADVANCE}.",
        *how_fitted(draft, leads),
        *draft.intervals(leads),
        f"A difference's interval joins two of these by MOVER{draft.cite('Zou & Donner, 2008')}, "
        "and is not adjusted for the number of variables.",
    ]
    changes = [each.ci for each in _changes(compared) if each.ci]
    rose, fell = sum(low > 0 for low, _ in changes), sum(high < 0 for _, high in changes)
    results = [
        f"Of {counted(len(changes), 'difference')}, the interval lay above zero for {rose:,} and "
        f"below zero for {fell:,} [the table]."
    ]
    return draft.section(methods, results)
