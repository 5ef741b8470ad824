"""Steps that make several rows of one: unnesting lists, and stacking numbered columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain, zip_longest
from typing import Any

import numpy as np
import polars as pl

from accord.data.errors import InputError, OptionError, listing, quote
from accord.data.messages import option
from accord.data.reading import POSITION, SLOT
from accord.data.scale import bare, find, fold
from accord.reading.assemble.ids import id_text
from accord.reading.formats.frames import as_series
from accord.reading.formats.table import SET_MARK, entries_of, with_repeats_numbered
from accord.reading.steps.rows import Column, Rows

Slots = Mapping[str, Mapping[str, int]]  # for each new column, the place of its cells in each slot


def unnested(rows: Rows, paths: Sequence[str]) -> Rows:
    """Return a row for each entry. Lists at one depth, as raters and labels, run side by side."""
    levels = (_lists_along(path, rows) for path in paths)
    for lists in zip_longest(*levels):
        names = list(dict.fromkeys(filter(None, lists)))
        rows = _with_entries_as_rows(rows, {name: _columns_of_list(rows, name) for name in names})
    return rows


def _lists_along(path: str, rows: Rows) -> list[str]:
    """Return those beginnings of the path that are lists; a dot may also be part of a heading."""
    *outer, _ = accumulate(path.split("."), "{}.{}".format)
    headings = set(map(fold, (*rows.headings, *rows.opened.flattened)))
    first = next((n for n, name in enumerate(outer) if fold(name) in headings), len(outer))
    return [*outer[first:], path]


def _columns_of_list(rows: Rows, name: str) -> list[int]:
    """Return the list's column, or one for each field of its objects; none for a lone object."""
    prefix = fold(name) + "."
    fields = [n for n, heading in enumerate(rows.headings) if fold(heading).startswith(prefix)]
    if fields and fold(name) not in map(fold, rows.headings):
        return [n for n in fields if _holds_lists(rows.columns[n])]
    (place,) = rows.places("unnest", [name])
    if name not in rows.opened.flattened and not _holds_lists(rows.columns[place]):
        if any(name.startswith(h.removesuffix("#")) for h in rows.headings if h.endswith(POSITION)):
            return []  # a field of the objects in a list that is already unnested
        raise OptionError(f"{option('unnest')} names {quote(name)}, which holds no lists.")
    return [place, *(fields if name in rows.opened.flattened else ())]


def _holds_lists(column: Column) -> bool:
    return any(entries_of(text) is not None for text in id_text(column.cells) if text)


def _with_entries_as_rows(rows: Rows, lists: Mapping[str, Sequence[int]]) -> Rows:
    parsed = {place: _Lists(rows.columns[place]) for place in chain(*lists.values())}
    if not parsed:
        return rows
    lengths = np.max([column.lengths for column in parsed.values()], axis=0)
    for column in parsed.values():
        if (uneven := np.flatnonzero((column.lengths != lengths) & (column.lengths > 0))).size:
            where = rows.opened.place(int(rows.origin[uneven[0]]))
            raise InputError(f"The lists in {listing(lists)} differ in length in {where}.")
    row = np.repeat(np.arange(len(lengths)), lengths)
    position = np.arange(len(row)) - (np.cumsum(lengths) - lengths)[row]
    rows = rows.dropping("rows with an empty list", lengths == 0).take(row)
    columns = list(rows.columns)
    for place, column in parsed.items():
        chosen = np.where(column.lengths[row] > 0, column.starts[row] + position, -1)
        columns[place], *fields = (entries.at(chosen) for entries in column.entries)
        columns += fields
    positions = (Column(name + POSITION, pl.Series(position + 1)) for name in lists if lists[name])
    return replace(rows, columns=columns).adding(*positions)


