"""Rounds of several variables, compared one variable at a time."""

from collections.abc import Sequence
from dataclasses import replace

from accord.analysis.compare import Comparer, Round
from accord.analysis.notes import about
from accord.analysis.prepare import anonymized_study, options_that_apply
from accord.analysis.variables import shared_primary
from accord.model import progress
from accord.model.errors import AccordError, InputError, UnknownOrderError, listing
from accord.model.options import Options
from accord.model.receipt import Note
from accord.model.scale import fold
from accord.model.study import Study
from accord.results.analysis import NoResult
from accord.results.comparison import Comparison

_TASK = "Comparing the variables"


def compared(rounds: Sequence[Round], options: Options) -> Comparison:
    if not any(each.study.has_several_variables for each in rounds):
        return Comparer(rounds, options).result()
    if any(each.anonymous for each in rounds):
        raise InputError(
            "An anonymized record numbers its variables, so they cannot be matched with another's.",
            "compare the ratings files, or records that keep their names.",
        )
    names = {fold(n): n for each in reversed(rounds) for n in each.study.variables}
    ordered = dict.fromkeys(names[fold(n)] for each in rounds for n in each.study.variables)
    applying = options_that_apply(options, [p.ratings for each in rounds for p in each.study.parts])
    comparers, reasons = dict[str, Comparer](), dict[str, AccordError]()
    titles = [
        f"variable {n}" if options.report.anonymize else name for n, name in enumerate(ordered, 1)
    ]
    for name, title in progress.each(_TASK, list(zip(ordered, titles, strict=True))):
        try:
            own = [_of_variable(each, name) for each in rounds]
            comparer = Comparer(own, applying(own[0].ratings))
            for analysis in comparer.rounds.values():
                analysis.check_options()
            comparers[title] = comparer
        except (InputError, UnknownOrderError) as error:
            reasons[title] = error
    if not comparers:
        raise next(iter(reasons.values()))
    by_kind: dict[bool, list[Comparer]] = {}
    for each in comparers.values():
        by_kind.setdefault(next(iter(each.rounds.values())).has_no_labels, []).append(each)
    for alike in by_kind.values():
        shared = shared_primary([analysis for each in alike for analysis in each.rounds.values()])
        for each in alike:
            each.primary = shared
    primary = by_kind[min(by_kind)][0].primary
    found = {name: comparer.result() for name, comparer in progress.each(_TASK, comparers.items())}
    withheld = NoResult("It cannot be compared.")  # the reason would hold real names
    return Comparison(
        primary=primary,
        options=anonymized_study(rounds[0].study, options)[1]
        if options.report.anonymize
        else options,
        rounds=[],
        differences=[replace(d, variable=n) for n, each in found.items() for d in each.differences],
        by_rater=[replace(c, variable=n) for n, e in found.items() for c in e.by_rater or ()]
        or None,
        variables={
            name: found.get(name)
            or (withheld if options.report.anonymize else NoResult(reasons[name].cause))
            for name in titles
        },
        notes=_notes(found),
    )


def _of_variable(whole: Round, name: str) -> Round:
    parts = tuple(part for part in whole.study.parts if fold(part.variable) == fold(name))
    if not parts:
        raise whole.study.refused.get(name) or InputError(f"It is not in {whole.name}.")
    return replace(whole, study=Study(whole.study.plan, parts))


def _notes(found: dict[str, Comparison]) -> list[Note]:
    holders: dict[Note, list[str]] = {}
    for name, each in found.items():
        for note in (n for n in each.notes if n.code not in ("categories-inferred", "gaps")):
            holders.setdefault(note, []).append(name)
    return [
        n if len(names) == len(found) else about(listing(names, 5), n)
        for n, names in holders.items()
    ]
