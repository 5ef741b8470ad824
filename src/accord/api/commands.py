"""The calls behind `accord analyze`, `compare`, `judge`, `plan` and `ioa`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from accord.api.inputs import parse, parse_for
from accord.api.results import Report, Result
from accord.model.errors import OptionError
from accord.model.options import Options, split_list
from accord.model.scale import number_of
from accord.read.load import load, sources_of
from accord.read.source import Source

if TYPE_CHECKING:
    pass

FilePath = str | os.PathLike[str]


def paths_of(sources: Sequence[Source] | None, *others: Any) -> list[Path]:
    """The files that were read, which no report may replace."""
    given = [*(source.content for source in sources or ()), *others]
    return [Path(each) for each in given if isinstance(each, (str, os.PathLike))]


def analyze(
    data: Any, *, protocol: Any = None, record: FilePath | bool | None = None, **options: Any
) -> Result:
    """Every coefficient that the data allows, with intervals and diagnostics.

    `data` is a path (or several), an array or list of rows (items by raters), a data frame, or an
    engine's frame. `record` is a path for a verifiable record; True only fills `result.record`.
    The keywords are the command's options, which docs/reference.md lists.
    """
    parsed, extra = parse(options)
    sources = sources_of(data)
    if protocol is None and not record:
        result = Result(load(sources or data, parsed, extra), parsed)
    else:
        from accord.api.studies import recorded_analysis

        result = recorded_analysis(sources or data, parsed, extra, protocol, record)
    result.inputs = paths_of(sources, protocol, options.get("weights"), parsed.reference)
    return result


def compare(*rounds: Any, **options: Any) -> Report:
    """Rounds side by side, with an interval for each difference (later minus earlier).

    Give ratings or records in order, a dict of them by name, or one study and `by`.
    """
    from accord.analysis.compare import Comparison, Round

    parsed, extra = parse_for("compare", options)
    is_named = len(rounds) == 1 and isinstance(rounds[0], Mapping) and parsed.by is None
    named = list(rounds[0].items()) if is_named else [(None, each) for each in rounds]
    if parsed.by is not None and len(named) > 1:
        raise OptionError(
            "--by compares the groups of one study.", "give one file, or leave it out."
        )
    found: list[Round] = []
    inputs: list[Path] = []
    stored: list[Options] = []
    for number, (name, data) in enumerate(named, 1):
        sources = sources_of(data)
        inputs += paths_of(sources)
        title = str(name or (sources[0].name if sources else f"round {number}"))
        if sources and b'"accord record"' in sources[0].head(4096):
            from accord.api.studies import recorded_round

            each, its_options = recorded_round(sources[0], title, parsed)
            found.append(each)
            stored.append(its_options)
        else:
            found.append(Round(title, load(sources or data, parsed, extra)))
    if stored:
        from accord.api.studies import shared_options

        parsed = shared_options(stored, parsed)
    if parsed.by is not None:
        found = [
            replace(found[0], name=name, ratings=part) for name, part in found[0].ratings.groups()
        ]
    return Report(Comparison(found, parsed).to_dict(), inputs)


def judge(data: Any, *, model: str, epsilon: float = 0.2, **options: Any) -> Report:
    """Whether the rater `model` can stand in for a human, by the alternative annotator test."""
    from accord.analysis.judge import judge as run

    parsed, extra = parse_for("judge", options)
    if parsed.raters and model not in parsed.raters:
        parsed = replace(parsed, raters=(*parsed.raters, model))
    sources = sources_of(data)
    return Report(
        run(load(sources or data, parsed, extra), model, epsilon, parsed), paths_of(sources)
    )


def plan(
    *,
    width: float,
    pilot: Any = None,
    kappa: float | None = None,
    raters: int | str | Sequence[str] | None = None,
    shares: Sequence[float] | str | None = None,
    **options: Any,
) -> Report:
    """The items needed for an interval of this full width.

    Give a `pilot` (`raters` then picks its columns), or an expected Fleiss' `kappa`, the number
    of `raters` per item and the categories' `shares`.
    """
    from accord.analysis.plan import assumed_population
    from accord.analysis.plan import plan as run

    parsed, extra = parse_for("plan", options)
    if pilot is not None:
        if kappa is not None or shares is not None or str(raters).isdecimal():
            raise OptionError(
                "With --pilot, kappa, the shares and the number of raters come from it."
            )
        parsed = replace(parsed, raters=Options.of(raters=raters).raters)
        sources = sources_of(pilot)
        return Report(
            run(load(sources or pilot, parsed, extra), width, parsed, is_pilot=True),
            paths_of(sources),
        )
    if kappa is None or shares is None or not str(raters).isdecimal():
        raise OptionError(
            "plan needs --pilot, or else all of --kappa, --raters and --shares.",
            "such as --kappa 0.7 --raters 3 --shares 0.6,0.3,0.1.",
        )
    if parsed.cluster or parsed.item_weight:
        raise OptionError("Planning for clusters or item weights needs a --pilot that has them.")
    numbers = (
        [number_of(each) or 0.0 for each in split_list(shares)]
        if isinstance(shares, str)
        else shares
    )
    population = assumed_population(kappa, int(str(raters)), numbers)
    return Report(run(population, width, parsed, is_pilot=False))


def ioa(data: Any, **options: Any) -> Report:
    """Two observers' interobserver agreement, from their counts in each interval."""
    from accord.analysis.ioa import ioa as run

    parsed, extra = parse_for("ioa", options)
    parsed, sources = replace(parsed, tallies=True), sources_of(data)
    return Report(run(load(sources or data, parsed, extra), parsed), paths_of(sources))
