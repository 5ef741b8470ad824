"""Rounds or groups side by side, with an interval for each difference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from statistics import NormalDist

import numpy as np

from accord.agreement import estimates, primary
from accord.agreement.analysis import Analysis
from accord.agreement.details import Details
from accord.agreement.raters import rater_columns
from accord.common.anonymizing import anonymized
from accord.common.columns import plain
from accord.common.notes import about, disclosures
from accord.common.one_scale import identities, on_one_scale
from accord.common.preparing import merged
from accord.common.result_parts import HowRead, Interval, Primary
from accord.common.scale_kinds import in_spelled_order
from accord.comparison.result import ComparisonReport, Difference, RaterChange, RoundResult
from accord.data import limits
from accord.data.coefficients import ICC_FORMS
from accord.data.errors import InputError, OptionError, counted, listing, quote
from accord.data.estimate import Estimate
from accord.data.fields import figure
from accord.data.lazy import cached_property
from accord.data.matrices import Array, tally
from accord.data.messages import option
from accord.data.ratings import Ratings
from accord.data.receipt import Note
from accord.data.scale import fold
from accord.data.study import Study
from accord.documents.blocks import joined
from accord.options.values import Options
from accord.scores import icc
from accord.scores.raters import ScoreRaters
from accord.stats.coefficients import fit
from accord.stats.interval import NO_VARIANCE, difference_limits, unit_scores

_MOST_ROUNDS = 30
_FORMS_FOR_NEW_RATERS = {"icc1": "ICC(1)", "icc2": "ICC(2)", "icc3": "ICC(3,k)"}


@dataclass(frozen=True)
class Round:
    name: str
    study: Study
    rubric_version: str | None = None
    notes: tuple[Note, ...] = ()  # what was done to it before it came here
    planned_primary: str | None = None
    anonymous: bool = False  # its clusters' names are neutral, so they match no other round's

    @property
    def ratings(self) -> Ratings:
        """The ratings of its only variable and occasion."""
        return self.study.only_ratings()


def _analysed(name: str, ratings: Ratings, options: Options) -> Analysis:
    if not ratings.paired_item_count:
        raise InputError(f"No item of {quote(name)} has two ratings.", "compare the others alone.")
    if options.report.anonymize:
        ratings, options = anonymized(ratings, options)
    analysis = Analysis(ratings, options)
    analysis.check_ratings()
    analysis.check_options()
    return analysis


def _item_scores(analysis: Analysis, name: str) -> tuple[Array, Array]:
    """Each item's position, and its share of the estimate's error."""
    if name not in ICC_FORMS:
        sample = analysis.sample
        return unit_scores(name, sample, fit(name, sample, analysis.options.estimation))
    model = analysis.models.of_form(name)
    items = analysis.ratings.items
    influence = model.influence(is_absolute=icc.is_absolute(name))[items.row]
    return items.position, influence * items.copies * items.unit_weight / model.mass.sum()


def _samples_raters(analysis: Analysis, form: str) -> bool:
    """Whether an ICC's interval allows for other raters than these named ones."""
    covers = analysis.coefficient(form).inference.covers or ""
    return analysis.ratings.raters is not None and covers.endswith("new raters")


def _for_these_raters(analysis: Analysis, estimate: Estimate) -> Interval | None:
    """Returns an ICC's interval with its raters taken as fixed.

    The sampling of raters cancels where both rounds have the same ones.
    """
    model = analysis.models.of_form(estimate.name)
    if model.variances is None:
        return None
    return icc.jackknife_interval(
        estimate.name, model, model.variances, estimate.confidence_level
    ).ci


def _share_of_items(analysis: Analysis, form: str, scores: Array) -> float:
    """Returns the share of an ICC's uncertainty that comes from its items, and not its raters."""
    # With gaps, the raters' offsets enter ICC(3,k) at most as much as they do ICC(2).
    has_offsets = form == "icc3k" and _samples_raters(analysis, form)
    single = analysis.coefficient("icc2" if has_offsets else form.removesuffix("k"))
    low, high = single.ci or (0, 0)
    z = NormalDist().inv_cdf((1 + single.confidence_level) / 2)
    standard_error = np.sqrt(scores @ scores)
    half_width = z * standard_error
    return float(min(2 * half_width / (high - low), 1)) if high > low else 0.0


