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
from accord.data.study import Part, Study, on_occasion
from accord.final_labels import result as results
from accord.final_labels.conflicts import Decisions, VariableItems
from accord.final_labels.one_variable import FinalLabels
from accord.options.values import Options

_NOT_AGREEMENT = Note(
    "not-agreement",
    "Final labels are no rater's own. Agreement belongs to the ratings as they were before.",
)
_HEURISTIC = Note(
    "probabilities-tempered",
    "Dawid and Skene's probabilities are far too sure, since hard items are hard for everyone. "
    "They were softened by a rule of thumb, which changes no label. Check them against a "
    "reference.",
)
_ADJUSTED = Note(
    "adjusted",
    "The saved table also has each item's adjusted score: the mean of its scores, each less its "
    "rater's offset from the average rater.",
)
_VOTE_SHARES = Note("vote-shares", "A voted label's probability is only its share of the votes.")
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


def with_occasions_as_variables(study: Study) -> Study:
    """Each occasion has its own conflicts and final labels."""
    if not study.occasions[1:]:
        return study
    parts = (
        Part(on_occasion(name, occasion), "", ratings) for name, occasion, ratings in study.parts
    )
    return Study(study.plan, tuple(parts), study.refused, context=study.context)


def items_by_variable(study: Study, options: Options) -> dict[str, VariableItems]:
    if study.parts[0].ratings.items.examples:
        raise InputError("The engine sent counts, not items.", "write the frame to Parquet files.")
    rated = {
        name: variable
        for name, variable in variables_of(study, options).items()
        if variable.source.rating_count
    }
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
    changes = notes.changes_to_the_data(options, [part.ratings for part in study.parts])
    return list(dict.fromkeys([*changes, *left_out, *as_read]))


