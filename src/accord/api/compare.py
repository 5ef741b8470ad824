"""The call behind `accord compare`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

from accord.analysis.compare import Round
from accord.analysis.compare_variables import compared
from accord.api.documented import documented
from accord.api.inputs import buffered, files_of, load_study, parse_for, paths_of
from accord.api.shown import Report
from accord.model.errors import OptionError
from accord.model.keywords import CompareKeywords
from accord.model.messages import option
from accord.model.options import Options
from accord.model.scale import find
from accord.model.study import Part, Study
from accord.present.blocks import Document
from accord.present.comparison import describe_comparison
from accord.reading.sources.source import Source
from accord.results.comparison import Comparison
from accord.study.storage import RECORD_MARK

if TYPE_CHECKING:
    import polars as pl

_HEAD_BYTES = 4096  # a record's mark stands near its start


@dataclass(frozen=True, kw_only=True, repr=False)
class ComparisonReport(Report, Comparison):
    """Each round's coefficients in `rounds`, and each change in `differences`."""

    def document(self) -> Document:
        return describe_comparison(self)

    @property
    def coefficient_table(self) -> "pl.DataFrame":
        """A row for each round and coefficient."""
        import polars as pl

        from accord.api.frames import coefficient_frame

        of_each = {None: self} if self.variables is None else self.variables
        frames = (
            coefficient_frame(each.coefficients.values(), self.primary.coefficient).select(
                *([] if variable is None else [pl.lit(variable).alias("variable")]),
                pl.lit(each.name).alias("round"),
                pl.all(),
            )
            for variable, own in of_each.items()
            if isinstance(own, Comparison)
            for each in own.rounds
        )
        return pl.concat(frames)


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
        from accord.api.recorded_rounds import recorded_rounds

        recorded, parsed = recorded_rounds(stored, titles, parsed)
    studies = _load_rounds(
        [data for n, (_, data) in enumerate(read) if n not in stored], parsed, extra
    )
    found = [recorded.get(n) or Round(title, next(studies)) for n, title in enumerate(titles)]
    if parsed.design.by is not None:
        found = _groups_as_rounds(found[0])
    inputs = [
        path
        for own in files
        for path in paths_of(own, options.get("weights"), options.get("codebook"))
    ]
    return ComparisonReport.of(compared(found, parsed), inputs)


def is_record(source: Source) -> bool:
    return RECORD_MARK in source.head(_HEAD_BYTES)


def _groups_as_rounds(whole: Round) -> list[Round]:
    parts: dict[str, list[Part]] = {}
    for part in whole.study.parts:
        for name, ratings in part.ratings.groups():
            parts.setdefault(name, []).append(part._replace(ratings=ratings))
    return [
        replace(whole, name=name, study=Study(whole.study.plan, tuple(own), whole.study.refused))
        for name, own in parts.items()
    ]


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
