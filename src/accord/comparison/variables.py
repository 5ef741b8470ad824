"""Whole studies, compared one variable at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from accord.agreement.primary import FROM_PROTOCOL
from accord.agreement.variables import share_primary
from accord.common.anonymizing import anonymized_if_asked, numbered
from accord.common.notes import ONLY_WITHIN, first_occasion
from accord.common.preparing import options_that_apply
from accord.common.result_parts import NoResult, Primary
from accord.common.splitting import for_each, notes_of_parts, split
from accord.comparison.occasions import by_occasion, within_each_rater
from accord.comparison.result import ComparisonReport
from accord.comparison.rounds import Comparer, Round
from accord.data import progress
from accord.data.errors import AccordError, InputError, listing, quote
from accord.data.receipt import Note
from accord.data.scale import fold
from accord.data.study import Study
from accord.options.values import Options

_TASK = "Comparing the variables"
_NOT_OF_UNITS = ("unpaired", "raters-differ")
_TOO_MANY_TO_LIST = ("categories-inferred", "gaps")  # notes that differ for each variable


class _OfVariable:
    """One variable's comparisons: on each occasion, and within raters."""

    def __init__(self, rounds: Sequence[Round], options: Options) -> None:
        self._has_occasions = any(one_round.study.occasions[1:] for one_round in rounds)
        occasions, within = by_occasion(rounds), within_each_rater(rounds, options.numeric)
        used = {name for title in occasions for name in (title, *title.split(" / "))}
        every = dict.fromkeys(name for one_round in rounds for name in one_round.study.occasions)
        self._left_out = [name for name in every if name not in used]
        self._is_anonymous = options.report.anonymize
        self._within = Comparer(within, options) if within else None
        if not occasions and not within:  # which is refused, with the reason
            occasions = {"": [replace(r, study=Study.of(r.study.parts[0].ratings)) for r in rounds]}
        names = numbered("occasion", len(occasions)) if options.report.anonymize else occasions
        self._occasions = {
            name: Comparer(alike, options)
            for name, alike in zip(names, occasions.values(), strict=True)
        }

    @property
    def leading(self) -> list[Comparer]:
        """Those that have the study's primary coefficient."""
        return list(self._occasions.values()) or list(filter(None, [self._within]))

    def _about_those_left_out(self) -> Iterator[Note]:
        if self._left_out:
            which = "" if self._is_anonymous else f" ({listing(self._left_out)})"
            message = (
                f"Occasions on which raters did not meet in every round{which} enter only the "
                "agreement within raters."
            )
            yield Note("occasions-left-out", message, method=message)

    def result(self) -> ComparisonReport:
        occasions = {name: comparer.result() for name, comparer in self._occasions.items()}
        within = None
        if self._within:
            if occasions:
                share_primary(list(self._within.rounds.values()))
            within = self._within.result()
            notes = [note for note in within.notes if note.code not in _NOT_OF_UNITS]
            within = replace(within, by_rater=None, notes=notes)
        for name, first in occasions.items():
            if not self._has_occasions:
                return first
            notes = [first_occasion(name), *self._about_those_left_out(), *first.notes]
            return replace(first, occasions=occasions, within=within, notes=notes)
        assert within is not None
        return replace(within, notes=[ONLY_WITHIN, *within.notes])


def compared(rounds: Sequence[Round], options: Options) -> ComparisonReport:
    """Returns the comparison of the rounds' only variable, or one that holds that of each."""
    studies = [one_round.study for one_round in rounds]
    options_for = options_that_apply(options, studies)
    by_variable, refused = _by_variable(rounds, options)

    def comparers_of(alone: list[Round]) -> _OfVariable:
        return _OfVariable(alone, options_for(alone[0].study))

    outcomes = for_each(_TASK, by_variable, comparers_of, refused)
    comparers = [one for variable in outcomes.results.values() for one in variable.leading]
    primary = _share_primary(rounds, comparers, options)
    results = {
        name: variable.result() for name, variable in progress.each(_TASK, outcomes.results.items())
    }
    if not any(study.has_several_variables for study in studies):
        return results[""]
    withheld = NoResult("It cannot be compared.")  # the reason would hold real names
    titles = _titles(rounds, options).values()
    notes = {
        name: [note for note in result.notes if note.code not in _TOO_MANY_TO_LIST]
        for name, result in results.items()
    }
    return ComparisonReport(
        primary=primary,
        options=anonymized_if_asked(studies[0], options)[1],
        rounds=[],
        differences=[
            replace(difference, variable=name)
            for name, result in results.items()
            for difference in result.differences
        ],
        by_rater=[
            replace(change, variable=name)
            for name, result in results.items()
            for change in result.by_rater or ()
        ]
        or None,
        variables={
            name: results.get(name)
            or (withheld if options.report.anonymize else NoResult(outcomes.refused[name].cause))
            for name in titles
        },
        notes=notes_of_parts(notes),
    )


def _titles(rounds: Sequence[Round], options: Options) -> dict[str, str]:
    """Returns what each variable is called in the result, by its folded name."""
    titles: dict[str, str] = {}
    for name in (name for one_round in rounds for name in one_round.study.variables):
        neutral = f"variable {len(titles) + 1}"
        titles.setdefault(fold(name), neutral if options.report.anonymize else name)
    return titles


def _by_variable(
    rounds: Sequence[Round], options: Options
) -> tuple[dict[str, list[Round]], dict[str, AccordError]]:
    """Returns the rounds of each variable, and the reasons of those that some round lacks.

    Where each round has one variable, they are compared whatever their names.
    """
    if not any(one_round.study.has_several_variables for one_round in rounds):
        return {"": list(rounds)}, {}
    if any(one_round.anonymous for one_round in rounds):
        raise InputError(
            "An anonymized record numbers its variables, so they cannot be matched with another's.",
            "compare the ratings files, or records that keep their names.",
        )
    titles = _titles(rounds, options)
    refused: dict[str, AccordError] = {}
    by_title: dict[str, list[Round]] = {title: [] for title in titles.values()}
    for one_round in rounds:
        variables = {
            fold(name): alone for name, alone in split(one_round.study, "variable").items()
        }
        reasons = {fold(name): error for name, error in one_round.study.refused.items()}
        for key, title in titles.items():
            if key in variables:
                by_title[title].append(replace(one_round, study=variables[key]))
            else:
                refused.setdefault(
                    title,
                    reasons.get(key)
                    or InputError(f"There is no variable {quote(title)} in {one_round.name}."),
                )
    return {title: alone for title, alone in by_title.items() if title not in refused}, refused


def _share_primary(
    rounds: Sequence[Round], comparers: Sequence[Comparer], options: Options
) -> Primary:
    """Gives all rounds one primary coefficient, and returns it.

    One that every round's protocol names leads, unless the options name one.
    """
    analyses = [analysis for comparer in comparers for analysis in comparer.rounds.values()]
    primary = share_primary(analyses)
    planned, *others = {one_round.planned_primary for one_round in rounds}
    if planned and not (others or options.estimation.primary or options.estimation.coefficient):
        primary = Primary(planned, FROM_PROTOCOL)
        for analysis in analyses:
            analysis.primary = primary
    return primary