def _unrated(name: str, variable: VariableItems) -> Iterator[Note]:
    items = variable.source.items
    unrated = np.flatnonzero(items.row_of_key[items.key] < 0)
    if len(unrated) and items.explicit:
        message = (
            f"Nobody rated {counted(len(unrated), 'item')}, so there is no label for "
            f"{listing(items.ids(unrated[:9]), 8)}."
        )
        note = Note("unrated", message)
        yield notes.about(quote(name), note) if name else note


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
            scale, kind = variable.ratings.scale, variable.ratings.receipt.variable.scale
            are_scores = isinstance(scale, Scores) or (kind == "interval" and scale.values)
            usual = "mean" if are_scores else "majority"
            decided = decisions.by_item.get(variable.name, {})
            known = decisions.known.get(variable.name, {})
            labels = FinalLabels(variable, options.task.method or usual, decided, known)
            _ = labels.outcome  # so that a method that does not fit fails here
            return labels

        outcomes = for_each("Labelling the variables", variables, labelled, _left_out(study))
        return Labelling(study, options, outcomes.results, outcomes.refused, decisions.notes)

    def _notes(self) -> Iterator[Note]:
        yield from self.on_decisions
        yield from _shared_notes(self.study, self.options)
        for name, labels in self.variables.items():
            yield from _unrated(name, labels.variable)
        for labels in self.variables.values():
            ratings, voting = labels.variable.ratings, labels.voting
            if labels.method == "majority":
                yield _VOTE_SHARES
            elif labels.method == "dawid-skene":
                yield _HEURISTIC
            if labels.outcome.questions and not voting.why_not("dawid-skene"):
                if ratings.rows.size.max() < _FEWEST_TO_OUTVOTE:
                    yield _FEW_RATINGS
                if labels.method == "dawid-skene" and not voting.has_settled:
                    yield _UNSETTLED
            if (
                labels.outcome.code is None
                and ratings.rating_count < len(ratings.raters or ()) * ratings.item_count
            ):
                yield Note("offsets-stay", "A harsh or lenient rater's scores enter as they are.")
            if labels.adjusted is not None:
                yield _ADJUSTED
        yield _NOT_AGREEMENT

    def summary(self) -> results.Consensus | results.ConsensusOfVariables:
        most_listed = max(limits.LISTED // len(self.variables), 10)
        summaries = {name: labels.summary(most_listed) for name, labels in self.variables.items()}
        receipt = HowRead.of(self.study.receipt())
        distinct_notes = list(dict.fromkeys(self._notes()))
        if not self.study.has_several_variables:
            return results.Consensus(
                **vars(*summaries.values()),
                receipt=receipt,
                options=self.options,
                notes=distinct_notes,
            )
        counts = [vars(summary.counts) for summary in summaries.values()]
        return results.ConsensusOfVariables(
            counts=results.HowDecided(
                **{key: sum(of_variable[key] for of_variable in counts) for key in counts[0]}
            ),
            variables={
                name: summaries.get(name) or NoResult(self.refused[name].cause)
                for name in self.study.variables
            },
            receipt=receipt,
            options=self.options,
            notes=distinct_notes,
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
        every_variable = list(variables.values())
        items, contests = [], []
        for variable in every_variable:
            # A decision is never lost, even if the raters now agree.
            decided = np.fromiter(decisions.by_item.get(variable.name, ()), int)
            chosen = np.union1d(variable.conflicts(), decided)
            items.append(chosen)
            contests.append(variable.contest()[chosen])
        item = np.concatenate(items)
        number = np.repeat(np.arange(len(every_variable)), list(map(len, items)))
        order = np.lexsort((number, item, -np.concatenate(contests)))
        return ConflictList(study, options, every_variable, number[order], item[order], decisions)

    def rows(self, most: int | None = None) -> list[results.Conflict]:
        variable_of_row, item = self.variable[:most], self.item[:most]
        by_row: dict[int, results.Conflict] = {}
        for number, variable in enumerate(self.variables):
            its_rows = np.flatnonzero(variable_of_row == number)
            chosen = item[its_rows]
            decided = self.decisions.by_item.get(variable.name, {})
            given = variable.given(chosen)
            real = variable.real or variable
            for row, place, key, typed in zip(
                its_rows.tolist(),
                chosen.tolist(),
                real.keys(chosen, real.given(chosen) if variable.real else given),
                variable.as_typed(chosen, given),
                strict=True,
            ):
                by_row[row] = results.Conflict(
                    item=variable.ids[place],
                    variable=variable.known_as or None,
                    ratings=typed,
                    decision=decided.get(place),
                    key=key,
                )
        return [by_row[row] for row in range(len(item))]

    def own_columns(self) -> dict[str, list[str | None]]:
        """The columns that the user added to an earlier sheet, with a cell for each row."""
        names = [self.variables[number].name for number in self.variable.tolist()]
        rows = list(zip(names, self.item.tolist(), strict=True))
        return {
            heading: list(map(cells.get, rows))
            for heading, cells in self.decisions.own_columns.items()
        }

    def summary(self) -> results.Conflicts:
        all_notes = [*self.decisions.notes, *_shared_notes(self.study, self.options)]
        rated_once = sum(
            variable.ratings.item_count - variable.ratings.paired_item_count
            for variable in self.variables
        )
        are_all_compared = self.options.task.every_difference
        if rated_once and not are_all_compared:
            message = f"What only one rater rated ({rated_once:,}) cannot conflict."
            all_notes.append(Note("single-ratings", message))
        counts = [
            int(variable.ratings.items.copies[self.item[self.variable == number]].sum())
            for number, variable in enumerate(self.variables)
        ]
        return results.Conflicts(
            conflicts_total=sum(counts),
            decided=sum(map(len, self.decisions.by_item.values())),
            by_variable={
                variable.name: results.ConflictCount(
                    items=variable.ratings.item_count
                    if are_all_compared
                    else variable.ratings.paired_item_count,
                    conflicts=count,
                )
                for variable, count in zip(self.variables, counts, strict=True)
            },
            conflicts=self.rows(limits.LISTED),
            receipt=HowRead.of(self.study.receipt()),
            options=self.options,
            notes=all_notes,
        )
