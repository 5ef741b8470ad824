"""Finds the item that a row of decisions is about, by its key or else by its id."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from accord.data.errors import listing, quote
from accord.data.lazy import cached_property
from accord.data.scale import find, fold, number_of
from accord.data.text import text_of
from accord.final_labels.conflicts import Fault, VariableItems, item_key
from accord.final_labels.decision_rows import Row
from accord.final_labels.row_checks import shown_texts
from accord.reading.assemble.ids import in_one_spelling


class ItemGone(Fault):
    """The row came from a sheet of conflicts, and its item has since been removed."""


class OfAnotherVariable(Fault):
    """The row belongs to a variable that was not asked for."""


class Match(NamedTuple):
    variable: str
    place: int
    is_renamed: bool = False  # the sheet was made for a variable of another name, or of none


@dataclass(frozen=True)
class _Ids:
    """One variable's items by their ids, which a row may spell in another way."""

    variable: VariableItems
    typed: Sequence[str]  # the ids in all the rows

    @cached_property
    def _keys(self) -> dict[str, tuple[str, str | float]]:
        """For each id: itself in one spelling, and what a spreadsheet would make of it."""
        ids = list(dict.fromkeys([*self.variable.ids, *self.typed]))
        spelled = in_one_spelling(pl.Series(ids, dtype=pl.String))
        return {
            name: (key, key if (value := number_of(key)) is None else value)
            for name, key in zip(ids, spelled, strict=True)
        }

    @cached_property
    def _places(self) -> dict[str | float, list[int]]:
        places = defaultdict(list)
        for place, name in enumerate(self.variable.ids):
            places[self._keys[name][1]].append(place)
        return dict(places)

    def alike(self, typed: str) -> list[int]:
        """Return the items that have this id, or one that is the same number."""
        return self._places.get(self._keys[typed][1], [])

    def named(self, typed: str) -> list[int]:
        """Return the items that have this very id; or else have it in another spelling."""
        ids, alike = self.variable.ids, self.alike(typed)
        exact = [place for place in alike if ids[place] == typed]
        return exact or [p for p in alike if self._keys[ids[p]][0] == self._keys[typed][0]]


@dataclass(frozen=True)
class ItemFinder:
    variables: Mapping[str, VariableItems]
    rows: Sequence[Row]

    @cached_property
    def _by_key(self) -> dict[str, Match]:
        return {
            key: Match(name, place)
            for name, variable in self.variables.items()
            for key, place in variable.places_by_key().items()
        }

    @cached_property
    def _ids(self) -> dict[str, _Ids]:
        typed = [row.item for row in self.rows]
        return {name: _Ids(variable, typed) for name, variable in self.variables.items()}

    def match(self, row: Row) -> Match:
        if not row.key.item:
            name = self._variable_of(row)
            return Match(name, self._by_id(row, name))
        if (match := self._by_key.get(row.key.item)) is None:
            return self._despite_its_key(row)
        item, ids = self.variables[match.variable].ids[match.place], self._ids[match.variable]
        # A spreadsheet may have made a number or a date of an id, but must not have moved it.
        if row.item != item and ids.alike(row.item) and match.place not in ids.alike(row.item):
            raise Fault(f"its key belongs to {quote(item)}, so the columns were sorted apart.")
        known_as = [variable.known_as for variable in self.variables.values()]
        named = find(row.variable, known_as)
        if row.variable and named not in (None, list(self.variables).index(match.variable)):
            raise Fault(
                f"its key belongs to {quote(match.variable)}, so the columns were sorted apart."
            )
        return match

    def _despite_its_key(self, row: Row) -> Match:
        """No item has the key. It must at least be the key of the row's own id and variable."""
        name = self._variable_of(row)
        variable, ids = self.variables[name], self._ids[name]
        is_its_own = row.key.item == item_key(row.variable, row.item)
        if not (places := ids.named(row.item)):
            raise ItemGone
        if is_its_own and len(places) == 1:
            if variable.ids[places[0]] != row.item and self._is_gone_beside(row, name, places[0]):
                raise ItemGone
            return Match(name, places[0], fold(row.variable) != fold(variable.known_as))
        in_groups = (item_key(row.variable, row.item, cell) for cell in row.cells.values())
        if variable.ratings.items.group and row.key.item in in_groups:
            raise ItemGone
        raise Fault(
            f"its key is not that of item {quote(row.item)}, so the row may be about another. "
            "Read the ratings with the options that made the sheet."
        )

    def _is_gone_beside(self, row: Row, name: str, place: int) -> bool:
        """Whether 007 was not respelled as 7, since the sheet had both."""
        key = item_key(row.variable, self.variables[name].ids[place])
        return key in self._keys_in_rows

    @cached_property
    def _keys_in_rows(self) -> set[str]:
        return {row.key.item for row in self.rows}

    def _by_id(self, row: Row, name: str) -> int:
        variable, ids = self.variables[name], self._ids[name]
        if not row.item:
            raise Fault("it names no item.")
        places = named = ids.named(row.item)
        value = number_of(row.item)
        is_bare_number = value is not None and fold(row.item) == text_of(value)
        if is_bare_number and row.may_have_lost_zeros("item"):
            places = ids.alike(row.item)
        if len(places) == 1 and named:
            return places[0]
        shown = shown_texts(row, variable)
        is_same = {place: variable.texts.evidence(shown, place, False).is_same for place in places}
        left = [place for place in places if is_same[place] is not False]
        if len(left) == 1 and (left[0] in named or len(places) > 1 or is_same[left[0]]):
            return left[0]
        if twins := [variable.ids[place] for place in places if place not in named]:
            raise Fault(
                f"the id {quote(row.item)} may have been {quote(twins[0])}, since a spreadsheet "
                "takes both for one number. Use a sheet with keys, or a workbook with ids as text."
            )
        if places:
            raise Fault(f"several items are named {quote(row.item)}.")
        # A row that shows its item was copied from the ratings, so its id is no slip of the hand.
        if any(shown.values()) or any(fold(r) in row.cells for r in variable.source.raters or ()):
            raise ItemGone
        raise Fault(f"no item is named {quote(row.item)}. If it was removed, delete the row.")

    @cached_property
    def _named_in_rows(self) -> set[str]:
        return {fold(row.variable) for row in self.rows}

    def _variable_of(self, row: Row) -> str:
        names = list(self.variables)
        known_as = [variable.known_as for variable in self.variables.values()]
        first = self.variables[names[0]]
        if len(names) == 1 and not row.variable:
            return names[0]
        if known_as == [""]:
            if not (heading := first.label_heading) and len(self._named_in_rows - {""}) == 1:
                return names[0]
            known_as = [heading]
        if (place := find(row.variable, known_as)) is not None:
            return names[place]
        were_chosen = first.options.reading.variables or first.options.scale.codebook
        if row.variable and any(known_as) and (were_chosen or len(names) == 1):
            raise OfAnotherVariable
        if not any(known_as):
            raise Fault(f"it is for {quote(row.variable)}, and the ratings name no variable.")
        raise Fault(f"its variable, {quote(row.variable)}, is not one of {listing(known_as)}.")
