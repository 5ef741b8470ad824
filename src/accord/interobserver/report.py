"""Interobserver agreement, as a report."""

from collections.abc import Iterator, Mapping, Sequence

from accord.common.sections import (
    assumptions_section,
    reading_line,
    source_of,
    what_was_rated_section,
)
from accord.data.coefficients import IOA_MEASURES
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
from accord.interobserver.paragraph import ioa_paragraph
from accord.interobserver.result import IoaMeasures, IoaOfBehaviour, IoaOverSessions, IoaReport

_WHICH_TO_READ = (
    " For a rare behaviour read the scored interval figure; for a frequent one, the unscored."
)
_BRIEF_ROWS = 14
_MOST_OBSERVERS_JOINED = 4  # with "and"; more are listed with commas
_ALL = "All"

Behaviours = Mapping[str, IoaOfBehaviour]


def describe_ioa(result: IoaReport) -> Document:
    behaviours: Behaviours = result.variables or {"": result}
    are_few = len(result.observers) <= _MOST_OBSERVERS_JOINED
    facts = [("Observers", joined(result.observers) if are_few else some(result.observers))]
    if periods := result.periods:
        had = f"{periods.with_second_observer:,} of {counted(periods.observed, 'session')}"
        facts.append(("Sessions", f"{had} ({share(periods.share)}) had a second observer"))
    reading = reading_line(result.receipt, bool(result.variables))
    facts.append(("Read as", reading.replace("; rater", "; observer")))
    sections = [
        Section("Result", list(_for_the_paper(result, behaviours))),
        ioa_paragraph(result, behaviours),
        Section("Every measure", list(_every_measure(result, behaviours))),
        what_was_rated_section(facts, result.notes),
        Section("Each session", list(_each_session(result, behaviours))),
        assumptions_section(result.notes),
    ]
    title = f"Interobserver agreement: {source_of(result.receipt)}"
    return document(title, sections, result.notes)


def _measures(measures: IoaMeasures) -> list[str]:
    return [
        name
        for name in IOA_MEASURES
        if getattr(measures, name) is not None or name in measures.reasons
    ]


def _range(summary: IoaOverSessions, measure: str) -> Cell:
    ends = (summary.range or {}).get(measure)
    return interval(ends, ".1%") if ends else ""


def _breakdowns(
    whole: IoaOverSessions, columns: Sequence[str]
) -> Iterator[tuple[dict[str, str], IoaOverSessions]]:
    """Yields all sessions, those of each value of each column, and of each pair of values."""
    yield {}, whole
    summaries = whole.summaries or {}
    for column, by_value in summaries.items():
        yield from (({column: value}, summary) for value, summary in by_value.items())
    for place, column in enumerate(columns):
        for value, summary in summaries[column].items():
            for inner in columns[place + 1 :]:
                for inner_value, of_both in (summary.summaries or {})[inner].items():
                    yield {column: value, inner: inner_value}, of_both


def _for_the_paper(result: IoaReport, behaviours: Behaviours) -> Iterator[Block]:
    """Yields the one table: each behaviour's primary measure, overall and broken down."""
    if not result.periods:
        yield _measures_table(behaviours, has_sessions=False)._replace(is_for_paper=True)
        return
    columns = result.session_columns[:-1]
    measures = {behaviour.primary or "" for behaviour in behaviours.values()}
    headers = [
        *["Behaviour"] * bool(result.variables),
        *columns,
        *["Measure"] * (len(measures) > 1),
    ]
    rows_by_depth: list[tuple[int, list[Cell]]] = []
    for name, behaviour in behaviours.items():
        measure = behaviour.primary or ""
        for values, summary in _breakdowns(behaviour, columns):
            assert summary.periods is not None
            paired = summary.periods.with_second_observer
            names = [
                *[name] * bool(result.variables),
                *(values.get(column, _ALL) for column in columns),
                *[IOA_MEASURES[measure]] * (len(measures) > 1),
            ]
            figures = [
                count(summary.periods.observed),
                count(paired),
                share(summary.periods.share),
                share(getattr(summary, measure)) if paired else "",
                _range(summary, measure) if paired > 1 else "",
            ]
            rows_by_depth.append((len(values), [*(names or [_ALL]), *figures]))
    what = IOA_MEASURES[measures.pop()] if len(measures) == 1 else "Interobserver"
    table = Table(
        f"{what} agreement, over the sessions with two observers",
        [*(headers or [""]), "Sessions", "With two observers", "Share", "Mean", "Range"],
        [row for _, row in rows_by_depth],
        brief=len(rows_by_depth) <= _BRIEF_ROWS,
        words=range(len(headers)),
        is_for_paper=True,
    )
    if not table.brief:
        overall = [row for depth, row in rows_by_depth if not depth]
        by_one = [row for depth, row in rows_by_depth if depth <= 1]
        rows = by_one if len(by_one) <= _BRIEF_ROWS else overall
        yield table._replace(rows=rows, brief=True, excerpt=True, is_for_paper=False)
    yield table


def _measures_table(behaviours: Behaviours, *, has_sessions: bool) -> Table:
    are_several = len(behaviours) > 1
    rows: list[list[Cell]] = [
        [
            *[name] * are_several,
            IOA_MEASURES[measure],
            share(getattr(behaviour, measure)),
            _range(behaviour, measure),
        ]
        for name, behaviour in behaviours.items()
        for measure in _measures(behaviour)
    ]
    headers = [*["Behaviour"] * are_several, "Measure", "Mean" if has_sessions else "Agreement"]
    caption = "" if has_sessions else "Interobserver agreement, by each measure"
    is_brief = len(rows) <= _BRIEF_ROWS or not has_sessions
    return Table(caption, [*headers, "Range"], rows, brief=is_brief, words=[1] * are_several)


def _every_measure(result: IoaReport, behaviours: Behaviours) -> Iterator[Block]:
    is_brief = True
    if result.periods:
        table = _measures_table(behaviours, has_sessions=True)
        is_brief = table.brief and not result.session_columns[1:]
        yield table._replace(brief=is_brief)
    reasons = {
        IOA_MEASURES[name]: why
        for behaviour in behaviours.values()
        for measures in (behaviour, *(behaviour.groups or {}).values())
        for name, why in measures.reasons.items()
    }
    left_out = " The mean leaves out such a session." if result.periods else ""
    for name, why in reasons.items():
        text = f"{name} is undefined where {why[0].lower()}{why[1:]}{left_out}"
        yield Text(text, brief=is_brief, style="aside")
    caution = "None of these allows for chance."
    if any("scored" in _measures(behaviour) for behaviour in behaviours.values()):
        caution += _WHICH_TO_READ
    yield Text(caution, brief=is_brief, style="aside")


def _each_session(result: IoaReport, behaviours: Behaviours) -> Iterator[Table]:
    for name, behaviour in behaviours.items():
        names = _measures(behaviour)
        rows: list[list[Cell]] = [
            [session, count(its.intervals), *(share(getattr(its, measure)) for measure in names)]
            for session, its in (behaviour.groups or {}).items()
        ]
        if rows:
            titles = (IOA_MEASURES[measure] for measure in names)
            yield Table(name, [", ".join(result.session_columns), "n", *titles], rows)