class _Lists:
    """A column of lists. Its `entries`, with a column for each field, end in a blank."""

    def __init__(self, column: Column) -> None:
        texts = id_text(column.cells)
        if (texts.str.ends_with(SET_MARK) | (texts == "")).all():  # plain lists need no parsing
            split = texts.set(texts == SET_MARK, "").str.split(SET_MARK)
            self.entries = [Column(column.heading, split.explode(empty_as_null=False))]
            sizes = split.list.len().to_numpy().astype(int)  # with a blank after the last mark
            self.lengths, self.starts = sizes - 1, np.cumsum(sizes) - sizes
            return
        distinct = texts.unique(maintain_order=True)  # each is parsed once
        code = texts.cast(pl.Enum(distinct)).to_physical().to_numpy()
        lists = [
            ([text] if text else []) if (entries := entries_of(text)) is None else entries
            for text in distinct.to_list()
        ]
        sizes = np.array(list(map(len, lists)))
        self.entries = list(_fields(column.heading, [*chain.from_iterable(lists), None]))
        self.lengths, self.starts = sizes[code], (np.cumsum(sizes) - sizes)[code]


def _fields(heading: str, values: list[Any]) -> Iterator[Column]:
    """A column of the plain values, and then one for each field of those that are objects."""
    if dict not in set(map(type, values)):
        yield Column(heading, as_series(values))
        return
    objects = [value if type(value) is dict else {} for value in values]
    yield Column(heading, as_series([None if type(value) is dict else value for value in values]))
    for key in dict.fromkeys(chain.from_iterable(objects)):
        yield from _fields(f"{heading}.{key}", [fields.get(key) for fields in objects])


def slots_of(rows: Rows, stems: Sequence[str]) -> Slots:
    """Return each stem's columns. `left` fits left1 and 1_left; in `*_score`, * is the slot."""
    slots = {}
    for stem in stems:
        slot_at = [_slot_in(heading, stem) for heading in rows.headings]
        names = with_repeats_numbered(filter(None, slot_at))
        places = dict(zip(names, (n for n, slot in enumerate(slot_at) if slot), strict=True))
        if not places:
            raise OptionError(
                f"{option('stack')} names {quote(stem)}, but no column is so headed with a number.",
                f"the columns are {listing(rows.headings, 12)}.",
            )
        # The first may have no number: score and score2, or score and score.1 as pandas has them.
        slot, place = next(iter(places.items()))
        first = find(stem, rows.headings[:place])
        if first is not None and (slot == "2" or rows.headings[place].endswith(".1")):
            places = {str(int(slot) - 1): first} | places
        slots[stacked_heading(stem)] = places
    return slots


def stacked_heading(stem: str) -> str:
    """The heading of the column that a stem's columns become."""
    return stem.replace("*", "").strip(" _.-")


def _slot_in(heading: str, stem: str) -> str | None:
    if "*" in stem:
        match = re.fullmatch("(.*)".join(map(re.escape, stem.split("*"))), heading, re.IGNORECASE)
        return match and (fold(match[1].strip(" _.-")) or "first")
    for number in re.finditer(r"\d+", heading):
        if bare(heading[: number.start()] + heading[number.end() :]) == bare(stem):
            return number[0].lstrip("0") or "0"
    return None


def stacked(rows: Rows, slots: Slots) -> Rows:
    """A row for each slot that is filled. A new column takes the place of the first it gathers."""
    names = list(dict.fromkeys(chain(*slots.values())))
    length = len(rows.origin)
    row, slot = np.divmod(np.arange(length * len(names)), len(names))
    blank, gathered = pl.repeat("", length, eager=True), {}
    for heading, places in slots.items():
        parts = [id_text(rows.columns[places[n]].cells) if n in places else blank for n in names]
        cells = pl.concat(parts, rechunk=True).gather(slot * length + row)
        first = min(places.values())
        gathered[first] = Column(heading, cells, rows.columns[first].source)
    used = np.flatnonzero(Rows(rows.opened, list(gathered.values()), row).are_filled())
    taken = {place for places in slots.values() for place in places.values()}
    columns = []
    for place, column in enumerate(rows.columns):
        if place in gathered:
            columns.append(gathered[place].at(used))
        elif place not in taken:
            suffix = "" if find(column.heading, list(slots)) is None else " (not stacked)"
            columns.append(column.at(row[used])._replace(heading=column.heading + suffix))
    numbers = Column(SLOT, pl.Series(names).gather(slot[used]))
    return Rows(rows.opened, [*columns, numbers], rows.origin[row[used]])
