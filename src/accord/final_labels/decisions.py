"""People's decisions. Each is taken for its item, refused, or named in a note."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from accord.data.errors import InputError, counted, listing, quote
from accord.data.messages import command, option
from accord.data.receipt import Note
from accord.data.scale import fold
from accord.final_labels.conflicts import OWN_HEADINGS, UNNAMED, Decisions, Fault, VariableItems
from accord.final_labels.decision_items import ItemFinder, ItemGone, OfAnotherVariable
from accord.final_labels.decision_labels import LabelReader
from accord.final_labels.decision_rows import Row, decision_rows
from accord.final_labels.row_checks import AnotherItem, Placed, RowChecks, Stale

_MOST_REFUSED = 8
_MOST_NOTED = 20


class _NoDecision(Fault):
    """The cell means 'not rated', as NA does."""


class _Unused(NamedTuple):
    code: str
    says: str


_UNUSED = {
    Stale: _Unused("decisions-stale", "Not kept, since their ratings or texts have changed"),
    ItemGone: _Unused("decisions-unused", "Not used, since no rated item has their ids"),
    OfAnotherVariable: _Unused("other-variables", "Not used, since they are on other variables"),
    _NoDecision: _Unused("decisions-missing", "Not used, since they mean 'not rated'"),
}


def read_decisions(
    given: object,
    variables: Mapping[str, VariableItems],
    takes_numbers: bool,
    for_new_sheet: bool = False,
) -> Decisions:
    """Return the decisions by item. One on other ratings is a fault, unless `for_new_sheet`."""
    if given is None:
        return Decisions()
    rows, notes = decision_rows(given)
    matching = _Matching(variables, rows, takes_numbers)
    matching.run()
    matching.refuse(() if for_new_sheet else (Stale,))
    by_item = matching.by_item
    if for_new_sheet:
        by_item = {
            name: {place: matching.readers[name].as_shown(text) for place, text in decided.items()}
            for name, decided in by_item.items()
        }
    all_notes = [*notes, *matching.notes(for_new_sheet)]
    return Decisions(by_item, matching.own_columns(), all_notes)


@dataclass
class _Matching:
    variables: Mapping[str, VariableItems]
    rows: Sequence[Row]
    takes_numbers: bool
    by_item: dict[str, dict[int, str]] = field(default_factory=dict)
    readers: dict[str, LabelReader] = field(default_factory=dict)
    _items: dict[Row, tuple[str, int]] = field(default_factory=dict)  # where the item is certain
    _faults: dict[Row, Fault] = field(default_factory=dict)  # also of rows with no decision
    _deciders: dict[tuple[str, int], Row] = field(default_factory=dict)
    _own_headings: dict[str, str] = field(default_factory=dict)  # as written, by folded form
    _passed_over: list[tuple[Row, str]] = field(default_factory=list)  # labels in other columns

    def run(self) -> None:
        finder = ItemFinder(self.variables, self.rows)
        placed: dict[str, list[Placed]] = defaultdict(list)
        for row in self.rows:
            try:
                name, place, is_renamed = finder.match(row)
                placed[name].append(Placed(row, place, is_renamed))
            except Fault as fault:
                self._faults[row] = fault
        checks = {name: RowChecks(self.variables[name], rows) for name, rows in placed.items()}
        self._own_headings = self._users_headings(list(checks.values()))
        for name, of_variable in checks.items():
            rows = [row for row, *_ in of_variable.placed]
            self.readers[name] = LabelReader(of_variable.variable, rows, self.takes_numbers)
            self.by_item[name] = {}
            for row, place, is_renamed in of_variable.placed:
                self._items[row] = name, place
                try:
                    of_variable.check(row, place, is_renamed)
                    self._take(row, name, place, row.table in of_variable.lost_zeros)
                except Fault as fault:
                    item = quote(of_variable.variable.ids[place])
                    self._faults[row] = type(fault)(f"item {item}: {fault}")
                    if isinstance(fault, AnotherItem):
                        del self._items[row]
        self._find_labels_elsewhere()

    def _take(self, row: Row, name: str, place: int, has_lost_zeros: bool) -> None:
        read = (self.readers[name].label(row, column, has_lost_zeros) for column in row.decisions)
        labels = list(dict.fromkeys(label for label in read if label is not None))
        if len(labels) > 1:
            raise Fault(f"its columns of decisions differ: {listing(labels)}.")
        if row.decisions and not labels:
            raise _NoDecision
        for label in labels:
            first = self._deciders.setdefault((name, place), row)
            if (earlier := self.by_item[name].setdefault(place, label)) != label:
                where = str(first).replace("Row", "row", 1)
                raise Fault(f"it is {quote(label)} here, but {quote(earlier)} in {where}.")

    def _users_headings(self, checks: Sequence[RowChecks]) -> dict[str, str]:
        """Return the headings that a new sheet would not have, but for renamed raters'."""
        known = {*OWN_HEADINGS, UNNAMED}
        for variable in self.variables.values():
            known |= variable.rater_headings | {f"{name} (rater)" for name in OWN_HEADINGS}
            known |= set(map(fold, variable.context_headings))
        of_raters, of_others = set(), set()
        for check in checks:
            for row, names in check.former_names.items():
                if row not in check.changed:
                    of_raters |= set(names.values())
                    of_others |= {n for n, cell in row.cells.items() if cell} - {*names.values()}
        known |= of_raters - of_others
        return {
            name: heading
            for table in dict.fromkeys(row.table for row in self.rows)
            for name, heading in table.headings.items()
            if name.removesuffix(" (context)") not in known
            if name not in table.decision_columns
        }

    def _find_labels_elsewhere(self) -> None:
        """A label in a column of the user's own may have been meant as the decision."""
        for row, (name, place) in self._items.items():
            decided = self.by_item[name].get(place)
            for column in self._own_headings:
                is_called_so = "decision" in column
                if not row.cells.get(column) or (decided is not None and not is_called_so):
                    continue
                is_score = self.variables[name].ratings.scale.values is not None
                is_between = is_score and self.readers[name].lies_between(row.cells[column])
                label = row.cells[column] if is_between else None
                with suppress(Fault):
                    label = self.readers[name].label(row, column)
                if label not in (None, decided):
                    self._passed_over.append((row, column))

    def refuse(self, kinds: tuple[type[Fault], ...]) -> None:
        """Raise for the decisions that are faulty, or have a fault of these `kinds`."""
        faults = {
            row: fault
            for row, fault in self._faults.items()
            # A row whose key is damaged may have had its decision typed there.
            if row.decisions or (row.key.item and not row.key.ratings)
            if type(fault) is Fault or isinstance(fault, kinds)
        }
        for row, column in self._passed_over:
            if "decision" in column and self._items[row] not in self._deciders:
                heading = quote(self._own_headings[column])
                faults[row] = Fault(
                    f"it has {quote(row.cells[column])} under {heading}, and no decision. Head "
                    "that column 'decision' too, or else leave the word out of its heading."
                )
        gone = [row for row in self.rows if isinstance(self._faults.get(row), ItemGone)]
        if kinds and len(gone) == len(self.rows) > 1:  # it is the sheet of another study
            faults = {
                row: Fault(f"no item is named {quote(row.item)}.") for row in gone if row.decisions
            }
        if not faults:
            return
        title, *other_titles = dict.fromkeys(row.table.title for row in self.rows)
        lines = [
            f"{row if other_titles else row.place.capitalize()}, {faults[row]}"
            for row in self.rows
            if row in faults
        ]
        if len(lines) > _MOST_REFUSED:
            lines[_MOST_REFUSED:] = [f"And {len(lines) - _MOST_REFUSED:,} more."]
        hint = "correct those rows."
        if any(isinstance(fault, Stale) for fault in faults.values()):
            hint = (
                f"{command('reconcile')} with {option('decisions')} writes a new sheet, which "
                "keeps the decisions that still hold."
            )
        where = f" in {title}" if title and not other_titles else ""
        heading = f"{counted(len(faults), 'decision')}{where} cannot be taken:"
        raise InputError("\n".join([heading, *lines]), hint)

    def own_columns(self) -> dict[str, dict[tuple[str, int], str]]:
        """Return the user's own cells, by heading and item. Those of several sheets are joined."""
        columns = {}
        for name, heading in self._own_headings.items():
            cells: dict[tuple[str, int], dict[str, None]] = defaultdict(dict)
            for row, item in self._items.items():
                if cell := row.cells.get(name):
                    cells[item][cell] = None
            columns[heading] = {item: "; ".join(texts) for item, texts in cells.items()}
        return columns

    def notes(self, for_new_sheet: bool) -> Iterator[Note]:
        if self.rows and not any(row.decisions for row in self.rows):
            yield Note("no-decisions", "The column 'decision' is empty in every row of the sheet.")
        for kind, (code, says) in _UNUSED.items():
            rows = [r for r in self.rows if r.decisions and isinstance(self._faults.get(r), kind)]
            if rows:
                shown = [f"{_name(row)} ({listing(row.decisions.values())})" for row in rows]
                yield Note(code, f"{says}: {counted(len(rows), 'decision')}, on {_some(shown)}.")
        for column, heading in self._own_headings.items():
            if shown := [_name(row) for row, name in self._passed_over if name == column]:
                yield Note(
                    "decisions-elsewhere",
                    f"The labels under {quote(heading)} were not taken as decisions, on "
                    f"{_some(shown)}.",
                    "If they are decisions, head their column 'decision' too.",
                )
        if for_new_sheet:
            yield from self._cells_left_behind()

    def _cells_left_behind(self) -> Iterator[Note]:
        listed = {
            (name, place)
            for name, decided in self.by_item.items()
            for place in (*decided, *self.variables[name].conflicts().tolist())
        }
        names = [
            _name(row)
            for row in self.rows
            if self._items.get(row) not in listed and any(map(row.cells.get, self._own_headings))
        ]
        if names:
            yield Note(
                "cells-not-carried",
                f"Your own cells on {_some(names)} remain only in the earlier sheet, since those "
                "are no longer conflicts, or not the same items.",
            )


def _name(row: Row) -> str:
    return quote(row.item) if row.item else row.place


def _some(texts: Sequence[str]) -> str:
    more = len(texts) - _MOST_NOTED
    return ", ".join(texts[:_MOST_NOTED]) + (f" and {more:,} more" if more > 0 else "")
