"""A whole study's conflicts, and its final labels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from accord.common import notes
from accord.common.result_parts import HowRead, NoResult
from accord.common.splitting import for_each, variables_of
from accord.data import limits
from accord.data.errors import AccordError, InputError, counted, listing, quote
from accord.data.matrices import Array
from accord.data.receipt import Note
from accord.data.scores import Scores
from accord.data.study import Study
from accord.final_labels import result as results
from accord.final_labels.conflicts import VariableItems
from accord.final_labels.decisions import Decisions
from accord.final_labels.one_variable import FinalLabels
from accord.options.values import Options

_NOT_AGREEMENT = Note(
    "not-agreement",
    "Final labels are no rater's own. Agreement belongs to the ratings as they were before.",
)
_HEURISTIC = Note(
    "probabilities-tempered",
    "Dawid and Skene's probabilities are far too sure, since hard items are hard for everyone. "
    "They "
    "were softened by a rule of thumb, which changes no label. Check them against a reference.",
)
_VOTE_SHARES = Note("vote-shares", "A majority's probability is only its share of the votes.")
_FEW_RATINGS = Note(
    "few-ratings",
    "With under three ratings of an item, the ratings cannot show which rater is right, so the "
    "raters' estimated accuracy rests on the model's assumptions.",
)
_UNSETTLED = Note("not-settled", "Dawid and Skene's estimates were still moving at the last step.")
_FEWEST_TO_OUTVOTE = 3  # ratings of an item; with two, every disagreement is a tie


def _left_out(study: Study) -> dict[str, AccordError]:
    empty = InputError("Every rating is blank or missing.", "check the column of ratings.")
    unrated = {part.variable: empty for part in study.parts if not part.ratings.rating_count}
    return {**study.refused, **unrated}


def items_by_variable(study: Study, options: Options) -> dict[str, VariableItems]:
    if study.occasions[1:]:
        raise InputError(
            f"The study has several occasions ({listing(study.occasions)}), and final labels are "
            "for one.",
            "keep the rows of one occasion, or take the occasions as variables.",
        )
    if study.parts[0].ratings.items.examples:
        raise InputError("The engine sent counts, not items.", "write the frame to Parquet files.")
    rated = {name: v for name, v in variables_of(study, options).items() if v.source.rating_count}
    if not rated:
        raise next(iter(_left_out(study).values()))
    return {
        name: VariableItems(
            name, variable.source, variable.merged(), variable.options, study.context
        )
        for name, variable in rated.items()
    }


def _shared_notes(study: Study, options: Options) -> list[Note]:
    left_out = notes.variables_left_out(_left_out(study))
    as_read = (note for part in study.parts for note in part.ratings.receipt.notes)
    return list(dict.fromkeys([*notes.changes_to_the_data(options), *left_out, *as_read]))


def _unrated(name: str, variable: VariableItems) -> Iterator[Note]:
    items = variable.source.items
    if len(unrated := np.flatnonzero(items.row_of_key[items.key] < 0)) and items.explicit:
        said = (
            f"Nobody rated {counted(len(unrated), 'item')}, so the labels lack "
            f"{listing(items.ids(unrated[:9]), 8)}."
        )
        yield notes.about(quote(name), Note("unrated", said)) if name else Note("unrated", said)


class Labelling(NamedTuple):
    study: Study
    options: Options
    variables: Mapping[str, FinalLabels]
    refused: Mapping[str, AccordError]
    on_decisions: Sequence[Note]

    @staticmethod
    def of(
        study: Study, options: Options, variables: Mapping[str, VariableItems], decisions: Decisions
    ) -> "Labelling":
        def labelled(variable: VariableItems) -> FinalLabels:
            usual = "mean" if isinstance(variable.ratings.scale, Scores) else "majority"
            decided = decisions.by_item.get(variable.name, {})
            labels = FinalLabels(variable, options.task.method or usual, decided)
            _ = labels.outcome  # so that a method that does not fit fails here
            return labels

        outcomes = for_each("Labelling the variables", variables, labelled, _left_out(study))
        return Labelling(study, options, outcomes.results, outcomes.refused, decisions.notes)

    def _notes(self) -> Iterator[Note]:
        yield from self.on_decisions
        yield from _shared_notes(self.study, self.options)
        for name, own in self.variables.items():
            yield from _unrated(name, own.variable)
        for own in self.variables.values():
            ratings, voting = own.variable.ratings, own.variable.voting
            if own.method == "majority":
                yield _VOTE_SHARES
            elif own.method == "dawid-skene":
                yield _HEURISTIC
            if own.outcome.questions and not voting.why_not("dawid-skene"):
                if ratings.rows.size.max() < _FEWEST_TO_OUTVOTE:
                    yield _FEW_RATINGS
                if own.method == "dawid-skene" and not all(m.has_settled for m in voting.models):
                    yield _UNSETTLED
            if (
                own.outcome.code is None
                and ratings.rating_count < len(ratings.raters or ()) * ratings.item_count
            ):
                yield Note("offsets-stay", "A harsh or lenient rater's scores enter as they are.")
        yield _NOT_AGREEMENT

    def summary(self) -> results.Consensus | results.ConsensusOfVariables:
        most = max(limits.LISTED // len(self.variables), 10)
        each = {name: own.summary(most) for name, own in self.variables.items()}
        receipt, said = HowRead.of(self.study.receipt()), list(dict.fromkeys(self._notes()))
        if not self.study.has_several_variables:
            return results.Consensus(
                **vars(*each.values()), receipt=receipt, options=self.options, notes=said
            )
        counts = [vars(own.counts) for own in each.values()]
        return results.ConsensusOfVariables(
            counts=results.HowDecided(
                **{key: sum(own[key] for own in counts) for key in counts[0]}
            ),
            variables={
                name: each.get(name) or NoResult(self.refused[name].cause)
                for name in self.study.variables
            },
            receipt=receipt,
            options=self.options,
            notes=said,
        )


class ConflictList(NamedTuple):
    """The most contested first. `variable` counts in `variables`, and `item` in its items."""

    study: Study
    options: Options
    variables: Sequence[VariableItems]
    variable: Array
    item: Array
    decisions: Decisions

    @staticmethod
    def of(
        study: Study,
        options: Options,
        variables: Mapping[str, VariableItems],
        decisions: Decisions,
    ) -> "ConflictList":
        every = list(variables.values())
        # A decision is never lost, even if the raters now agree.
        chosen = [
            np.union1d(own.conflicts(), np.fromiter(decisions.by_item.get(own.name, ()), int))
            for own in every
        ]
        contest = np.concatenate([own.contest()[at] for own, at in zip(every, chosen, strict=True)])
        item = np.concatenate(chosen)
        variable = np.repeat(np.arange(len(every)), list(map(len, chosen)))
        order = np.lexsort((variable, item, -contest))
        return ConflictList(study, options, every, variable[order], item[order], decisions)

    def rows(self, most: int | None = None) -> list[results.Conflict]:
        variable, item = self.variable[:most], self.item[:most]
        found: dict[int, results.Conflict] = {}
        for number, own in enumerate(self.variables):
            at = np.flatnonzero(variable == number)
            chosen, decided = item[at], self.decisions.by_item.get(own.name, {})
            given = own.given(chosen)
            for row, place, key, typed in zip(
                at.tolist(),
                chosen.tolist(),
                own.keys(chosen, given),
                self._as_typed(own, chosen, given),
                strict=True,
            ):
                found[row] = results.Conflict(
                    item=own.ids[place],
                    variable=own.known_as or None,
                    ratings=typed,
                    decision=decided.get(place),
                    key=key,
                )
        return [found[row] for row in range(len(item))]

    def _as_typed(
        self, own: VariableItems, chosen: Array, given: list[dict[str, str]]
    ) -> list[dict[str, str]]:
        items, context = own.ratings.items, self.study.context
        if context is None or items.identity is None:
            return given
        marks = items.identity[items.position[chosen]]
        typed = context.typed(own.name, marks)
        return [
            {who: typed.get((mark, who), label) for who, label in each.items()}
            for mark, each in zip(marks.tolist(), given, strict=True)
        ]

    def summary(self) -> results.Conflicts:
        said = [*self.decisions.notes, *_shared_notes(self.study, self.options)]
        if once := sum(
            own.ratings.item_count - own.ratings.paired_item_count for own in self.variables
        ):
            said.append(
                Note("single-ratings", f"What only one rater rated ({once:,}) cannot conflict.")
            )
        counts = np.bincount(self.variable, minlength=len(self.variables)).tolist()
        return results.Conflicts(
            conflicts_total=len(self.item),
            decided=sum(map(len, self.decisions.by_item.values())),
            by_variable={
                own.name: results.ConflictCount(
                    items=own.ratings.paired_item_count, conflicts=count
                )
                for own, count in zip(self.variables, counts, strict=True)
            },
            conflicts=self.rows(limits.LISTED),
            receipt=HowRead.of(self.study.receipt()),
            options=self.options,
            notes=said,
        )
