"""A study of several variables: an analysis of each, and the figures across them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from accord.analysis import notes, pooling, raters, side_by_side
from accord.analysis.analysis import Analysis
from accord.analysis.estimates import rater_obstacle
from accord.analysis.prepare import options_that_apply
from accord.analysis.primary import WITHIN_RATERS
from accord.model import limits, progress
from accord.model.errors import (
    AccordError,
    InputError,
    NotInThisStudyError,
    OptionError,
    listing,
    quote,
)
from accord.model.estimate import Estimate
from accord.model.fields import figure
from accord.model.lazy import cached_property
from accord.model.messages import Message
from accord.model.options import Options
from accord.model.ratings import Ratings
from accord.model.receipt import Note
from accord.model.study import Study
from accord.results.analysis import Brief, Check, NoResult, Summary
from accord.results.common import HowRead, Primary
from accord.results.variables import AcrossVariables, StudyData, VariablesSummary

if TYPE_CHECKING:
    from accord.model.terms import FrozenTerms

_MOST_MEASURED = 10
_WEAKEST = 3
_LISTED_IN_ALL = 25_000  # items, over all the variables' own results
_FEWEST_LISTED = 10
# These notes are given once, in general words, since the study's table has each variable's figures.
_SAID_ONCE = {
    "categories-inferred": "Where no categories were declared, K counts only the labels seen.",
    "single-ratings": "Items with one rating of a variable do not enter its agreement.",
    "gaps": "Some items have fewer ratings than others. Gaps were not filled in.",
}


def _as_a_sentence(hint: Message) -> Message | None:
    return Message(hint.template[0].upper() + hint.template[1:]) if hint else None


def shared_primary(analyses: Sequence[Analysis]) -> Primary:
    """One coefficient that fits them all, weighted or not."""
    weighted = (each for each in analyses if each.options.scale.weights not in (None, "nominal"))
    found = next(weighted, analyses[0]).primary_among([each.ratings for each in analyses])
    is_within = all(each.primary.why == WITHIN_RATERS for each in analyses)
    return replace(found, why=WITHIN_RATERS) if is_within else found


class VariablesAnalysis(Analysis):
    _analysis: ClassVar[type[Analysis]] = Analysis

    def __init__(
        self,
        study: Study,
        options: Options,
        protocol: "FrozenTerms | None" = None,
        departures: Sequence[Note] = (),
    ) -> None:
        self.study, self.options = study, options
        self.protocol, self._departures = protocol, departures
        self._reasons: dict[str, AccordError] = dict(study.refused)
        self._analysed: dict[str, Analysis] = {}
        self._pooled_so_far: dict[str, Estimate] = {}
        by_variable = study.by_variable()
        applying = options_that_apply(options, [part.ratings for part in study.parts])
        for name, occasions in by_variable.items():
            try:
                own = applying(next(iter(occasions.values())))
                found = self._analysis.of_occasions(occasions, own, protocol)
                # These are computed now, so that a variable that cannot be analysed fails here.
                _ = found.cheapest_sample
                if found.are_scores:
                    _ = found.models.table
                self._analysed[name] = found
            except (InputError, OptionError) as error:
                self._reasons[name] = error
        if not self._analysed:
            raise next(iter(self._reasons.values()))
        measured = [each for each in self._analysed.values() if each.has_no_labels]
        for_scores = shared_primary(measured) if measured else self.primary
        for each in self._analysed.values():
            each.primary = for_scores if each.has_no_labels else self.primary
            each.most_items = max(
                _FEWEST_LISTED, min(limits.LISTED, _LISTED_IN_ALL // len(by_variable))
            )

    def check_options(self) -> Self:
        for each in self._analysed.values():
            each.check_options()
        self._estimate_alike_variables_at_once()
        return self

    def _estimate_alike_variables_at_once(self) -> None:
        plain = [each for each in self._main.values() if not (each.is_withheld or each.are_scores)]
        stacks = side_by_side.stacks_of_variables([each.cheapest_sample for each in plain])
        for places, stack in stacks:
            for name in plain[places[0]].side_by_side:
                found = side_by_side.estimates(name, stack, self.options.estimation)
                for place, estimate in zip(places, found, strict=True):
                    if estimate is not None:
                        plain[place].keep(estimate)

    def __getstate__(self) -> dict[str, Any]:
        return dict(vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    @property
    def source(self) -> Ratings:
        raise NotInThisStudyError(
            "This study has several variables, each with its own figures: "
            f"{listing(self.variables)}.",
            "take one from `result.variables`, or use `result.pooled` or "
            "`result.coefficient_table`.",
        )

    @property
    def variables(self) -> dict[str, Any]:
        planned = (each.name for each in self.study.plan.variables)
        names = dict.fromkeys([*filter(None, planned), *self.study.variables])
        return {
            n: self._analysed.get(n) for n in names if n in self._analysed or n in self._reasons
        }

    @cached_property
    def _main(self) -> dict[str, Analysis]:
        """Those with the study's primary coefficient: of labels, unless all are measurements."""
        every = self._analysed
        return {name: each for name, each in every.items() if not each.has_no_labels} or every

    @cached_property
    def primary(self) -> Primary:
        return shared_primary(list(self._main.values()))

    @cached_property
    def names(self) -> list[str]:
        first, *others = (each.names for each in self._main.values())
        return [name for name in first if all(name in own for own in others)]

    def _pooled(self, name: str) -> Estimate:
        if name not in self._pooled_so_far:
            found = [(each.coefficient(name), each.sample) for each in self._main.values()]
            self._pooled_so_far[name] = pooling.pooled(found, self.options.estimation)
        return self._pooled_so_far[name]

    @cached_property
    def pooled(self) -> dict[str, Estimate]:
        return {name: self._pooled(name) for name in self.names if pooling.can_be_pooled(name)}

    @property
    def lead(self) -> Estimate:
        """The primary coefficient, pooled over the variables."""
        if not pooling.can_be_pooled(name := self.primary.coefficient):
            raise AccordError("This coefficient has no pooled form.", "see `result.variables`.")
        return self._pooled(name)

    @cached_property
    def checks(self) -> list[Check]:
        """A variable that has no result meets no threshold."""
        first = next(iter(self._analysed.values()))
        unmet = [
            Check(coefficient=n, threshold=t, lower=None, met=False) for n, t in first.thresholds
        ]
        return [
            replace(check, variable=name)
            for name, each in self.variables.items()
            for check in (unmet if each is None else each.checks)
        ]

    @cached_property
    def notes(self) -> list[Note]:
        """The variables' notes. One that applies to only some of them says which."""
        holders: dict[Note, list[str]] = {}
        for name, each in self._analysed.items():
            for note in each.notes:
                said = _SAID_ONCE.get(note.code)
                holders.setdefault(replace(note, message=said) if said else note, []).append(name)
        common = list(notes.disclosures(self.options))
        found = [
            note
            if len(names) == len(self._analysed) or note.code in _SAID_ONCE
            else notes.about(listing(names, 5), note)
            for note, names in holders.items()
            if note not in common
        ]
        if self.options.estimation.bootstrap:
            found.append(Note("no-effect", "The pooled interval is closed-form, not a bootstrap."))
        return [*self._departures, *common, *found]

    @cached_property
    def _across(self) -> AcrossVariables:
        leads = {name: each.lead for name, each in self._main.items() if not each.lead.reason}
        values = [float(each) for each in leads.values()]
        return AcrossVariables(
            variables=len(values),
            mean=fmean(values) if values else None,
            range=(min(values), max(values)) if values else None,
            weakest=sorted(leads, key=leads.__getitem__)[: min(_WEAKEST, len(leads) - 1)],
        )

    @cached_property
    def _by_rater(self) -> dict[str, dict[str, float | None]] | None:
        if (
            self.options.estimation.coefficient
            or len(self.study.raters) < limits.FEWEST_AGAINST_THE_REST
        ):
            return None
        kappas: dict[str, dict[str, float | None]] = {name: {} for name in self.study.raters}
        for name, each in self._main.items():
            if (
                not (each.is_withheld or each.has_no_labels)
                and rater_obstacle(each.sample, by_pair=False) is None
            ):
                for rater, kappa in raters.kappas_against_the_rest(each.sample).items():
                    kappas.setdefault(rater, {})[name] = figure(kappa)
        return {name: own for name, own in kappas.items() if own} or None

    def _data(self) -> StudyData:
        every = [each.ratings for each in self._analysed.values()]
        marks = [r.items.identity[r.items.position] for r in every if r.items.identity is not None]
        are_listed = len(marks) == len(every) and every[0].items.count is None
        clusters = {
            own.names[code]
            for ratings in every
            if (own := ratings.items.cluster) is not None
            for code in np.unique(own.codes[ratings.items.position]).tolist()
        }
        occasions = len(self.study.occasions) * bool(self.study.occasions[1:])
        on_any_occasion = (
            [p.ratings for p in self.study.parts if p.variable in self._analysed]
            if occasions
            else every
        )
        return StudyData(
            layout=every[0].receipt.layout,
            variables=len(self.variables),
            items=len(np.unique(np.concatenate(marks)))
            if are_listed
            else max(r.item_count for r in every),
            raters=len({name for ratings in on_any_occasion for name in ratings.raters or ()})
            or None,
            ratings=sum(r.rating_count for r in (on_any_occasion if occasions else every)),
            clusters=len(clusters) or None,
            occasions=occasions or None,
            only_within=all(each.data.occasions for each in self._analysed.values()) or None,
        )

    def _findings(self) -> Iterator[Note]:
        """Of the weakest variables, and of measurements, which have a table of their own."""
        measured = [name for name, each in self._analysed.items() if each.ratings.scale.measured]
        for name in dict.fromkeys([*self._across.weakest, *measured[:_MOST_MEASURED]]):
            own = (
                note
                for note in self._analysed[name].summary.findings
                if note.code != "chance-models-differ"
            )
            yield from (notes.about(quote(name), note) for note in list(own)[:1])

    def _each(self, whole: bool) -> Iterator[tuple[str, Summary | Brief | NoResult]]:
        for name, each in progress.each("Analysing the variables", self.variables.items()):
            if each is None:
                error = self._reasons[name]
                yield name, NoResult(str(error.cause), _as_a_sentence(error.hint))
            else:
                yield name, each.whole_summary(of_a_variable=True) if whole else each.brief()

    def _overview(self, whole: bool) -> VariablesSummary:
        shown = next(iter(self._main.values())).side_by_side
        return VariablesSummary(
            primary=self.primary,
            data=self._data(),
            receipt=HowRead.of(self.study.receipt()),
            options=self.options,
            variables=dict(self._each(whole)),
            pooled=self.pooled
            if whole
            else {n: self._pooled(n) for n in shown if pooling.can_be_pooled(n)},
            across=self._across,
            by_rater=self._by_rater,
            checks=self.checks or None,
            findings=list(self._findings()),
            notes=self.notes,
            protocol=self.protocol,
        )

    @cached_property
    def overview(self) -> VariablesSummary:
        """All that a report shows, with a line for each variable."""
        return self._overview(whole=False)

    def whole_overview(self) -> VariablesSummary:
        return self._overview(whole=True)

    def to_dict(self) -> dict[str, Any]:
        return self.whole_overview().to_dict()


def analysis_of(
    study: Study,
    options: Options,
    protocol: "FrozenTerms | None" = None,
    departures: Sequence[Note] = (),
    several: type[VariablesAnalysis] = VariablesAnalysis,
) -> Any:
    """Of the kind `several`, or for one variable of the kind that its variables would be."""
    if study.has_several_variables:
        return several(study, options, protocol, departures)
    (occasions,) = study.by_variable().values()
    return several._analysis.of_occasions(occasions, options, protocol, departures)
