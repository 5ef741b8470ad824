"""Whether a row of decisions is still about its item, and the ratings that it showed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from accord.data.errors import listing, quote
from accord.data.lazy import cached_property
from accord.data.scale import fold, number_of, without_thousands
from accord.final_labels.conflicts import OWN_HEADINGS, UNNAMED, Fault, VariableItems
from accord.final_labels.decision_rows import DecisionTable, Row
from accord.final_labels.item_texts import plain

_TELLING_ROWS = 3  # so many changed rows are taken as a pattern
_SHIFTS = (-1, 1, -2, 2, -3, 3)  # by which ids move when a few items are removed or inserted


class Stale(Fault):
    """The row was decided on other ratings than there are now."""


class AnotherItem(Stale):
    """The row's id now names, or may name, another item."""


class Placed(NamedTuple):
    row: Row
    place: int  # of its item
    is_renamed: bool


def shown_texts(row: Row, variable: VariableItems) -> dict[str, str]:
    """Return the row's cells for the items' own columns, under the names of those."""
    shown = {}
    for column in variable.texts.columns:
        name = fold(column.name)
        if f"{name} (context)" in row.cells:
            shown[column.name] = row.cells[f"{name} (context)"]
        elif name in row.cells and name not in (*OWN_HEADINGS, *variable.rater_headings):
            shown[column.name] = row.cells[name]
    return shown


def _are_alike(cell: str, *spellings: str) -> bool:
    """Whether a cell shows a rating, perhaps in a spreadsheet's format for numbers."""
    readings = {plain(without_thousands(cell, decimal)) for decimal in ".,"}
    return not readings.isdisjoint(map(plain, spellings))


