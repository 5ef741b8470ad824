"""People's decisions, matched to the items and checked against their ratings and their scale."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from accord.data.errors import InputError, counted, listing, quote
from accord.data.lazy import cached_property
from accord.data.messages import command, option
from accord.data.receipt import Note
from accord.data.scale import find, fold, number_of
from accord.data.text import text_of
from accord.final_labels.conflicts import VariableItems, split_key
from accord.options.declarations import parse_merge
from accord.reading.assemble.labels import TRUTH_VALUES
from accord.reading.formats.table import EMPTY_SET

_MOST_NAMED = 8

_NO_DECISIONS = Note("no-decisions", "The column 'decision' is empty in every row of the sheet.")


class Decisions(NamedTuple):
    by_item: Mapping[str, Mapping[int, str]]  # by variable, and by the item's place
    notes: Sequence[Note] = ()


class _Fault(Exception):
    """What is wrong with one row of decisions."""


class _Stale(_Fault):
    """The row was decided on other ratings than there are now."""


class _OfAnotherVariable(_Fault):
    """The row belongs to a variable that was not asked for."""


def choices(variable: VariableItems) -> Sequence[str]:
    """What a decision may be. For sets, any of these labels; for measurements, any number."""
    scale = variable.ratings.scale
    if scale.measured:
        return ()
    return scale.categories if scale.sets is None else scale.members


def _label(text: str, variable: VariableItems, takes_numbers: bool) -> str:
    """The label, set of labels or number that a decision's text stands for."""
    scale = variable.ratings.scale
    allowed = choices(variable)
    merges = map(parse_merge, variable.options.scale.merge)
    merged = {fold(member): name for members, name in merges for member in members}

    def label_for(word: str) -> str:
        word = merged.get(fold(word), word)
        spellings = (
            word.strip(),
            TRUTH_VALUES.get(fold(word)),
            *(spelling for spelling, value in TRUTH_VALUES.items() if value == fold(word)),
        )
        for spelling in filter(None, spellings):
            if (place := find(spelling, allowed)) is not None:
                return allowed[place]
        if close := get_close_matches(fold(word), {fold(label): label for label in allowed}, 1):
            advice = f"Did you mean {quote(allowed[find(close[0], allowed) or 0])}?"
        else:
            advice = f"If it is a label that no rater used, list it in {option('categories')}."
        raise _Fault(f"{quote(word.strip())} is not one of {listing(allowed, 8)}. {advice}")

    if scale.sets is not None:
        words = [] if fold(text) == EMPTY_SET else text.split(variable.voting.separator)
        return variable.voting.set_named(list({label_for(word) for word in words if word.strip()}))
    if scale.measured or (takes_numbers and scale.values):
        if (value := number_of(text.strip())) is None:
            raise _Fault(f"{quote(text)} is not a number.")
        low, high = variable.ends
        room = high - low if scale.measured else 0
        if not low - room <= value <= high + room:
            raise _Fault(f"{quote(text)} lies outside the ratings' range ({low:g} to {high:g}).")
        return text_of(value)
    return label_for(text)


@dataclass(frozen=True)
class _Index:
    """Finds the item that a row of decisions is about, by its key or else by its id."""

    variables: Mapping[str, VariableItems]

    @cached_property
    def by_key(self) -> dict[str, tuple[str, int]]:
        return {
            key: (name, place)
            for name, variable in self.variables.items()
            for place, key in enumerate(variable.item_keys(np.arange(len(variable.ids))))
        }

    @cached_property
    def by_id(self) -> dict[tuple[str, str], list[int]]:
        places = defaultdict(list)
        for name, variable in self.variables.items():
            for place, item in enumerate(variable.ids):
                places[name, fold(item)].append(place)
        return dict(places)

    def item_of(self, cells: Mapping[str, str]) -> tuple[str, int]:
        item = fold(cells.get("item", ""))
        key, _ = split_key(cells.get("key", ""))
        if key in self.by_key:
            name, place = self.by_key[key]
            ids = self.variables[name].ids
            # A spreadsheet may have dropped an id's zeros, but must not have moved it.
            if (name, item) in self.by_id and item.lstrip("0") != fold(ids[place]).lstrip("0"):
                raise _Fault(
                    f"its key belongs to {quote(ids[place])}, so the columns were sorted apart."
                )
            return name, place
        name = self._variable_of(cells.get("variable", ""))
        places = self.by_id.get((name, item), [])
        if len(places) != 1:
            raise _Fault(
                f"{'several items are' if places else 'no item is'} named "
                f"{quote(cells.get('item', ''))}."
            )
        return name, places[0]

    def _variable_of(self, cell: str) -> str:
        first, *others = self.variables
        known_as = [variable.known_as for variable in self.variables.values()]
        if not others and not (cell and known_as[0]):
            return first
        if (place := find(cell, known_as)) is not None:
            return [first, *others][place]
        options = self.variables[first].options
        if cell and (options.reading.variables or options.scale.codebook or not others):
            raise _OfAnotherVariable
        raise _Fault(f"its variable, {quote(cell)}, is not one of {listing(known_as)}.")


