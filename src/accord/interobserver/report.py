"""Interobserver agreement, as a report."""

from collections.abc import Iterator, Mapping, Sequence

from accord.common.sections import (
    assumptions_section,
    reading_line,
    source_of,
    what_was_rated_section,
)
from accord.data.errors import counted
from accord.documents.blocks import (
    Block,
    Cell,
    Document,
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


def _measures(measures: IoaMeasures) -> list[str]:
    return [
        name for name in _TITLES if getattr(measures, name) is not None or name in measures.reasons
    ]


def describe_ioa(result: IoaReport) -> Document:
    behaviours: Mapping[str, IoaOfBehaviour] = result.variables or {"": result}
    reasons = {
        _TITLES[name]: why
        for behaviour in behaviours.values()
        for measures in (behaviour, *(behaviour.groups or {}).values())
        for name, why in measures.reasons.items()
    }
    left_out = " The mean leaves out such a period." if result.periods else ""
    caution = "None of these allows for chance."
    if any("scored" in _measures(behaviour) for behaviour in behaviours.values()):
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
    facts.append(("Read as", reading_line(result.receipt, bool(result.variables))))
    with_periods = (result.variables or {}).items() if result.periods else ()
    sections = [
        Section("Result", answer),
        what_was_rated_section(facts, result.notes),
        Section(
            "Each period",
            [
                table
                for name, behaviour in with_periods
                for table in _by_period(name, behaviour, False)
            ],
        ),
        Section("For your paper", [Text(_sentence(result, behaviours), brief=True, style="draft")]),
        assumptions_section(result.notes),
    ]
    title = f"Interobserver agreement: {source_of(result.receipt)}"
    return document(title, sections, result.notes)


def _second_observer(result: IoaReport) -> str:
    periods = result.periods
    if periods is None:
        return ""
    return (
        f"{periods.with_second_observer:,} of {counted(periods.observed, 'period')} "
        f"({share(periods.share)}) had a second observer"
    )


def _by_period(caption: str, behaviour: IoaOfBehaviour, is_brief: bool) -> Iterator[Table]:
    names = _measures(behaviour)

    def row(title: str, measures: IoaMeasures) -> list[Cell]:
        return [
            title,
            count(measures.intervals),
            *(share(getattr(measures, name)) for name in names),
        ]

    rows = [row(period, measures) for period, measures in (behaviour.groups or {}).items()]
    summary = [row("Mean" if rows else "All", behaviour)]
    if rows:
        ends = behaviour.range or {}
        for end, title in enumerate(("Lowest", "Highest")):
            summary.append(
                [title, "", *(share(ends[name][end] if name in ends else None) for name in names)]
            )
    headers = ["Period", "n", *(_TITLES[name] for name in names)]
    is_long = len(rows) > _BRIEF_PERIODS
    if is_brief and is_long:
        yield Table(f"Over {len(rows):,} periods", headers, summary, brief=True, excerpt=True)
    yield Table(caption, headers, rows + summary, brief=is_brief and not is_long)


def _across(behaviours: Mapping[str, IoaOfBehaviour]) -> Iterator[Block]:
    """A line for each behaviour and measure, and a column for each of a few periods."""
    periods: Sequence[str] = list(
        dict.fromkeys(
            period for behaviour in behaviours.values() for period in behaviour.groups or ()
        )
    )
    shown = periods if len(periods) <= _PERIODS_ACROSS else ()
    rows: list[list[Cell]] = []
    for name, behaviour in behaviours.items():
        groups = behaviour.groups or {}
        for measure in _measures(behaviour):
            row: list[Cell] = [name, _TITLES[measure], share(getattr(behaviour, measure))]
            if periods:
                row.append(interval((behaviour.range or {}).get(measure), ".1%"))
            row += [
                share(getattr(groups[period], measure)) if period in groups else ""
                for period in shown
            ]
            rows.append(row)
    headers = ["Behaviour", "Measure", *(["Mean", "Range"] if periods else ["Agreement"]), *shown]
    yield Table("By behaviour and period" if shown else "", headers, rows, brief=True, words=[1])


def _figure_in_words(name: str, behaviour: IoaOfBehaviour, measure: str) -> str:
    figure = str(share(getattr(behaviour, measure)))
    if len(behaviour.groups or ()) > 1:
        figure += f" (range {interval((behaviour.range or {}).get(measure), '.1%')})"
    return f"{figure} for {name}" if name else figure


def _sentence(result: IoaReport, behaviours: Mapping[str, IoaOfBehaviour]) -> str:
    periods, task = result.periods, result.options.task
    during = (
        f"{share(periods.share)} of the periods ({periods.with_second_observer:,} of "
        f"{periods.observed:,})"
        if periods
        else "[share] of the periods"
    )
    text = f"A second observer [independently] recorded {during}."
    if task.bin:
        text += f" Events were counted in intervals of {task.bin:g} s."
    if task.tolerance is not None:
        text += f" Two events matched if they began within {task.tolerance:g} s."
    for measure in dict.fromkeys(behaviour.primary or "" for behaviour in behaviours.values()):
        figures = [
            _figure_in_words(name, behaviour, measure)
            for name, behaviour in behaviours.items()
            if behaviour.primary == measure
        ]
        verb = "averaged" if periods and periods.with_second_observer > 1 else "was"
        text += f" {_DEFINITIONS[measure]} {verb} {joined(figures)}."
    return text
