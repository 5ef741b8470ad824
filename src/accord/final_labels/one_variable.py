"""One variable's final labels: people's decisions first, and the method's for the rest."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from accord.common.columns import Columns, lowest, rows_of
from accord.common.scale_kinds import options_on_its_scale
from accord.data import limits
from accord.data.fields import figure
from accord.data.lazy import cached_property
from accord.data.matrices import ROUNDING_ERROR, Array, dense, row_dots, tally
from accord.data.scale import number_of
from accord.final_labels import result as results
from accord.final_labels.adjusted_scores import adjusted_scores
from accord.final_labels.conflicts import VariableItems
from accord.final_labels.dawid_skene import gain_from_one_more
from accord.final_labels.voting import OTHER_METHOD, Outcome, Voting, with_names
from accord.stats.accuracy import ReferencedItems, Share

_UNANIMOUS, _RATED_ONCE, _VOTED, _DECIDED, _OPEN, _PLURALITY, _KNOWN = range(7)
_CALIBRATION_EDGES = np.array([0, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1])
_MOST_MISTAKES = 3
_MOST_TO_RATE_NEXT = 100
_LEAST_GAIN = 0.001  # in the chance of a right label, for an item to be listed
_RARE = 0.05  # a mistake that is made less often is not listed


@dataclass(frozen=True)
class FinalLabels:
    """A label for each item of one variable. Its arrays have an entry for each item."""

    variable: VariableItems
    method: str
    decisions: Mapping[int, str]
    known: Collection[int] = ()  # the items among those whose label was given as certain

    @cached_property
    def voting(self) -> Voting:
        """The methods, of which Dawid and Skene's learns from the decisions."""
        return replace(self.variable.voting, certain=self.decisions)

    @property
    def _row(self) -> Array:
        return self.variable.ratings.items.row

    @property
    def _copies(self) -> Array:
        return self.variable.ratings.items.copies

    @cached_property
    def outcome(self) -> Outcome:
        voted = self.voting.by(self.method)
        return voted if voted.code is None else with_names(voted, list(self.decisions.values()))

    @cached_property
    def _decided(self) -> Array:
        return np.fromiter(self.decisions, dtype=int)

    @cached_property
    def label(self) -> Array:
        """A code into `outcome.names`, or a score; NaN for an open item."""
        outcome = self.outcome
        label = outcome.label[self._row]
        code = {name: place for place, name in enumerate(outcome.names)}
        label[self._decided] = [
            self._score(decision) if outcome.code is None else code[decision]
            for decision in self.decisions.values()
        ]
        return np.asarray(label)

    def _score(self, decision: str) -> float:
        """A decision is a number, or a label that stands for one, as SPSS's do."""
        scale = self.variable.ratings.scale
        if scale.measured or scale.values is None or decision not in scale.categories:
            return float(decision)
        return scale.values[scale.categories.index(decision)]

    @cached_property
    def adjusted(self) -> Array | None:
        """For scores from raters who take turns, each item's mean without their offsets."""
        ratings = self.variable.ratings
        options = options_on_its_scale(ratings, self.variable.options)
        if ratings.scale.values is None or not (self.outcome.code is None or options.numeric):
            return None
        by_row = adjusted_scores(ratings, options.estimation)
        return None if by_row is None else by_row[self._row]

    @cached_property
    def _how(self) -> Array:
        voting, size = self.voting, self.variable.ratings.rows.size
        is_kept = voting.is_unanimous
        if self.method == "dawid-skene":  # which may overrule even a unanimous vote
            is_kept = is_kept & _are_same(self.outcome, voting.by("majority"))
        by_row = np.where(is_kept, np.where(size > 1, _UNANIMOUS, _RATED_ONCE), _VOTED)
        if self.method == "majority" and self.outcome.probability is not None:
            by_row[self.outcome.probability <= 1 / 2] = _PLURALITY
        how = by_row[self._row]
        how[np.isnan(self.label)] = _OPEN
        how[self._decided] = _DECIDED
        return np.asarray(how)

    @property
    def _is_known(self) -> Array:
        return np.isin(np.arange(len(self._row)), list(self.known))

    @property
    def ways(self) -> list[str]:
        return [
            "unanimous",
            "single rating",
            self.method,
            "decision",
            "undecided",
            "plurality",
            "known",
        ]

    def columns(self, chosen: slice = slice(None)) -> Columns:
        """`label` and `decided_by` are codes, into `outcome.names` and `ways`."""
        outcome = self.outcome
        row = self._row[chosen]
        how = self._how[chosen]
        probability = (
            np.full(len(row), np.nan) if outcome.probability is None else outcome.probability[row]
        )
        return {
            "label": self.label[chosen],
            "probability": np.where((how == _DECIDED) | (how == _OPEN), np.nan, probability),
            "ratings": self.variable.ratings.rows.size[row].astype(np.int64),
            "decided_by": np.where(self._is_known[chosen], _KNOWN, how),
        }

    def probabilities(self) -> Columns:
        """A column for each label: the method's probability, or 1 and 0 after a decision."""
        scale, questions = self.variable.ratings.scale, self.outcome.questions
        if not questions or len(scale.members or scale.categories) > limits.TABLE_CATEGORIES:
            return {}
        if scale.sets is None:
            by_row = dict(zip(scale.categories, questions[0].votes.T, strict=True))
            decided = [[decision] for decision in self.decisions.values()]
        else:
            present = (question.votes[:, 1] for question in questions)
            by_row = dict(zip(scale.members, present, strict=True))
            separator = self.voting.separator
            decided = [decision.split(separator) for decision in self.decisions.values()]
        columns = {}
        for label, probabilities in by_row.items():
            columns[f"p_{label}"] = column = probabilities[self._row]
            column[self._decided] = [label in labels for labels in decided]
        return columns

    @cached_property
    def _items_by_way(self) -> list[int]:
        return list(map(int, tally(self._how, self._copies, len(self.ways))))

    @cached_property
    def counts(self) -> results.HowDecided:
        unanimous, once, voted, decided, still_open, by_plurality, _ = self._items_by_way
        voted += by_plurality
        return results.HowDecided(
            unanimous=unanimous, rated_once=once, voted=voted, decided=decided, open=still_open
        )

    def _label_totals(self) -> dict[str, int] | None:
        names = self.outcome.names
        has_label = ~np.isnan(self.label)
        if not 0 < len(names) <= limits.LISTED:
            return None
        totals = tally(self.label[has_label].astype(int), self._copies[has_label], len(names))
        is_listed = self.variable.ratings.scale.sets is None
        return {
            name: int(total)
            for name, total in zip(names, totals, strict=True)
            if total or is_listed
        }

    def _other_method(self) -> results.OtherMethod | None:
        method, voting = OTHER_METHOD[self.method], self.voting
        if voting.why_not(method):
            return None
        alternative = voting.by(method)
        mass = self._copies * (self._how != _DECIDED)
        is_open = np.isnan(self.outcome.label)
        would_be_open = np.isnan(alternative.label)
        differs = ~(is_open | would_be_open | _are_same(self.outcome, alternative))

        def items_in(rows: Array) -> int:
            return int(mass @ rows[self._row])

        return results.OtherMethod(
            method=method,
            changed=items_in(differs),
            settled=items_in(is_open & ~would_be_open),
            opened=items_in(would_be_open & ~is_open),
        )

    def _by_rater(self) -> dict[str, results.EstimatedRater] | None:
        ratings, voting = self.variable.ratings, self.voting
        if (
            not self.outcome.questions
            or ratings.scale.sets is not None
            or voting.why_not("dawid-skene")
        ):
            return None
        counts = voting.models[0].confusions
        names = ratings.scale.categories
        items = counts.sum((1, 2))
        share = Share(items, np.trace(counts, axis1=1, axis2=2) / items, items)
        intervals = share.intervals(self.variable.options.estimation.confidence_level)
        by_rater = {}
        # By the interval's upper end, with raters of too few items last.
        has_too_few = items.round() < limits.FEWEST_TO_RANK
        rank = np.array([ci[1] if ci else 1 for ci in intervals]) + has_too_few
        for rater in lowest(rank, limits.LISTED).tolist():
            errors = counts[rater] * (1 - np.eye(len(names)))
            rates = errors / np.maximum(counts[rater].sum(0), 1e-300)
            cells = [
                divmod(cell, len(names))
                for cell in lowest(-errors.ravel(), _MOST_MISTAKES).tolist()
            ]
            by_rater[(ratings.raters or ())[rater]] = results.EstimatedRater(
                items=round(items[rater]),
                accuracy=float(share.value[rater]),
                ci=intervals[rater],
                confusions=[
                    results.Mistake(
                        truth=names[truth], given=names[given], share=float(rates[given, truth])
                    )
                    for given, truth in cells
                    if errors[given, truth] >= 1 and rates[given, truth] >= _RARE
                ],
            )
        return by_rater

    def _to_rate_next(self) -> list[results.ItemToRate] | None:
        """Returns the items on which one more rating would most raise the chance of being right."""
        ratings, voting = self.variable.ratings, self.voting
        is_small = ratings.scale.sets is None and len(ratings.scale) <= limits.TABLE_CATEGORIES
        if not (self.outcome.questions and is_small) or voting.why_not("dawid-skene"):
            return None
        model = voting.models[0]
        gain = gain_from_one_more(model)[self._row] * (self._how != _DECIDED)
        best = lowest(-gain, _MOST_TO_RATE_NEXT)
        best = best[gain[best] > _LEAST_GAIN]
        columns = {
            "item": ratings.items.ids(ratings.items.position[best]),
            "ratings": ratings.rows.size[self._row[best]].astype(np.int64),
            "probability": model.probabilities[self._row[best]].max(1),
            "gain": gain[best],
        }
        return rows_of(results.ItemToRate, columns) or None

    @cached_property
    def reference(self) -> results.AgainstReference | None:
        items = self.variable.ratings.items
        if items.reference is None:
            return None
        names, codes = items.reference.names, items.reference.codes[items.position]
        if self.outcome.code is not None:
            return self._accuracy(names, codes)
        error = self.label - np.array([*map(number_of, names), None], dtype=float)[codes]
        mass = self._copies * items.unit_weight * np.isfinite(error)
        error = np.nan_to_num(error)

        def mean(values: Array) -> float | None:
            return figure(mass @ values / mass.sum()) if mass.any() else None

        return results.AgainstReference(
            items=int(self._copies @ (mass > 0)),
            bias=mean(error),
            mean_absolute_error=mean(abs(error)),
        )

    def _truths(self, names: tuple[str, ...]) -> tuple[Array, list[Array]]:
        """For each of the reference's labels: its code as a final label, and in each question."""
        voting, scale = self.voting, self.variable.ratings.scale
        if scale.sets is not None:
            sets = [set(name.split(voting.separator)) for name in names]
            names = tuple(voting.set_named(list(members)) for members in sets)
            by_question = [
                np.array([int(label in members) for members in sets]) for label in scale.members
            ]
        code = {name: place for place, name in enumerate(self.outcome.names)}
        as_final_label = np.array([code.get(name, -1) for name in names])
        return as_final_label, [as_final_label] * len(
            self.outcome.questions
        ) if scale.sets is None else by_question

    def _accuracy(self, names: tuple[str, ...], codes: Array) -> results.AgainstReference:
        items = self.variable.ratings.items
        questions = self.outcome.questions
        referenced = np.flatnonzero(codes >= 0)
        rows = self._row[referenced]
        how = self._how[referenced]
        reference = codes[referenced]
        as_final_label, by_question = self._truths(names)
        credit = np.ones(len(referenced))
        squared_error = np.zeros(len(referenced))
        for question, truth_of in zip(questions, by_question, strict=True):
            truth = truth_of[reference]
            credit *= question.leaders.credit(rows, truth)
            of_truth = dense(question.votes[rows, np.maximum(truth, 0)]) * (truth >= 0)
            squares = row_dots(question.votes, question.votes)[rows]
            squared_error += (squares - 2 * of_truth + 1) / len(questions)
        is_exact = (how != _OPEN) | (not questions)
        credit = np.where(is_exact, self.label[referenced] == as_final_label[reference], credit)

        count = self._copies[referenced]
        weight = items.unit_weight[referenced]
        mass = count * weight
        cluster = None if items.cluster is None else items.cluster.codes[items.position][referenced]
        checked = ReferencedItems(rows, reference, count, mass, count * weight**2, cluster)
        every_item = np.arange(len(referenced))
        share = Share.of(checked, every_item, np.zeros_like(every_item), credit, raters=1)

        by_method = mass * (how != _DECIDED)
        brier = calibration = None
        if by_method.any() and self.outcome.probability is not None:
            brier = float(by_method @ squared_error / by_method.sum())
            calibration = _calibration(self.outcome.probability[rows], credit, by_method, count)
        return results.AgainstReference(
            items=int(count.sum()),
            accuracy=figure(share.value[0]),
            ci=share.intervals(self.variable.options.estimation.confidence_level)[0],
            brier=brier,
            calibration=calibration,
        )

    def summary(self, most_listed: int) -> results.OfVariable:
        items, names = self.variable.ratings.items, self.outcome.names
        listed = self.columns(slice(most_listed))
        listed["decided_by"] = [self.ways[how] for how in listed["decided_by"]]
        if self.outcome.code is not None:
            listed["label"] = [
                None if np.isnan(code) else names[int(code)] for code in listed["label"]
            ]
        return results.OfVariable(
            method=self.method,
            items=self.variable.ratings.item_count,
            counts=self.counts,
            pluralities=self._items_by_way[_PLURALITY] if self.method == "majority" else None,
            label_totals=self._label_totals(),
            other_method=self._other_method(),
            by_rater=self._by_rater(),
            rate_next=self._to_rate_next(),
            reference=self.reference,
            labels=rows_of(
                results.FinalLabel, {"item": items.ids(items.position[:most_listed])} | listed
            ),
        )