def _has_lost_zeros(cells: Mapping[str, str], ratings: Mapping[str, str]) -> bool:
    """Whether a spreadsheet took a code such as 1.10 for the number 1.1, as it does in a CSV."""
    pairs = ((fold(cells.get(fold(rater), label)), fold(label)) for rater, label in ratings.items())
    return any(
        in_sheet != rated
        and number_of(in_sheet) is not None
        and number_of(in_sheet) == number_of(rated)
        for in_sheet, rated in pairs
    )


def _check_spelling(label: str, variable: VariableItems) -> None:
    value = number_of(label)
    if value is None:
        return
    twins = [name for name in choices(variable) if name != label and number_of(name) == value]
    if twins:
        raise _Fault(
            f"{quote(label)} may have been {quote(twins[0])}, since a spreadsheet took the labels "
            "for numbers. Use the .xlsx sheet."
        )


def _check_ratings(cells: Mapping[str, str], key: str, ratings: Mapping[str, str]) -> None:
    if digest_in_sheet := split_key(cells.get("key", ""))[1]:
        has_changed = digest_in_sheet != split_key(key)[1]
    else:
        has_changed = any(
            fold(cells.get(fold(rater), label)) != fold(label) for rater, label in ratings.items()
        )
    if has_changed:
        shown = listing((f"{rater}: {label}" for rater, label in ratings.items()), 4)
        raise _Stale(f"its ratings have changed since, or its text. They are now {shown}.")


def match_decisions(
    rows: Sequence[tuple[str, Mapping[str, str]]],
    variables: Mapping[str, VariableItems],
    takes_numbers: bool,
    skips_stale: bool = False,
) -> Decisions:
    """The decisions in these rows. One made on other ratings is a fault, unless `skips_stale`."""
    index = _Index(variables)
    faults: dict[str, _Fault] = {}
    matched: dict[str, list[tuple[int, str, Mapping[str, str]]]] = defaultdict(list)
    for place, cells in rows:
        try:
            name, item = index.item_of(cells)
            matched[name].append((item, place, cells))
        except _Fault as fault:
            if cells["decision"].strip():
                faults[place] = fault
    decisions: dict[str, dict[int, str]] = {name: {} for name in variables}
    for name, decided_rows in matched.items():
        variable = variables[name]
        chosen = np.array([item for item, *_ in decided_rows])
        given = variable.given(chosen)
        lines = list(zip(decided_rows, variable.keys(chosen, given), given, strict=True))
        is_mangled = any(_has_lost_zeros(cells, ratings) for (*_, cells), _, ratings in lines)
        for (item, place, cells), key, ratings in lines:
            if not cells["decision"].strip():
                continue
            try:
                _check_ratings(cells, key, ratings)
                label = _label(cells["decision"], variable, takes_numbers)
                if is_mangled:
                    _check_spelling(label, variable)
                if decisions[name].setdefault(item, label) != label:
                    raise _Fault("another row decides it otherwise.")
            except _Fault as fault:
                faults[place] = type(fault)(f"item {quote(variable.ids[item])}: {fault}")
    kinds = Counter(map(type, faults.values()))
    refused = (_Fault,) if skips_stale else (_Fault, _Stale)
    lines_refused = [
        f"{place.capitalize()}, {faults[place]}"
        for place, _ in rows
        if type(faults.get(place)) in refused
    ]
    if lines_refused:
        raise _refusal(lines_refused, bool(kinds[_Stale]) and not skips_stale)
    notes = []
    if rows and not faults and not any(decisions.values()):
        notes.append(_NO_DECISIONS)
    if kinds[_Stale]:
        message = f"Decisions on ratings that have since changed were not kept ({kinds[_Stale]:,})."
        notes.append(Note("decisions-stale", message))
    if unused := kinds[_OfAnotherVariable]:
        notes.append(
            Note("other-variables", f"Decisions on other variables ({unused:,}) were not used.")
        )
    return Decisions(decisions, notes)


def _refusal(faults: list[str], are_stale: bool) -> InputError:
    unnamed = len(faults) - _MOST_NAMED
    more = [f"And {unnamed:,} more."] if unnamed > 0 else []
    hint = "correct those rows."
    if are_stale:
        hint = (
            f"{command('reconcile')} with {option('decisions')} writes a new sheet, which keeps "
            "the decisions that still hold."
        )
    lines = [f"{counted(len(faults), 'decision')} cannot be taken:", *faults[:_MOST_NAMED], *more]
    return InputError("\n".join(lines), hint)