def _standings(analysis: Analysis) -> dict[str, tuple[float | None, Interval | None]] | None:
    """Each rater's offset for scores, or else their kappa against the rest."""
    if analysis.primary.coefficient in ICC_FORMS:
        raters = ScoreRaters(analysis.models)
        if raters.why_no_offsets:
            return None
        columns = raters.rater_columns()
        values, intervals = columns["offset"], columns["offset_ci"]
    else:
        sample, estimation = analysis.sample, analysis.options.estimation
        if estimation.coefficient or sample.rater_count < limits.FEWEST_AGAINST_THE_REST:
            return None
        if estimates.rater_obstacle(sample, by_pair=False):
            return None
        columns = rater_columns(sample, estimation)
        values, intervals = columns["kappa"], columns["ci"]
    figures = zip(plain(values), plain(intervals), strict=True)
    return dict(zip(columns["rater"], figures, strict=True))


class Comparer:
    """One variable's rounds, analysed on one scale, and the differences between them."""

    def __init__(self, rounds: Sequence[Round], options: Options) -> None:
        if not 2 <= len(rounds) <= _MOST_ROUNDS:
            raise OptionError(
                f"A comparison takes 2 to {_MOST_ROUNDS} rounds, not {len(rounds):,}.",
                f"give several files, or one file and {option('by')}.",
            )
        if options.estimation.bootstrap:
            raise OptionError("compare has no interval for a difference of bootstraps.")
        if "kendall" in options.estimation.named:
            raise OptionError(
                "Kendall's W has no interval, so neither has a difference in it.",
                f"compare the rounds with {option('scale', 'ordinal')}.",
            )
        if len({one_round.name for one_round in rounds}) < len(rounds) or options.report.anonymize:
            rounds = [
                replace(one_round, name=f"round {number}")
                for number, one_round in enumerate(rounds, 1)
            ]
        self._rounds = rounds
        self.options = self._options_with_real_names = options
        self._with_real_names = on_one_scale(
            [one_round.ratings for one_round in rounds], options.numeric
        )
        self.rounds = {
            one_round.name: _analysed(one_round.name, ratings, options.updated(by=None))
            for one_round, ratings in zip(rounds, self._with_real_names, strict=True)
        }
        if options.report.anonymize:
            self.options = anonymized(self._with_real_names[0], options)[1]

    @property
    def primary(self) -> Primary:
        """The primary coefficient. The rounds share it by the time the result is asked for."""
        return next(iter(self.rounds.values())).primary

    @cached_property
    def coefficient_names(self) -> list[str]:
        first, *others = self.rounds.values()
        offered = [estimates.available(analysis.ratings) for analysis in (first, *others)]
        shared = [name for name in offered[0] if all(name in names for names in offered)]
        return list(dict.fromkeys([*(first.asked or shared), self.primary.coefficient]))

    @cached_property
    def _estimates(self) -> list[dict[str, Estimate]]:
        return [
            {name: analysis.coefficient(name) for name in self.coefficient_names}
            for analysis in self.rounds.values()
        ]

    @cached_property
    def _units(self) -> tuple[list[Array], list[Array], int]:
        """Each round's numbers for its items and for their sampling units, and how many there are.

        Numbers are shared between rounds only where the user's own ids are.
        """
        number_of: dict[object, int] = {}

        def numbered(keys: list[object], positions: Array, length: int) -> Array:
            numbers = np.full(length, -1)
            numbers[positions] = [number_of.setdefault(key, len(number_of)) for key in keys]
            return numbers

        item_numbers: list[Array] = []
        unit_numbers: list[Array] = []
        for place, (real, analysis) in enumerate(
            zip(self._with_real_names, self.rounds.values(), strict=True)
        ):
            items = real.items
            positions = analysis.ratings.items.position
            keys: list[object] = [(place, position) for position in positions.tolist()]
            if items.explicit and items.count is None:
                keys = list(items.ids(positions))
                folded: list[object] = [str(key).casefold() for key in keys]
                keys = folded if len(set(folded)) == len(set(keys)) else keys
            clusters = keys
            if items.cluster is not None:
                owner = place if self._rounds[place].anonymous else 0
                names = items.cluster.names
                clusters = [
                    ("cluster", owner, names[code]) for code in items.cluster.codes[positions]
                ]
                keys = list(zip(clusters, keys, strict=True))
            item_numbers.append(numbered(keys, positions, len(items.key)))
            unit_numbers.append(numbered(clusters, positions, len(items.key)))
        return item_numbers, unit_numbers, len(number_of)

    def _shared_items(self, earlier: int, later: int) -> int:
        item_numbers, _, _ = self._units
        first, second = item_numbers[earlier], item_numbers[later]
        return int(np.isin(first[first >= 0], second, kind="table").sum())

    def _correlation(self, name: str, earlier: int, later: int, is_of_items: bool) -> float:
        """The correlation of the two estimates, which comes from shared items or clusters."""
        _, units, unit_count = self._units
        scores_by_unit = []
        real_shares = []  # of each interval, the part that comes from the items
        for place in (earlier, later):
            analysis = list(self.rounds.values())[place]
            position, scores = _item_scores(analysis, name)
            by_unit = tally(units[place][position], scores, unit_count)
            scores_by_unit.append(by_unit)
            if name in ICC_FORMS:
                real_shares.append(_share_of_items(analysis, name, by_unit))
            else:
                real_shares.append(self._estimates[place][name].inference.real_share)
        first, second = scores_by_unit
        norm = float(np.sqrt((first @ first) * (second @ second)))
        if norm < NO_VARIANCE:
            return 0.0
        # The rest of each interval, such as plus-four's added items, is independent between rounds.
        shared = 1 if is_of_items else real_shares[0] * real_shares[1]
        return float(first @ second / norm * shared)

    @cached_property
    def _have_the_same_raters(self) -> bool:
        return (
            len({frozenset(map(fold, ratings.raters or ())) for ratings in self._with_real_names})
            == 1
        )

    @cached_property
    def _fixed_intervals(self) -> dict[str, list[Interval]]:
        """Each round's interval with the raters taken as fixed, where the difference needs it."""
        if not self._have_the_same_raters:
            return {}
        by_form = {}
        for name in self.coefficient_names:
            analyses = self.rounds.values()
            if name not in ICC_FORMS or not any(_samples_raters(one, name) for one in analyses):
                continue
            intervals = [
                _for_these_raters(analysis, coefficients[name]) if coefficients[name].ci else None
                for analysis, coefficients in zip(analyses, self._estimates, strict=True)
            ]
            if all(intervals):
                by_form[name] = list(filter(None, intervals))
        return by_form

    @cached_property
    def differences(self) -> list[Difference]:
        """Later minus earlier, for each coefficient and each two rounds; neighbours first."""
        names = list(self.rounds)
        steps = sorted(combinations(range(len(names)), 2), key=lambda step: step[1] - step[0])
        rows = []
        for earlier, later in steps:
            shared = self._shared_items(earlier, later)
            for name in self.coefficient_names:
                before = self._estimates[earlier][name]
                after = self._estimates[later][name]
                ci = correlation = None
                if before.ci and after.ci:
                    fixed = self._fixed_intervals.get(name)
                    before_ci, after_ci = (
                        (fixed[earlier], fixed[later]) if fixed else (before.ci, after.ci)
                    )
                    correlation = self._correlation(name, earlier, later, bool(fixed))
                    ci = difference_limits(
                        (before.estimate, *before_ci), (after.estimate, *after_ci), correlation
                    )
                rows.append(
                    Difference(
                        coefficient=name,
                        earlier=names[earlier],
                        later=names[later],
                        estimate=figure(after - before),
                        ci=ci,
                        paired=shared > 0,
                        shared_items=shared,
                        correlation=correlation,
                        reason=before.reason
                        or after.reason
                        or before.inference.reason
                        or after.inference.reason,
                    )
                )
        return rows

    def _rater_changes(self) -> Iterator[RaterChange]:
        """Yields each rater's change from one round to the next.

        Their intervals take the rounds as independent, which is cautious for shared items.
        """
        if any(one_round.anonymous for one_round in self._rounds):
            return  # their raters' numbers need not stand for the same people
        standings = []
        for analysis, real in zip(self.rounds.values(), self._with_real_names, strict=True):
            by_rater = _standings(analysis)
            if by_rater is None:
                return
            real_name = dict(zip(analysis.source.raters or (), real.raters or (), strict=True))
            standings.append(
                {fold(real_name[name]): (name, *row) for name, row in by_rater.items()}
            )
        steps = zip(pairwise(self.rounds), pairwise(standings), strict=True)
        for (earlier, later), (first, second) in steps:
            for key in (key for key in first if key in second):
                name, before, before_ci = first[key]
                _, after, after_ci = second[key]
                change = ci = None
                if before is not None and after is not None:
                    change = after - before
                    if before_ci and after_ci:
                        ci = difference_limits((before, *before_ci), (after, *after_ci), 0)
                yield RaterChange(
                    rater=name,
                    measure="offset" if self.primary.coefficient in ICC_FORMS else "kappa",
                    earlier=earlier,
                    later=later,
                    before=before,
                    after=after,
                    estimate=change,
                    ci=ci,
                )

    def _notes(self) -> Iterator[Note]:
        yield from disclosures(self.options, [one.source for one in self.rounds.values()])
        by_round = [Details(analysis).notes for analysis in self.rounds.values()]
        for one_round, analysis, notes in zip(
            self._rounds, self.rounds.values(), by_round, strict=True
        ):
            disclosed = set(disclosures(analysis.options, [analysis.source]))
            for note in (*one_round.notes, *(note for note in notes if note not in disclosed)):
                is_shared = all(note in others for others in by_round)
                yield note if is_shared else about(one_round.name, note)
        if shared_items := max(row.shared_items for row in self.differences):
            yield Note(
                "same-items",
                f"Rounds share up to {counted(shared_items, 'item id')}, so their differences are "
                "paired. Scoring the same items again, above all after discussing them, may "
                "measure memory; test a revised rubric on new items.",
            )
        elif any(row.correlation for row in self.differences):
            yield Note(
                "same-clusters", "The rounds share clusters, and the intervals allow for that."
            )
        elif any(ratings.items.examples for ratings in self._with_real_names):
            yield Note("unpaired", "An engine keeps its item ids, so the rounds cannot be paired.")
        elif not all(ratings.items.explicit for ratings in self._with_real_names):
            yield Note("unpaired", "Without item ids of your own, the rounds count as independent.")
        if len(self.rounds) > 2:
            message = "The intervals are not adjusted for making several comparisons."
            yield Note("several-comparisons", message, method=message)
        labelled = () if self._with_real_names[0].scale.measured else self._rounds
        seen = [
            set(identities(one_round.ratings.scale, self.options.numeric)) for one_round in labelled
        ]
        if any(categories != seen[0] for categories in seen):
            yield Note(
                "categories-differ",
                "The rounds do not all have the same categories. Each is analysed on all of them: "
                f"{listing(self._with_real_names[0].scale.categories, 12)}.",
            )
        if self._fixed_intervals:
            forms = sorted({_FORMS_FOR_NEW_RATERS[name[:4]] for name in self._fixed_intervals})
            message = f"The interval of a difference in {joined(forms)} is for these same raters."
            yield Note("same-raters", message, method=message)
        if not self._have_the_same_raters:
            yield Note(
                "raters-differ", "The raters differ between rounds, which may explain a change."
            )
        if len({one_round.rubric_version for one_round in self._rounds}) > 1:
            versions = (
                f"{one_round.name}: {quote(one_round.rubric_version or 'not recorded')}"
                for one_round in self._rounds
            )
            yield Note("rubrics-differ", f"The rubric versions differ ({'; '.join(versions)}).")

    def _if_ordered(self) -> ComparisonReport | None:
        """Returns the comparison that an ordinal scale would give, if the scale is in doubt."""
        first = next(iter(self.rounds.values()))
        if not first.may_be_ordered or self.primary.why != primary.IF_UNORDERED:
            return None
        options = self._options_with_real_names
        ordered = [
            in_spelled_order(merged(ratings, options.scale.merge))
            for ratings in self._with_real_names
        ]
        name = primary.for_the_design(ordered, is_weighted=True, are_scores=False).coefficient
        rounds = [
            replace(one_round, study=Study.of(ratings))
            for one_round, ratings in zip(self._rounds, ordered, strict=True)
        ]
        comparer = Comparer(rounds, options.updated(scale="ordinal", merge=(), coefficient=(name,)))
        return replace(comparer.result(), primary=Primary(name, primary.IF_ORDERED), notes=[])

    def result(self) -> ComparisonReport:
        rounds = [
            RoundResult(
                name=one_round.name,
                rubric_version=one_round.rubric_version,
                data=analysis.data,
                receipt=HowRead.of(analysis.ratings.receipt),
                agreement=None if analysis.has_no_labels else analysis.agreement,
                coefficients=coefficients,
                measurement=analysis.measurement,
            )
            for one_round, analysis, coefficients in zip(
                self._rounds, self.rounds.values(), self._estimates, strict=True
            )
        ]
        return ComparisonReport(
            primary=self.primary,
            options=self.options,
            rounds=rounds,
            differences=self.differences,
            if_ordered=self._if_ordered(),
            by_rater=list(self._rater_changes()) or None,
            notes=list(dict.fromkeys(self._notes())),
        )