def _are_same(first: Outcome, second: Outcome) -> Array:
    if first.code is None or second.code is None:
        return np.isclose(first.label, second.label, rtol=ROUNDING_ERROR, atol=0)
    code = {name: place for place, name in enumerate(first.names)}
    # A label that the first lacks matches nothing, and an open item (-1) stays open.
    recoded = np.array([*(code.get(name, -2) for name in second.names), -1])
    return np.asarray(recoded[second.code] == first.code)


def _calibration(
    probability: Array, credit: Array, mass: Array, count: Array
) -> list[results.CalibrationBin]:
    bin_of_item = np.searchsorted(_CALIBRATION_EDGES[1:-1], probability + ROUNDING_ERROR, "right")
    bins = len(_CALIBRATION_EDGES) - 1
    items = tally(bin_of_item, count * (mass > 0), bins)
    total = tally(bin_of_item, mass, bins)
    stated = tally(bin_of_item, mass * probability, bins)
    right = tally(bin_of_item, mass * credit, bins)
    return [
        results.CalibrationBin(
            from_=float(_CALIBRATION_EDGES[place]),
            to=float(_CALIBRATION_EDGES[place + 1]),
            items=int(items[place]),
            probability=float(stated[place] / total[place]),
            accuracy=float(right[place] / total[place]),
        )
        for place in np.flatnonzero(total)
    ]
