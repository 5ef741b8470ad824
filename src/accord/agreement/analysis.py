"""The coefficients of one set of ratings. Each is computed when it is first asked for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from accord.agreement import estimates, primary
from accord.agreement.fields import Brief, IfOrdered, Size
from accord.agreement.two_categories import positive_place
from accord.common.preparing import analysable, merged, refuse_groups_that_are_variables
from accord.common.result_parts import Agreement, Data, Observed, Primary
from accord.common.scale_kinds import in_spelled_order, is_scale_in_doubt, options_on_its_scale
from accord.data import limits
from accord.data.coefficients import (
    COMPARATORS_FOR_LABELS,
    COMPARATORS_FOR_MEASUREMENTS,
    ICC_FORMS,
    own_name,
)
from accord.data.errors import LimitError, NotInThisStudyError
from accord.data.estimate import Estimate
from accord.data.lazy import cached_property
from accord.data.ratings import Ratings
from accord.data.receipt import Note
from accord.data.scale import values_of
from accord.data.scores import Scores
from accord.data.weights import ORDERED_WEIGHTS
from accord.options.keywords import CoefficientName
from accord.options.values import Options
from accord.scores.kendall import concordance
from accord.scores.measurement import measurement
from accord.scores.models import ScoreModels
from accord.scores.result import Measurement
from accord.stats import categories, weights
from accord.stats.sample import Sample

if TYPE_CHECKING:
    from accord.data.terms import FrozenTerms

_MOST_STEPS = 101  # on a longer scale, agreement within one step is not reported
_NOT_PICKLED = ("merged", "ratings", "sample", "cheapest_sample", "models", "as_ordered")  # large


class Analysis:
    """One variable's coefficients. Its ratings are already anonymized, if that was asked for."""

    def __init__(
        self,
        source: Ratings,
        options: Options,
        protocol: "FrozenTerms | None" = None,
        departures: Sequence[Note] = (),
    ) -> None:
        """`departures` are the ways in which the study is not as its `protocol` has it."""
        self.source = source  # the ratings as they were read
        self.options = options_on_its_scale(source, options)
        self.protocol = protocol
        self.departures = departures
        self._computed: dict[str, Estimate] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _NOT_PICKLED}

    def of_part(self, source: Ratings, options: Options) -> "Analysis":
        """Returns the analysis of one group, occasion or label, with this one's coefficients."""
        return self.sharing_coefficients(Analysis(source, options))

    def sharing_coefficients(self, part: "Analysis") -> "Analysis":
        part.primary, part.asked = self.primary, self.asked
        part.may_be_ordered = self.may_be_ordered
        part.names = list(dict.fromkeys([*part.names, *self.names]))
        return part

    def check_ratings(self) -> None:
        """Raises any error in the ratings now, and not when a lazy part is first computed."""
        _ = self.cheapest_sample
        if self.are_scores:
            _ = self.models.table

    def check_options(self) -> None:
        """Raises any error in the options now, likewise."""
        _ = self.primary, self.names, self.positive
        if self.is_withheld:
            refuse_groups_that_are_variables(self.merged, str(self.options.design.by))

    @cached_property
    def positive(self) -> int | None:
        """The place of the positive one of two labels, if it is known."""
        return positive_place(self.ratings.scale, self.options.estimation.positive)

    @cached_property
    def merged(self) -> Ratings:
        return merged(self.source, self.options.scale.merge)

    @cached_property
    def ratings(self) -> Ratings:
        return analysable(self.merged, self.options)

    @property
    def is_withheld(self) -> bool:
        """Whether an overall figure would credit the raters for telling the groups apart."""
        return self.options.design.by is not None and self.source.receipt.ids_recur_in_groups > 0

    @cached_property
    def sample(self) -> Sample:
        scale = self.ratings.scale
        if self.has_no_labels:
            raise NotInThisStudyError(
                "The ratings are measurements, which have no categories and no exact matches.",
                "see `measurement`, `items`, `pairs` and `by_rater`.",
            )
        if len(scale) > limits.CATEGORIES:
            raise LimitError(f"Past {limits.CATEGORIES:,} different scores, there are only ICCs.")
        return Sample.of(self.ratings, weights.distances(self.options.scale.weights, scale))

    @cached_property
    def cheapest_sample(self) -> Sample:
        """The sample for unweighted figures. It spares measurements a huge matrix of weights."""
        if not (self.options.estimation.scores_only or self.has_no_labels):
            return self.sample
        return Sample.of(self.ratings, weights.distances(None, self.ratings.scale))

    @property
    def sample_of_labels(self) -> Sample:
        """The sample for figures that need labels. For measurements it raises an error."""
        return self.sample if self.has_no_labels else self.cheapest_sample

    @property
    def has_no_labels(self) -> bool:
        return isinstance(self.source.scale, Scores)

    @property
    def calls_for_icc(self) -> bool:
        """Whether the ratings are measurements, or declared to be evenly spaced."""
        return self.has_no_labels or self.options.scale.scale == "interval"

    @property
    def are_scores(self) -> bool:
        """Whether the result has figures in the scale's own units."""
        estimation = self.options.estimation
        has_icc = estimation.wants_icc or self.primary.coefficient in ICC_FORMS
        return has_icc or (self.source.scale.measured and estimation.coefficient != ("kendall",))

    @cached_property
    def may_be_ordered(self) -> bool:
        """Whether the scale is in doubt, so that the figures of `if_ordered` lead as well."""
        return self.protocol is None and is_scale_in_doubt(self.ratings, self.options)

    @cached_property
    def as_ordered(self) -> "Analysis":
        """The analysis that an ordinal scale would give."""
        options = self.options.updated(scale="ordinal", merge=(), fail_under=())
        return Analysis(in_spelled_order(self.merged), options)

    def if_ordered(self, *, whole: bool = True) -> IfOrdered | None:
        """Returns the figures of an ordered scale; unless `whole`, only the one that leads."""
        if not self.may_be_ordered:
            return None
        ordered = self.as_ordered
        categories = list(ordered.ratings.scale.categories)
        names = [ordered.primary.coefficient]
        if whole:
            names.append("krippendorff")
        is_crowd = len(self.ratings.raters or ()) > limits.UNASKED_RATERS_IN_A_MODEL
        if whole and values_of(categories) and not is_crowd:
            for_scores = primary.for_the_design([self.ratings], is_weighted=True, are_scores=True)
            names.append(for_scores.coefficient)
        return IfOrdered(
            order=categories,
            primary=replace(ordered.primary, why=primary.IF_ORDERED),
            coefficients={name: ordered.coefficient(name) for name in names},
        )

    @cached_property
    def models(self) -> ScoreModels:
        return ScoreModels(self.cheapest_sample, self.options.estimation)

    @cached_property
    def measurement(self) -> Measurement | None:
        """For scores: their variances and the standard error of measurement."""
        return measurement(self.models) if self.are_scores and not self.is_withheld else None

    def _canonical_name(self, name: str) -> str:
        """Returns accord's own name for a coefficient that may be given by a synonym."""
        has_two = len(self.ratings.raters or ()) == 2
        return own_name(name, self.options.scale.weights, has_two_raters=has_two)

    def estimate(self, name: CoefficientName | str) -> Estimate:
        """Any coefficient, under the options of this analysis."""
        name = self._canonical_name(name)
        if self.is_withheld:
            return estimates.withheld(name, self.options)
        if name in ICC_FORMS:
            return self.models.estimate(name)
        if name == "kendall":
            return concordance(self.cheapest_sample, self.options.estimation.confidence_level)
        sample = self.cheapest_sample if self.has_no_labels else self.sample
        return estimates.estimate(name, sample, self.options.estimation, self.options.scale.weights)

    def keep(self, estimate: Estimate) -> None:
        """Takes a coefficient that was computed together with other variables'."""
        self._computed[estimate.name] = estimate.changed(
            solve=lambda: self.estimate(estimate.name).fractions
        )

    def coefficient(self, name: str) -> Estimate:
        """Returns `estimate(name)`, which is computed only once."""
        if name not in self._computed:
            self._computed[name] = self.estimate(name)
        return self._computed[name]

    @cached_property
    def asked(self) -> list[str]:
        """The coefficients that were asked for, by accord's own names."""
        asked = self.options.estimation.coefficient
        names = (form for name in asked for form in (ICC_FORMS if name == "icc" else [name]))
        return list(dict.fromkeys(map(self._canonical_name, names)))

    def primary_among(self, studies: Sequence[Ratings]) -> Primary:
        """The coefficient that leads, if it is to fit each of these studies."""
        if self.protocol is not None:
            return Primary(self.protocol.plan.primary, primary.FROM_PROTOCOL)
        estimation = self.options.estimation
        fitting = primary.for_the_design(
            studies,
            is_weighted=self.options.scale.weights not in (None, "nominal"),
            are_scores=estimation.wants_icc or self.calls_for_icc,
        )
        if self.may_be_ordered:
            return replace(fitting, why=primary.IF_UNORDERED)
        named = estimation.primary
        if named is not None and named != "icc":
            named = self._canonical_name(named)
        return primary.chosen(fitting, named, self.asked)

    @cached_property
    def primary(self) -> Primary:
        """The coefficient that leads, and why."""
        return self.primary_among([self.ratings])

    @cached_property
    def planned(self) -> list[str]:
        """The names of the coefficients that the protocol plans, the primary first."""
        plan = self.protocol.plan if self.protocol else None
        return list(dict.fromkeys([plan.primary, *plan.comparators])) if plan else []

    @cached_property
    def thresholds(self) -> list[tuple[str, float]]:
        given = self.options.estimation.thresholds
        return [(self._canonical_name(name), threshold) for name, threshold in given.items()]

    @cached_property
    def names(self) -> list[str]:
        """The names of the coefficients that the result holds."""
        iccs = ICC_FORMS if self.calls_for_icc else ()
        names = self.asked or [*self.planned, *estimates.available(self.ratings), *iccs]
        checked = (name for name, _ in self.thresholds)
        return list(dict.fromkeys([*names, self.primary.coefficient, *checked]))

    @cached_property
    def coefficients(self) -> dict[str, Estimate]:
        """Those asked for, or else all that the design allows, by name."""
        return {name: self.coefficient(name) for name in self.names}

    @property
    def lead(self) -> Estimate:
        """The primary coefficient: the one to report."""
        return self.coefficient(self.primary.coefficient)

    @cached_property
    def data(self) -> Data:
        """The numbers of items, raters, ratings and categories."""
        return Data.of(self.ratings, self.source)

    @property
    def has_steps(self) -> bool:
        """Whether the labels are a few ordered grades, so that agreement can be adjacent."""
        options, scale = self.options, self.ratings.scale
        is_taken_as_ordered = (
            options.scale.weights in ORDERED_WEIGHTS or options.estimation.wants_icc
        )
        is_short = not self.has_no_labels and 2 < len(scale) <= _MOST_STEPS
        return is_taken_as_ordered and scale.ordered and is_short

    @cached_property
    def _step(self) -> float:
        return weights.step_of(self.ratings.scale, self.ratings.totals)

    @property
    def within_step(self) -> weights.Distances:
        """The distances under which grades agree if they are at most a step apart."""
        return weights.within_step(self.ratings.scale, self._step)

    @cached_property
    def agreement(self) -> Agreement:
        """Exact matches: of pairs of ratings, of unanimous items, and of strict majorities."""
        sample = self.sample_of_labels
        shares = categories.overall_agreement(sample)
        if self.has_steps:
            mass = categories.paired_mass(sample)
            within_step = categories.item_agreement(sample, self.within_step)
            shares["step"] = self._step
            shares["within_one"] = float(mass @ within_step / mass.sum())
        return Agreement(**shares)

    @cached_property
    def names_in_a_line(self) -> list[str]:
        """The coefficients of a table with a line for each group or variable, the primary first."""
        usual = COMPARATORS_FOR_MEASUREMENTS if self.calls_for_icc else COMPARATORS_FOR_LABELS
        beside = self.asked or self.planned or usual
        checked = (name for name, _ in self.thresholds)
        return list(dict.fromkeys([self.primary.coefficient, *beside, *checked]))

    def line(self, names: Sequence[str]) -> Brief:
        """Returns what its line in a table of groups or variables needs."""
        ratings = self.ratings
        agreement = None
        if not self.has_no_labels:
            within_one = self.agreement.within_one if self.has_steps else None
            agreement = Observed(categories.observed_agreement(self.cheapest_sample), within_one)
        return Brief(
            data=Size(
                items=ratings.item_count,
                ratings=ratings.rating_count,
                category_count=0 if self.has_no_labels else len(ratings.scale),
                raters=len(ratings.raters or ()) or None,
            ),
            agreement=agreement,
            measurement=self.measurement,
            if_ordered=self.if_ordered(whole=False),
            coefficients={name: self.coefficient(name) for name in names},
            is_withheld=self.is_withheld,
        )
