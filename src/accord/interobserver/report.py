"""Interobserver agreement, as a report."""

from collections.abc import Iterator, Mapping, Sequence

from accord.common.sections import assumptions_section, changes_as_facts, reading_line, source_of
from accord.data.errors import counted
from accord.documents.blocks import (
    Block,
    Cell,
    Document,
    Facts,
    Section,
    Table,
    Text,
    count,
    document,
    interval,
    joined,
    share,
    some,
)
from accord.interobserver.result import IoaMeasures, IoaOfBehaviour, IoaReport

_TITLES = {
    "total_count": "Total count",
    "mean_count": "Mean count",
    "exact": "Exact count",
    "interval": "Interval by interval",
    "scored": "Scored interval",
    "unscored": "Unscored interval",
    "total_duration": "Total duration",
    "mean_duration": "Mean duration",
    "trial": "Trial by trial",
    "window": "Within the window",
}
_DEFINITIONS = {
    "total_count": "Total count agreement (the smaller count over the larger)",
    "exact": "Exact count-per-interval agreement (the share of intervals with the same count)",
    "interval": "Interval-by-interval agreement (the share that both or neither scored)",
    "total_duration": "Total duration agreement (the shorter duration over the longer)",
    "mean_duration": "Mean duration-per-occurrence agreement (the shorter over the longer)",
    "trial": "Trial-by-trial agreement (the share of trials with the same code)",
    "window": "Time-window agreement (agreements over agreements and disagreements)",
}
_WHICH_TO_READ = (
    " For a rare behaviour read the scored interval figure; for a frequent one, the unscored."
)
_BRIEF_PERIODS = 12
_PERIODS_ACROSS = 6
_MOST_OBSERVERS_JOINED = 4  # with "and"; more are listed with commas


def _measures(of: IoaMeasures) -> list[str]:
    return [name for name in _TITLES if getattr(of, name) is not None or name in of.reasons]


def describe_ioa(result: IoaReport) -> Document:
    behaviours: Mapping[str, IoaOfBehaviour] = result.variables or {"": result}
    every = [own for each in behaviours.values() for own in (each, *(each.groups or {}).values())]
    reasons = {_TITLES[name]: why for own in every for name, why in own.reasons.items()}
    left_out = " The mean leaves out such a period." if result.periods else ""
    caution = "None of these allows for chance."
    if any("scored" in _measures(own) for own in behaviours.values()):
        caution += _WHICH_TO_READ
    answer = [
        *(_across(behaviours) if result.variables else _by_period("", result, True)),
        *(
            Text(
                f"{name} is undefined where {why[0].lower()}{why[1:]}{left_out}",
                brief=True,
                style="aside",
            )
            for name, why in reasons.items()
        ),
        Text(caution, brief=True, style="aside"),
    ]
    are_few = len(result.observers) <= _MOST_OBSERVERS_JOINED
    facts = [("Observers", joined(result.observers) if are_few else some(result.observers))]
    if result.periods:
        facts.append(("Periods", _second_observer(result)))
    facts += [
        ("Read as", reading_line(result.receipt, bool(result.variables))),
        *changes_as_facts(result.notes),
    ]
    each = (result.variables or {}).items() if result.periods else ()
    sections = [
        Section("Result", answer),
        Section("What was rated", [Facts(facts, brief=True)]),
        Section(
            "Each period", [table for name, own in each for table in _by_period(name, own, False)]
        ),
        Section("For your paper", [Text(_sentence(result, behaviours), brief=True, style="draft")]),
        assumptions_section(result.notes),
    ]
    title = f"Interobserver agreement: {source_of(result.receipt)}"
    return document(title, sections, result.notes)


def _second_observer(result: IoaReport) -> str:
    if (periods := result.periods) is None:
        return ""
    return (
        f"{periods.with_second_observer:,} of {counted(periods.observed, 'period')} "
        f"({share(periods.share)}) had a second observer"
    )


def _by_period(caption: str, of: IoaOfBehaviour, is_brief: bool) -> Iterator[Table]:
    names = _measures(of)

    def row(title: str, own: IoaMeasures) -> list[Cell]:
        return [title, count(own.intervals), *(share(getattr(own, name)) for name in names)]

    rows = [row(*each) for each in (of.groups or {}).items()]
    summary = [row("Mean" if rows else "All", of)]
    if rows:
        ends = of.range or {}
        for end, title in enumerate(("Lowest", "Highest")):
            summary.append(
                [title, "", *(share(ends[n][end] if n in ends else None) for n in names)]
            )
    headers = ["Period", "n", *(_TITLES[name] for name in names)]
    is_long = len(rows) > _BRIEF_PERIODS
    if is_brief and is_long:
        yield Table(f"Over {len(rows):,} periods", headers, summary, brief=True, excerpt=True)
    yield Table(caption, headers, rows + summary, brief=is_brief and not is_long)


def _across(behaviours: Mapping[str, IoaOfBehaviour]) -> Iterator[Block]:
    """A line for each behaviour and measure, and a column for each of a few periods."""
    periods: Sequence[str] = list(
        dict.fromkeys(n for own in behaviours.values() for n in own.groups or ())
    )
    shown = periods if len(periods) <= _PERIODS_ACROSS else ()
    rows: list[list[Cell]] = []
    for name, own in behaviours.items():
        groups = own.groups or {}
        for measure in _measures(own):
            row: list[Cell] = [name, _TITLES[measure], share(getattr(own, measure))]
            if periods:
                row.append(interval((own.range or {}).get(measure), ".1%"))
            row += [share(getattr(groups[n], measure)) if n in groups else "" for n in shown]
            rows.append(row)
    headers = ["Behaviour", "Measure", *(["Mean", "Range"] if periods else ["Agreement"]), *shown]
    yield Table("By behaviour and period" if shown else "", headers, rows, brief=True, words=[1])


def _figure_in_words(behaviour: str, found: IoaOfBehaviour, measure: str) -> str:
    said = str(share(getattr(found, measure)))
    if len(found.groups or ()) > 1:
        said += f" (range {interval((found.range or {}).get(measure), '.1%')})"
    return f"{said} for {behaviour}" if behaviour else said


def _sentence(result: IoaReport, behaviours: Mapping[str, IoaOfBehaviour]) -> str:
    periods, task = result.periods, result.options.task
    during = (
        f"{share(periods.share)} of the periods ({periods.with_second_observer:,} of "
        f"{periods.observed:,})"
        if periods
        else "[share] of the periods"
    )
    said = f"A second observer [independently] recorded {during}."
    if task.bin:
        said += f" Events were counted in intervals of {task.bin:g} s."
    if task.tolerance is not None:
        said += f" Two events matched if they began within {task.tolerance:g} s."
    for measure in dict.fromkeys(own.primary or "" for own in behaviours.values()):
        figures = [
            _figure_in_words(name, own, measure)
            for name, own in behaviours.items()
            if own.primary == measure
        ]
        verb = "averaged" if periods and periods.with_second_observer > 1 else "was"
        said += f" {_DEFINITIONS[measure]} {verb} {joined(figures)}."
    return said
