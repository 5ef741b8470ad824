"""The call behind `accord compare`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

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

if TYPE_CHECKING:
    pass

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
    named: list[tuple[object, object]] = [(None, each) for each in rounds]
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
        str(name if name is not None else own[0].name if own else f"round {number}")
        for number, ((name, _), own) in enumerate(zip(read, files, strict=True), 1)
    ]
    stored = {n: own[0] for n, own in enumerate(files) if own and is_record(own[0])}
    recorded: dict[int, Round] = {}
    if stored:
        from accord.comparison.recorded_rounds import recorded_rounds

        recorded, parsed = recorded_rounds(stored, titles, parsed)
    studies = _load_rounds(
        [data for n, (_, data) in enumerate(read) if n not in stored], parsed, extra
    )
    found = [recorded.get(n) or Round(title, next(studies)) for n, title in enumerate(titles)]
    if parsed.design.by is not None:
        groups = split(found[0].study, "group")
        found = [replace(found[0], name=name, study=group) for name, group in groups.items()]
    inputs = [
        path
        for own in files
        for path in paths_of(own, options.get("weights"), options.get("codebook"))
    ]
    return replace(compared(found, parsed), inputs=inputs)


def is_record(source: Source) -> bool:
    return RECORD_MARK in source.head(_HEAD_BYTES)


def _load_rounds(rounds: list[Any], options: Options, extra: dict[str, Any]) -> Iterator[Study]:
    """A rater who is to be dropped need not be in every round."""
    if not options.reading.drop_rater:
        return (load_study("compare", data, options, extra) for data in rounds)
    everyone = options.updated(drop_rater=(), unnamed_raters=False)
    panels = [load_study("compare", data, everyone, extra).raters for data in rounds]
    known = [
        [name for name in options.reading.drop_rater if find(name, panel) is not None]
        for panel in panels
    ]
    nowhere = [
        name for name in options.reading.drop_rater if not any(name in each for each in known)
    ]
    return (
        load_study("compare", data, options.updated(drop_rater=(*own, *nowhere)), extra)
        for data, own in zip(rounds, known, strict=True)
    )