@dataclass(frozen=True)
class RowChecks:
    """One variable's rows. Those without a decision count too, as evidence on the others."""

    variable: VariableItems
    placed: Sequence[Placed]

    @cached_property
    def _ratings(self) -> dict[Row, dict[str, tuple[str, str]]]:
        """For each row and rater, the label as it is now: as read, and as typed."""
        chosen = np.array([place for _, place, _ in self.placed])
        given = self.variable.given(chosen)
        typed = self.variable.as_typed(chosen, given)
        return {
            row: {rater: (label, spelled[rater]) for rater, label in labels.items()}
            for (row, *_), labels, spelled in zip(self.placed, given, typed, strict=True)
        }

    @cached_property
    def _shown(self) -> dict[Row, dict[str, str]]:
        """For each row, the cells that may show ratings, by folded name."""
        shown = {}
        for row, *_ in self.placed:
            names = [name for name in row.table.before_decision if name not in OWN_HEADINGS]
            cells = {name.removesuffix(" (rater)"): row.cells[name] for name in names}
            if self.variable.source.raters and UNNAMED not in self.variable.rater_headings:
                pairs = (entry.partition(": ") for entry in cells.pop(UNNAMED, "").split("; "))
                cells |= {fold(rater): label for rater, _, label in pairs if label}
            shown[row] = cells
        return shown

    def _possible_names(self, row: Row) -> Iterator[tuple[str, str]]:
        """Yield each rater who is not in the row, with each stranger who has their label."""
        shown = self._shown[row]
        for rater, spellings in self._ratings[row].items():
            if row.key.ratings and fold(rater) not in shown:
                for name, cell in shown.items():
                    if name not in self.variable.rater_headings and _are_alike(cell, *spellings):
                        yield rater, name

    @cached_property
    def former_names(self) -> dict[Row, dict[str, str]]:
        """For each row, the names under which it shows raters who have since been renamed."""
        possible = {row: list(self._possible_names(row)) for row, *_ in self.placed}
        support = Counter(pair for pairs in possible.values() for pair in pairs)
        former: dict[Row, dict[str, str]] = {}
        for row, pairs in possible.items():
            names = former[row] = {}
            for rater, name in sorted(pairs, key=lambda pair: -support[pair]):
                if rater not in names and name not in names.values():
                    names[rater] = name
        return former

    @cached_property
    def changed(self) -> set[Row]:
        """The rows whose item has other ratings now."""
        chosen = np.array([place for _, place, _ in self.placed])
        changed = set()
        for (row, *_), texts in zip(self.placed, self.variable.id_texts(chosen), strict=True):
            ratings, shown, former = self._ratings[row], self._shown[row], self.former_names[row]
            if row.key.ratings:
                now = {rater: label for rater, (label, _) in ratings.items()}
                then = {former.get(rater, rater): label for rater, label in now.items()}
                holds = any(row.key.has_ratings(labels, texts) for labels in (now, then))
            else:  # a row that was typed in may show no rating at all
                holds = not any(map(shown.get, self.variable.rater_headings)) or all(
                    _are_alike(shown[fold(rater)], *spellings)
                    for rater, spellings in ratings.items()
                    if fold(rater) in shown
                )
            if not holds:
                changed.add(row)
        return changed

    @cached_property
    def lost_zeros(self) -> set[DecisionTable]:
        """The tables in which a spreadsheet made 1.1 of a rating or an id 1.10."""

        def pairs(row: Row, place: int) -> Iterator[tuple[str, str]]:
            yield row.item, self.variable.ids[place]
            for rater, (_, typed) in self._ratings[row].items():
                yield self._shown[row].get(fold(rater), typed), typed

        return {
            row.table
            for row, place, _ in self.placed
            if row.key.item
            for cell, text in pairs(row, place)
            if fold(cell) != fold(text)
            and number_of(cell) is not None
            and plain(cell) == plain(text)
        }

    @cached_property
    def _text_headings(self) -> dict[DecisionTable, str]:
        """Where a table has the items' text under another heading than the ratings do."""
        main = self.variable.texts.main
        if main is None:
            return {}
        sizes = Counter(row.table for row, *_ in self.placed)
        hits = Counter(
            (row.table, name)
            for row, *_ in self.placed
            if main.name not in shown_texts(row, self.variable)
            for name, cell in row.cells.items()
            if name not in OWN_HEADINGS and plain(cell) and plain(cell) in main.places
        )
        return {table: name for (table, name), count in hits.items() if 2 * count >= sizes[table]}

    @cached_property
    def _first_renumbered(self) -> int | None:
        """Where the ids merely count the items, the place from which they seem to have moved.

        Some rows would then still show their id's ratings, but only by chance.
        """
        ids = self.variable.ids
        numbers = [number_of("".join(filter(str.isdigit, name))) for name in (ids[0], ids[-1])]
        are_counted = not self._has_ids or numbers in ([0, len(ids) - 1], [1, len(ids)])
        row_at = dict(sorted({place: row for row, place, _ in self.placed}.items()))
        changed = [place for place, row in row_at.items() if row in self.changed]
        if not are_counted or len(changed) < 2:
            return None
        if 2 * len(changed) > len(row_at) and len(changed) >= _TELLING_ROWS:
            return 0
        for shift in _SHIFTS:
            if all(self._shows(row_at[place], place + shift) for place in changed[:_TELLING_ROWS]):
                before = [place for place in row_at if place < changed[0]]
                while before and self._shows(row_at[before[-1]], before[-1] + shift):
                    before.pop()
                return before[-1] + 1 if before else 0
        return None

    def _shows(self, row: Row, place: int) -> bool:
        """Whether the row's key is for ratings like those of this item."""
        if not 0 <= place < len(self.variable.ids):
            return False
        return row.key.has_ratings(self.variable.given(np.array([place]))[0], ())

    @property
    def _has_ids(self) -> bool:
        return self.variable.ratings.items.explicit

    def check(self, row: Row, place: int, is_renamed: bool) -> None:
        """Raise the row's fault, if its decision may not be taken for this item."""
        is_same = self._check_text(row, place)
        if row in self.changed:
            ratings = self._ratings[row].items()
            shown = listing((f"{rater}: {typed}" for rater, (_, typed) in ratings), 4)
            fault = Stale if is_same or self._has_ids else AnotherItem
            also = "" if self._has_ids else ", or its text"
            raise fault(f"its ratings have changed since{also}. They are now {shown}.")
        if is_renamed and self.changed:
            raise AnotherItem("the sheet shows other ratings, and may be for another variable.")
        first = self._first_renumbered
        if not is_same and first is not None and place >= first:
            raise AnotherItem(
                "other rows show the ratings of other items, as if ids were renumbered."
            )

    def _check_text(self, row: Row, place: int) -> bool:
        """Return whether a text shows that the row is about this item."""
        shown: Mapping[str, str] = shown_texts(row, self.variable)
        main = self.variable.texts.main
        if main and row.table in self._text_headings:
            shown = {**shown, main.name: row.cells[self._text_headings[row.table]]}
        is_unchanged = bool(row.key.text) and row.key.text == self.variable.text_digest(place)
        is_same, difference = self.variable.texts.evidence(shown, place, is_unchanged)
        if is_same is None and main and row.key.text and not shown.get(main.name):
            is_same, difference = False, f"its {quote(main.name)} has changed since"
        if is_same is False:
            raise AnotherItem(
                f"{difference}, so the id may now name another item. If it does not, copy that "
                "cell from the ratings."
            )
        return bool(is_same)
