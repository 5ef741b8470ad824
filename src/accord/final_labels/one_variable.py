"""One variable's final labels: people's decisions first, and the method's for the rest."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from accord.common.columns import Columns, lowest, rows_of
from accord.data import limits
from accord.data.fields import figure
from accord.data.lazy import cached_property
from accord.data.matrices import ROUNDING_ERROR, Array, dense, row_dots, tally
from accord.data.scale import number_of
from accord.final_labels import result as results
from accord.final_labels.conflicts import VariableItems
from accord.final_labels.voting import OTHER_METHOD, Outcome, with_names
from accord.stats.accuracy import ReferencedItems, Share

_UNANIMOUS, _RATED_ONCE, _VOTED, _DECIDED, _OPEN = range(5)
_CALIBRATION = np.array([0, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1])
_MOST_MISTAKES = 3
_RARE = 0.05  # a mistake that is made less often is not listed


@dataclass(frozen=True)
class FinalLabels:
    """Its arrays have an entry for each item."""

    variable: VariableItems
    method: str
    decisions: Mapping[int, str]

    @property
    def _row(self) -> Array:
        return self.variable.ratings.items.row

    @property
    def _copies(self) -> Array:
        return self.variable.ratings.items.copies

    @cached_property
    def outcome(self) -> Outcome:
        found = self.variable.voting.by(self.method)
        return found if found.code is None else with_names(found, list(self.decisions.values()))

    @cached_property
    def _decided(self) -> Array:
        return np.fromiter(self.decisions, dtype=int)

    @cached_property
    def label(self) -> Array:
        """A code into `outcome.names`, or a score; NaN for an open item."""
        label, outcome = self.outcome.label[self._row], self.outcome
        code = {name: place for place, name in enumerate(outcome.names)}
        label[self._decided] = [
            float(t) if outcome.code is None else code[t] for t in self.decisions.values()
        ]
        return np.asarray(label)

    @cached_property
    def _how(self) -> Array:
        voting, size = self.variable.voting, self.variable.ratings.rows.size
        is_kept = voting.is_unanimous
        if self.method == "dawid-skene":  # which may overrule even a unanimous vote
            is_kept = is_kept & _are_same(self.outcome, voting.by("majority"))
        how = np.where(is_kept, np.where(size > 1, _UNANIMOUS, _RATED_ONCE), _VOTED)[self._row]
        how[np.isnan(self.label)] = _OPEN
        how[self._decided] = _DECIDED
        return np.asarray(how)

    @property
    def ways(self) -> list[str]:
        return ["unanimous", "single rating", self.method, "decision", "undecided"]

    def columns(self, chosen: slice = slice(None)) -> Columns:
        """`label` and `decided_by` are codes, into `outcome.names` and `ways`."""
        outcome, row, how = self.outcome, self._row[chosen], self._how[chosen]
        probability = (
            np.full(len(row), np.nan) if outcome.probability is None else outcome.probability[row]
        )
        return {
            "label": self.label[chosen],
            "probability": np.where((how == _DECIDED) | (how == _OPEN), np.nan, probability),
            "ratings": self.variable.ratings.rows.size[row].astype(np.int64),
            "decided_by": how,
        }

    def probabilities(self) -> Columns:
        """The method's own, whatever was decided."""
        scale, questions = self.variable.ratings.scale, self.outcome.questions
        if not questions or len(scale.members or scale.categories) > limits.TABLE_CATEGORIES:
            return {}
        if scale.sets is not None:
            return {
                f"p_{n}": q.votes[self._row, 1]
                for n, q in zip(scale.members, questions, strict=True)
            }
        return {
            f"p_{n}": own[self._row]
            for n, own in zip(scale.categories, questions[0].votes.T, strict=True)
        }

    @cached_property
    def counts(self) -> results.HowDecided:
        unanimous, once, voted, decided, left = map(int, tally(self._how, self._copies, _OPEN + 1))
        return results.HowDecided(
            unanimous=unanimous, rated_once=once, voted=voted, decided=decided, open=left
        )

    def _label_totals(self) -> dict[str, int] | None:
        names, has_label = self.outcome.names, ~np.isnan(self.label)
        if not 0 < len(names) <= limits.LISTED:
            return None
        totals = tally(self.label[has_label].astype(int), self._copies[has_label], len(names))
        is_listed = self.variable.ratings.scale.sets is None
        return {n: int(total) for n, total in zip(names, totals, strict=True) if total or is_listed}

    def _other_method(self) -> results.OtherMethod | None:
        method, voting = OTHER_METHOD[self.method], self.variable.voting
        if voting.why_not(method):
            return None
        other, mass = voting.by(method), self._copies * (self._how != _DECIDED)
        is_open, would_be_open = (np.isnan(each.label) for each in (self.outcome, other))
        differs = ~(is_open | would_be_open | _are_same(self.outcome, other))
        changed, settled, opened = (
            int(mass @ own[self._row])
            for own in (differs, is_open & ~would_be_open, would_be_open & ~is_open)
        )
        return results.OtherMethod(method=method, changed=changed, settled=settled, opened=opened)

    def _by_rater(self) -> dict[str, results.EstimatedRater] | None:
        ratings, voting = self.variable.ratings, self.variable.voting
        if (
            not self.outcome.questions
            or ratings.scale.sets is not None
            or voting.why_not("dawid-skene")
        ):
            return None
        counts, names = voting.models[0].confusions, ratings.scale.categories
        items = counts.sum((1, 2))
        share = Share(items, np.trace(counts, axis1=1, axis2=2) / items, items)
        ends = share.intervals(self.variable.options.estimation.confidence_level)
        found = {}
        # By the interval's upper end, with raters of too few items last.
        has_too_few = items.round() < limits.FEWEST_TO_RANK
        rank = np.array([ci[1] if ci else 1 for ci in ends]) + has_too_few
        for who in lowest(rank, limits.LISTED).tolist():
            errors = counts[who] * (1 - np.eye(len(names)))
            rates = errors / np.maximum(counts[who].sum(0), 1e-300)
            cells = [
                divmod(cell, len(names))
                for cell in lowest(-errors.ravel(), _MOST_MISTAKES).tolist()
            ]
            found[(ratings.raters or ())[who]] = results.EstimatedRater(
                items=round(items[who]),
                accuracy=float(share.value[who]),
                ci=ends[who],
                confusions=[
                    results.Mistake(
                        truth=names[truth], given=names[given], share=float(rates[given, truth])
                    )
                    for given, truth in cells
                    if errors[given, truth] >= 1 and rates[given, truth] >= _RARE
                ],
            )
        return found

    @cached_property
    def reference(self) -> results.AgainstReference | None:
        items = self.variable.ratings.items
        if items.reference is None:
            return None
        names, codes = items.reference.names, items.reference.codes[items.position]
        if self.outcome.code is not None:
            return self._accuracy(names, codes)
        error = self.label - np.array([*map(number_of, names), None], dtype=float)[codes]
        mass, error = self._copies * items.unit_weight * np.isfinite(error), np.nan_to_num(error)
        bias, size = (
            figure(mass @ own / mass.sum()) if mass.any() else None for own in (error, abs(error))
        )
        return results.AgainstReference(
            items=int(self._copies @ (mass > 0)), bias=bias, mean_absolute_error=size
        )

    def _truths(self, names: tuple[str, ...]) -> tuple[Array, list[Array]]:
        """For each of the reference's labels: its code as a final label, and in each question."""
        voting, scale = self.variable.voting, self.variable.ratings.scale
        if scale.sets is not None:
            sets = [set(name.split(voting.separator)) for name in names]
            names = tuple(voting.set_named(list(own)) for own in sets)
            by_question = [np.array([int(label in own) for own in sets]) for label in scale.members]
        code = {name: place for place, name in enumerate(self.outcome.names)}
        whole = np.array([code.get(name, -1) for name in names])
        return whole, [whole] * len(self.outcome.questions) if scale.sets is None else by_question

    def _accuracy(self, names: tuple[str, ...], codes: Array) -> results.AgainstReference:
        items, known = self.variable.ratings.items, np.flatnonzero(codes >= 0)
        rows, how, questions = self._row[known], self._how[known], self.outcome.questions
        whole, truths = self._truths(names)
        credit, squares = np.ones(len(known)), np.zeros(len(known))
        for question, truth in zip(questions, (own[codes[known]] for own in truths), strict=True):
            credit *= question.leaders.credit(rows, truth)
            right = dense(question.votes[rows, np.maximum(truth, 0)]) * (truth >= 0)
            squares += (row_dots(question.votes, question.votes)[rows] - 2 * right + 1) / len(
                questions
            )
        is_exact = (how != _OPEN) | (not questions)
        credit = np.where(is_exact, self.label[known] == whole[codes[known]], credit)
        count, weight = self._copies[known], items.unit_weight[known]
        cluster = None if items.cluster is None else items.cluster.codes[items.position][known]
        mass, square = count * weight, count * weight**2
        checked = ReferencedItems(rows, codes[known], count, mass, square, cluster)
        every = np.arange(len(known))
        share = Share.of(checked, every, np.zeros_like(every), credit, raters=1)
        by_method = mass * (how != _DECIDED)
        probability = self.outcome.probability if by_method.any() else None
        return results.AgainstReference(
            items=int(count.sum()),
            accuracy=figure(share.value[0]),
            ci=share.intervals(self.variable.options.estimation.confidence_level)[0],
            brier=None if probability is None else float(by_method @ squares / by_method.sum()),
            calibration=None
            if probability is None
            else _calibration(probability[rows], credit, by_method, count),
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
            label_totals=self._label_totals(),
            other_method=self._other_method(),
            by_rater=self._by_rater(),
            reference=self.reference,
            labels=rows_of(
                results.FinalLabel, {"item": items.ids(items.position[:most_listed])} | listed
            ),
        )


def _are_same(one: Outcome, other: Outcome) -> Array:
    if one.code is None or other.code is None:
        return np.isclose(one.label, other.label, rtol=ROUNDING_ERROR, atol=0)
    code = {name: place for place, name in enumerate(one.names)}
    return np.asarray(
        np.array([*(code.get(name, -2) for name in other.names), -1])[other.code] == one.code
    )


def _calibration(
    probability: Array, credit: Array, mass: Array, count: Array
) -> list[results.CalibrationBin]:
    place = np.searchsorted(_CALIBRATION[1:-1], probability + ROUNDING_ERROR, "right")
    items, total, stated, right = (
        tally(place, own, len(_CALIBRATION) - 1)
        for own in (count * (mass > 0), mass, mass * probability, mass * credit)
    )
    return [
        results.CalibrationBin(
            from_=float(_CALIBRATION[n]),
            to=float(_CALIBRATION[n + 1]),
            items=int(items[n]),
            probability=float(stated[n] / total[n]),
            accuracy=float(right[n] / total[n]),
        )
        for n in np.flatnonzero(total)
    ]
