"""The paragraph on interobserver agreement for a paper. It says what was averaged."""

from collections.abc import Iterator, Mapping

from accord.data.errors import counted, quote
from accord.data.scale import PERIOD_HEADING
from accord.documents.blocks import FOR_YOUR_PAPER, Section, Text, interval, joined, share
from accord.interobserver.result import IoaOfBehaviour, IoaOverSessions, IoaReport

_DEFINITIONS = {
    "total_count": "Total count agreement (the smaller count divided by the larger)",
    "mean_count": "Mean count-per-interval agreement (the smaller count divided by the larger in "
    "each interval, averaged over the intervals)",
    "exact": "Exact count-per-interval agreement (the share of intervals with the same count)",
    "interval": "Interval-by-interval agreement (the share of intervals that both observers or "
    "neither scored)",
    "scored": "Scored-interval agreement (the share that both observers scored, of the intervals "
    "that either did)",
    "unscored": "Unscored-interval agreement (the share that both observers left unscored, of the "
    "intervals that either did)",
    "total_duration": "Total duration agreement (the shorter duration divided by the longer)",
    "mean_duration": "Mean duration-per-occurrence agreement (the shorter duration divided by the "
    "longer, averaged over the occurrences)",
    "trial": "Trial-by-trial agreement (the share of trials with the same code)",
    "window": "Time-window agreement (agreements divided by agreements and disagreements)",
}
_UNDEFINED_IF_EMPTY = ("total_count", "scored", "total_duration", "window")
_MOST_IN_TURN = 4


def ioa_paragraph(result: IoaReport, behaviours: Mapping[str, IoaOfBehaviour]) -> Section:
    task = result.options.task
    sentences = [*_second_observer(result), *(note.method for note in result.notes if note.method)]
    if task.bin:
        sentences.append(f"Events were counted in intervals of {task.bin:g} s.")
    if task.tolerance is not None:
        sentences.append(f"Two events matched if they began within {task.tolerance:g} s.")
    for measure in dict.fromkeys(behaviour.primary or "" for behaviour in behaviours.values()):
        alike = {name: one for name, one in behaviours.items() if one.primary == measure}
        sentences += _agreement(result, alike, measure)
        sentences += _sessions_that_differ(alike, measure)
    return Section(FOR_YOUR_PAPER, [Text(" ".join(sentences), brief=True, style="draft")])


def _second_observer(result: IoaReport) -> Iterator[str]:
    periods = result.periods
    if periods is None:
        yield "A second observer [independently] recorded [share] of the sessions."
        return
    paired = f"{periods.with_second_observer:,} of {periods.observed:,}"
    sentence = (
        f"A second observer [independently] recorded {share(periods.share)} of the sessions "
        f"({paired})"
    )
    least = [
        f"{share(min(part.periods.share for part in parts.values() if part.periods))} for each "
        f"{column.lower()}"
        for column, parts in (result.summaries or {}).items()
        if len(parts) > 1
    ]
    yield f"{sentence}, and at least {joined(least)}." if least else f"{sentence}."
    own = result.session_columns[-1]
    if not PERIOD_HEADING.fullmatch(own) and not result.options.report.anonymize:
        yield f"Each {'row' if own.startswith('(') else f'value of {quote(own)}'} was one session."


def _mean_and_range(summary: IoaOverSessions, measure: str, name: str) -> str:
    figure = str(share(getattr(summary, measure)))
    ends = (summary.range or {}).get(measure)
    if ends and summary.periods and summary.periods.with_second_observer > 1:
        figure += f" (range {interval(ends, '.1%')})"
    return f"{figure} for {name}" if name else figure


def _agreement(
    result: IoaReport, behaviours: Mapping[str, IoaOfBehaviour], measure: str
) -> Iterator[str]:
    figures = joined(_mean_and_range(one, measure, name) for name, one in behaviours.items())
    if not result.periods or result.periods.with_second_observer == 1:
        yield f"{_DEFINITIONS[measure]} was {figures}."
        return
    yield (
        f"{_DEFINITIONS[measure]} was calculated for each of those sessions. Its mean over the "
        f"sessions was {figures}."
    )
    for parts in (result.summaries or {}).values():
        defined = {name: part for name, part in parts.items() if getattr(part, measure) is not None}
        if 1 < len(defined) <= _MOST_IN_TURN:
            in_turn = (_mean_and_range(part, measure, name) for name, part in defined.items())
            yield f"It was {joined(in_turn)}."


def _sessions_that_differ(behaviours: Mapping[str, IoaOfBehaviour], measure: str) -> Iterator[str]:
    """Yields what became of the sessions in which there was nothing to agree on."""

    def sessions(counts: Mapping[str, int]) -> str:
        return joined(
            counted(number, "session") + (f" for {name}" if name else "")
            for name, number in counts.items()
        )

    empty = {
        name: one.periods.empty
        for name, one in behaviours.items()
        if one.periods and one.periods.empty
    }
    if empty and measure in _UNDEFINED_IF_EMPTY:
        yield (
            f"In {sessions(empty)}, neither observer recorded any response. The measure is "
            "undefined there, so the mean and the range leave those out."
        )
    elif empty:
        yield (
            f"In {sessions(empty)}, neither observer recorded any response, which counts as 100% "
            "agreement."
        )
    full = {
        name: number
        for name, one in behaviours.items()
        if (number := sum(measure in its.reasons for its in (one.groups or {}).values()))
    }
    if full and measure == "unscored":
        yield (
            f"In {sessions(full)}, both observers scored every interval. The measure is undefined "
            "there, so the mean and the range leave those out."
        )
