"""Rounds or groups side by side, with an interval for each difference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from statistics import NormalDist

import numpy as np

from accord.agreement import estimates
from accord.agreement.analysis import Analysis
from accord.agreement.details import Details
from accord.agreement.raters import rater_columns
from accord.common.anonymizing import anonymized
from accord.common.columns import plain
from accord.common.notes import about, disclosures
from accord.common.one_scale import identities, on_one_scale
from accord.common.result_parts import HowRead, Interval, Primary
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
from accord.options.values import Options
from accord.scores import icc
from accord.scores.raters import ScoreRaters
from accord.stats.coefficients import fit
from accord.stats.interval import NO_VARIANCE, difference_limits, unit_scores

_MOST_ROUNDS = 30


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
        """Those of its first occasion."""
        return self.study.parts[0].ratings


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
    model, items = analysis.models.of_form(name), analysis.ratings.items
    pull = model.influence(is_absolute=icc.is_absolute(name))[items.row]
    return items.position, pull * items.copies * items.unit_weight / model.mass.sum()


def _for_these_raters(analysis: Analysis, found: Estimate) -> Interval | None:
    """ICC(2) allows for sampling raters, which cancels where both rounds have the same ones."""
    model = analysis.models.of_form(found.name)
    if not found.name.startswith("icc2") or model.variances is None:
        return None
    return icc.jackknife_interval(found.name, model, model.variances, found.confidence_level).ci


def _share_of_items(analysis: Analysis, form: str, scores: Array) -> float:
    """Of an ICC's uncertainty, the part that its items give, and not the sampling of raters."""
    single = analysis.coefficient(form.removesuffix("k"))
    low, high = single.ci or (0, 0)
    reach = NormalDist().inv_cdf((1 + single.confidence_level) / 2) * np.sqrt(scores @ scores)
    return float(min(2 * reach / (high - low), 1)) if high > low else 0.0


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
    def __init__(self, rounds: Sequence[Round], options: Options) -> None:
        if not 2 <= len(rounds) <= _MOST_ROUNDS:
            raise OptionError(
                f"A comparison takes 2 to {_MOST_ROUNDS} rounds, not {len(rounds):,}.",
                f"give several files, or one file and {option('by')}.",
            )
        if options.estimation.bootstrap:
            raise OptionError("compare has no interval for a difference of bootstraps.")
        if len({each.name for each in rounds}) < len(rounds) or options.report.anonymize:
            rounds = [replace(each, name=f"round {n}") for n, each in enumerate(rounds, 1)]
        self._rounds, self.options = rounds, options
        self._real = on_one_scale([each.ratings for each in rounds], options.numeric)
        self.rounds = {
            each.name: _analysed(each.name, ratings, options.updated(by=None))
            for each, ratings in zip(rounds, self._real, strict=True)
        }
        if options.report.anonymize:
            self.options = anonymized(self._real[0], options)[1]

    @property
    def primary(self) -> Primary:
        """The rounds share it by the time that the result is asked for."""
        return next(iter(self.rounds.values())).primary

    @cached_property
    def coefficient_names(self) -> list[str]:
        first, *others = self.rounds.values()
        offered = [estimates.available(each.ratings) for each in (first, *others)]
        shared = [name for name in offered[0] if all(name in names for names in offered)]
        return list(dict.fromkeys([*(first.asked or shared), self.primary.coefficient]))

    @cached_property
    def _estimates(self) -> list[dict[str, Estimate]]:
        return [
            {name: each.coefficient(name) for name in self.coefficient_names}
            for each in self.rounds.values()
        ]

    @cached_property
    def _units(self) -> tuple[list[Array], list[Array], int]:
        """For each round, by position: a number for the item, and one for its sampling unit.

        Numbers are shared between rounds only where the user's own ids are.
        """
        known: dict[object, int] = {}
        item_numbers: list[Array] = []
        unit_numbers: list[Array] = []
        for place, (real, analysis) in enumerate(
            zip(self._real, self.rounds.values(), strict=True)
        ):
            items, positions = real.items, analysis.ratings.items.position
            keys: list[object] = [(place, position) for position in positions.tolist()]
            if items.explicit and items.count is None:
                keys = list(items.ids(positions))
                folded: list[object] = [str(key).casefold() for key in keys]
                keys = folded if len(set(folded)) == len(set(keys)) else keys
            clusters = keys
            if items.cluster is not None:
                owner = place if self._rounds[place].anonymous else 0
                names = items.cluster.names
                clusters = [("cluster", owner, names[c]) for c in items.cluster.codes[positions]]
                keys = list(zip(clusters, keys, strict=True))
            for found, each in ((item_numbers, keys), (unit_numbers, clusters)):
                numbers = np.full(len(items.key), -1)
                numbers[positions] = [known.setdefault(key, len(known)) for key in each]
                found.append(numbers)
        return item_numbers, unit_numbers, len(known)

    def _shared_items(self, earlier: int, later: int) -> int:
        first, second = (self._units[0][n] for n in (earlier, later))
        return int(np.isin(first[first >= 0], second, kind="table").sum())

    def _correlation(self, name: str, earlier: int, later: int, is_of_items: bool) -> float:
        """The correlation of the two estimates, which comes from shared items or clusters."""
        _, units, count = self._units
        sums, real = [], []
        for place in (earlier, later):
            analysis, found = list(self.rounds.values())[place], self._estimates[place][name]
            position, scores = _item_scores(analysis, name)
            sums.append(tally(units[place][position], scores, count))
            is_icc = name in ICC_FORMS
            real.append(
                _share_of_items(analysis, name, sums[-1]) if is_icc else found.inference.real_share
            )
        norm = float(np.sqrt((sums[0] @ sums[0]) * (sums[1] @ sums[1])))
        if norm < NO_VARIANCE:
            return 0.0
        # The rest of each interval, such as plus-four's added items, is independent between rounds.
        return float(sums[0] @ sums[1] / norm * (1 if is_of_items else real[0] * real[1]))

    @cached_property
    def _have_the_same_raters(self) -> bool:
        return len({frozenset(map(fold, ratings.raters or ())) for ratings in self._real}) == 1

    @cached_property
    def _fixed_intervals(self) -> dict[str, list[Interval]]:
        """Each round's interval with the raters taken as fixed, where the difference needs it."""
        if not self._have_the_same_raters:
            return {}
        rounds = list(zip(self.rounds.values(), self._estimates, strict=True))
        found = {
            name: [
                ci
                for each, own in rounds
                if own[name].ci and (ci := _for_these_raters(each, own[name]))
            ]
            for name in self.coefficient_names
            if name in ICC_FORMS
        }
        return {name: own for name, own in found.items() if len(own) == len(rounds)}

    @cached_property
    def differences(self) -> list[Difference]:
        """Later minus earlier, for each coefficient and each two rounds; neighbours first."""
        names, rows = list(self.rounds), []
        for earlier, later in sorted(combinations(range(len(names)), 2), key=lambda p: p[1] - p[0]):
            shared = self._shared_items(earlier, later)
            for name in self.coefficient_names:
                a, b = self._estimates[earlier][name], self._estimates[later][name]
                ci = correlation = None
                if a.ci and b.ci:
                    fixed = self._fixed_intervals.get(name)
                    first, second = (fixed[earlier], fixed[later]) if fixed else (a.ci, b.ci)
                    correlation = self._correlation(name, earlier, later, bool(fixed))
                    ci = difference_limits((a.estimate, *first), (b.estimate, *second), correlation)
                rows.append(
                    Difference(
                        coefficient=name,
                        earlier=names[earlier],
                        later=names[later],
                        estimate=figure(b - a),
                        ci=ci,
                        paired=shared > 0,
                        shared_items=shared,
                        correlation=correlation,
                        reason=a.reason or b.reason or a.inference.reason or b.inference.reason,
                    )
                )
        return rows

    def _rater_changes(self) -> Iterator[RaterChange]:
        """Their intervals take the rounds as independent, which is cautious for shared items."""
        standings = []
        if any(each.anonymous for each in self._rounds):
            return  # their raters' numbers need not stand for the same people
        for analysis, real in zip(self.rounds.values(), self._real, strict=True):
            if (own := _standings(analysis)) is None:
                return
            real_name = dict(zip(analysis.source.raters or (), real.raters or (), strict=True))
            standings.append({fold(real_name[name]): (name, *row) for name, row in own.items()})
        steps = zip(pairwise(self.rounds), pairwise(standings), strict=True)
        for (earlier, later), (first, second) in steps:
            for key in (key for key in first if key in second):
                (name, before, first_ci), (_, after, second_ci) = first[key], second[key]
                change = ci = None
                if before is not None and after is not None:
                    change = after - before
                    if first_ci and second_ci:
                        ci = difference_limits((before, *first_ci), (after, *second_ci), 0)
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
        yield from disclosures(self.options)
        by_round = [Details(analysis).notes for analysis in self.rounds.values()]
        for one_round, analysis, notes in zip(
            self._rounds, self.rounds.values(), by_round, strict=True
        ):
            disclosed = set(disclosures(analysis.options))
            for note in (*one_round.notes, *(note for note in notes if note not in disclosed)):
                is_shared = all(note in others for others in by_round)
                yield note if is_shared else about(one_round.name, note)
        if shared_items := max(row.shared_items for row in self.differences):
            yield Note(
                "same-items",
                f"Rounds share up to {counted(shared_items, 'item id')}, so their differences are "
                "paired. Scoring the same items again, above all after discussing them, "
                "may measure "
                "memory; test a revised rubric on new items.",
            )
        elif any(row.correlation for row in self.differences):
            yield Note(
                "same-clusters", "The rounds share clusters, and the intervals allow for that."
            )
        elif any(ratings.items.examples for ratings in self._real):
            yield Note("unpaired", "An engine keeps its item ids, so the rounds cannot be paired.")
        elif not all(ratings.items.explicit for ratings in self._real):
            yield Note("unpaired", "Without item ids of your own, the rounds count as independent.")
        if any(len(each.study.occasions) > 1 for each in self._rounds):
            said = "Only each round's first occasion was compared."
            yield Note("first-occasion", said, method=said)
        if len(self.rounds) > 2:
            said = "The intervals are not adjusted for making several comparisons."
            yield Note("several-comparisons", said, method=said)
        labelled = () if self._real[0].scale.measured else self._rounds
        seen = [set(identities(each.ratings.scale, self.options.numeric)) for each in labelled]
        if any(each != seen[0] for each in seen):
            yield Note(
                "categories-differ",
                "The rounds do not all have the same categories. Each is analysed on all of them: "
                f"{listing(self._real[0].scale.categories, 12)}.",
            )
        if self._fixed_intervals:
            said = "The interval of a difference in ICC(2) is for these same raters."
            yield Note("same-raters", said, method=said)
        if not self._have_the_same_raters:
            yield Note(
                "raters-differ", "The raters differ between rounds, which may explain a change."
            )
        if len({each.rubric_version for each in self._rounds}) > 1:
            versions = (
                f"{r.name}: {quote(r.rubric_version or 'not recorded')}" for r in self._rounds
            )
            yield Note("rubrics-differ", f"The rubric versions differ ({'; '.join(versions)}).")

    def result(self) -> ComparisonReport:
        rounds = [
            RoundResult(
                name=each.name,
                rubric_version=each.rubric_version,
                data=analysis.data,
                receipt=HowRead.of(analysis.ratings.receipt),
                agreement=None if analysis.has_no_labels else analysis.agreement,
                coefficients=found,
                measurement=analysis.measurement,
            )
            for each, analysis, found in zip(
                self._rounds, self.rounds.values(), self._estimates, strict=True
            )
        ]
        return ComparisonReport(
            primary=self.primary,
            options=self.options,
            rounds=rounds,
            differences=self.differences,
            by_rater=list(self._rater_changes()) or None,
            notes=list(dict.fromkeys(self._notes())),
        )
