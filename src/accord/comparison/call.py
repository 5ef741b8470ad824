"""The call behind `accord compare`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Unpack

from accord.common.documented import documented
from accord.common.inputs import buffered, files_of, load_study, parse_for, paths_of
from accord.common.splitting import split
from accord.comparison.result import ComparisonReport
from accord.comparison.rounds import Round
from accord.comparison.variables import compared
from accord.data.errors import OptionError
from accord.data.messages import option
from accord.data.scale import find
from accord.data.source import Source
from accord.data.study import Study
from accord.options.keywords import CompareKeywords
from accord.options.values import Options
from accord.records.seals import RECORD_MARK

_HEAD_BYTES = 4096  # a record's mark stands near its start


@documented("compare")
def compare(*rounds: object, **options: Unpack[CompareKeywords]) -> ComparisonReport:
    """Rounds side by side, with an interval for each difference (later minus earlier).

    Parameters
    ----------
    rounds
        Ratings or records, the earliest first; or a dict of them by name; or one study,
        with `by`. Where item ids match, the differences are paired.
    {options}

    Examples
    --------
    >>> import accord
    >>> rounds = accord.example("round1.csv"), accord.example("round2.csv")
    >>> people = ["annotator_1", "annotator_2", "annotator_3", "annotator_4"]
    >>> change = accord.compare(*rounds, raters=people, coefficient="fleiss").differences[0]
    >>> round(change.estimate, 2), change.paired
    (0.31, False)

    References
    ----------
    Zou, G. Y., & Donner, A. (2008). Construction of confidence limits about effect measures:
    A general approach. Statistics in Medicine, 27(10), 1693-1702.
    """
    named: list[tuple[object, object]] = [(None, data) for data in rounds]
    if len(rounds) == 1 and isinstance(rounds[0], Mapping) and options.get("by") is None:
        named = list(rounds[0].items())
    parsed, extra = parse_for("compare", options, *(data for _, data in named))
    if parsed.design.by is not None and len(named) != 1:
        raise OptionError(
            f"{option('by')} compares the groups of one study.", "give one file, or leave it out."
        )
    read = [(name, buffered(data)) for name, data in named]
    files = [files_of(data) for _, data in read]
    titles = [
        _title(name, sources, number)
        for number, ((name, _), sources) in enumerate(zip(read, files, strict=True), 1)
    ]
    stored = {
        place: sources[0]
        for place, sources in enumerate(files)
        if sources and is_record(sources[0])
    }
    recorded: dict[int, Round] = {}
    if stored:
        from accord.comparison.recorded_rounds import recorded_rounds

        recorded, parsed = recorded_rounds(stored, titles, parsed)
    studies = _load_rounds(
        [data for place, (_, data) in enumerate(read) if place not in stored], parsed, extra
    )
    all_rounds = [
        recorded.get(place) or Round(title, next(studies)) for place, title in enumerate(titles)
    ]
    if parsed.design.by is not None:
        groups = split(all_rounds[0].study, "group")
        all_rounds = [
            replace(all_rounds[0], name=name, study=group) for name, group in groups.items()
        ]
    inputs = [
        path
        for sources in files
        for path in paths_of(sources, options.get("weights"), options.get("codebook"))
    ]
    return replace(compared(all_rounds, parsed), inputs=inputs)


def _title(name: object, sources: list[Source], number: int) -> str:
    """Returns the round's name if it was given one, or else its file's, or else its number."""
    if name is not None:
        return str(name)
    return str(sources[0].name) if sources else f"round {number}"


def is_record(source: Source) -> bool:
    return RECORD_MARK in source.head(_HEAD_BYTES)


def _load_rounds(rounds: list[Any], options: Options, extra: dict[str, Any]) -> Iterator[Study]:
    """Returns each round's study. A rater who is to be dropped need not be in every round."""
    if not options.reading.drop_rater:
        return (load_study("compare", data, options, extra) for data in rounds)
    everyone = options.updated(drop_rater=(), unnamed_raters=False)
    panels = [load_study("compare", data, everyone, extra).raters for data in rounds]
    dropped_by_round = [
        [name for name in options.reading.drop_rater if find(name, panel) is not None]
        for panel in panels
    ]
    nowhere = [
        name
        for name in options.reading.drop_rater
        if not any(name in dropped for dropped in dropped_by_round)
    ]
    return (
        load_study("compare", data, options.updated(drop_rater=(*dropped, *nowhere)), extra)
        for data, dropped in zip(rounds, dropped_by_round, strict=True)
    )
