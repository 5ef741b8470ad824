"""The rows of people's decisions, from every file, sheet and column that holds some."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Number
from typing import Any, NamedTuple

from narwhals.dependencies import is_pandas_series

from accord.common.side_tables import as_written, open_side_file
from accord.data.errors import InputError, listing, quote
from accord.data.lazy import cached_property
from accord.data.messages import command
from accord.data.receipt import Note, Receipt
from accord.data.scale import bare, fold, tidy
from accord.data.source import Source, sources_of
from accord.final_labels.conflict_sheet import CHOICES
from accord.final_labels.conflicts import OWN_HEADINGS, Key
from accord.reading.assemble.gaps import MISSING
from accord.reading.formats.frames import table_of_frame
from accord.reading.formats.sheet import NoRowsError, Sheet
from accord.reading.formats.table import SET_MARK, Table, cell_text, with_repeats_numbered

_DECISION = re.compile(r"decision(duplicated)?\d*")  # also as pandas and Polars rename a second
_FINAL_ZERO = re.compile(r"-?\d+[.,][1-9]0")  # not 1.0, which pandas writes, nor 1,200
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, eq=False)
class DecisionTable:
    title: str  # blank in memory
    headings: Mapping[str, str]  # as written, under their folded form
    may_have_lost_zeros: bool = False  # a text file, which a spreadsheet may have saved

    @cached_property
    def before_decision(self) -> list[str]:
        """Where a sheet of conflicts has its raters."""
        names = list(self.headings)
        return names[: names.index("decision")]

    @cached_property
    def decision_columns(self) -> list[str]:
        rest = list(self.headings)[len(self.before_decision) :]
        return [name for name in rest if _DECISION.fullmatch(bare(name))]


@dataclass(frozen=True, eq=False)
class Row:
    table: DecisionTable
    place: str
    cells: Mapping[str, str]  # by folded heading
    numbers: frozenset[str] = frozenset()  # the headings of the cells that are numbers, not text

    def __str__(self) -> str:
        title = self.table.title
        return self.place.capitalize() + (f" of {title}" if title else "")

    @property
    def item(self) -> str:
        return self.cells.get("item", "")

    @property
    def variable(self) -> str:
        return self.cells.get("variable", "")

    @cached_property
    def key(self) -> Key:
        text = self.cells.get("key", "")
        return Key.parse("" if text.casefold() in MISSING else text)

    @cached_property
    def decisions(self) -> dict[str, str]:
        """Its filled cells of decisions, by heading."""
        return {name: self.cells[name] for name in self.table.decision_columns if self.cells[name]}

    def may_have_lost_zeros(self, heading: str) -> bool:
        """Whether the cell's 1.1 may have been typed as 1.10."""
        return heading in self.numbers or self.table.may_have_lost_zeros


class DecisionRows(NamedTuple):
    rows: Sequence[Row]
    notes: Sequence[Note] = ()


def decision_rows(given: Any) -> DecisionRows:
    """Return the filled rows of files, of a frame, or of a dict or series by item."""
    if is_pandas_series(given) or (isinstance(given, Mapping) and "decision" not in given):
        return DecisionRows(list(_rows_by_item(given)))
    if sources := sources_of(given):
        of_files = list(map(_rows_of_file, sources))
        return DecisionRows(
            [row for file in of_files for row in file.rows],
            [note for file in of_files for note in file.notes],
        )
    if getattr(given, "shape", (1,))[0] == 0:
        return DecisionRows([])
    rows = _rows_of(table_of_frame(given, {}, Receipt()), "")
    if rows is None:
        raise _lacks_columns("The table of decisions")
    return DecisionRows(rows)


def _lacks_columns(title: str) -> InputError:
    return InputError(
        f"{title} needs columns headed 'item' and 'decision'.",
        f"{command('reconcile')} writes such a sheet.",
    )


def _rows_by_item(decisions: Any) -> Iterator[Row]:
    table = DecisionTable("", {"item": "item", "decision": "decision"})
    for number, pair in enumerate(decisions.items(), 1):
        values = dict(zip(table.headings, pair, strict=True))
        yield Row(
            table,
            f"row {number}",
            {name: _filled(cell_text(value)) for name, value in values.items()},
            frozenset(name for name, value in values.items() if isinstance(value, Number)),
        )


def _filled(cell: str) -> str:
    return as_written(cell) if tidy(cell) or cell == SET_MARK else ""


def _rows_of_file(source: Source) -> DecisionRows:
    if source.head(4) in _WORKBOOK_STARTS:
        return _rows_of_workbook(source)
    rows = _rows_of(open_side_file(source), source.title)
    if rows is None:
        raise _lacks_columns(source.title)
    return DecisionRows(rows)


def _rows_of_workbook(source: Source) -> DecisionRows:
    from accord.reading.formats.workbook import number_cells, sheet_names

    names = sheet_names(source)
    by_sheet = {}
    for name in names:
        title = source.title + (f", sheet {quote(name)}" if set(names) - {name, CHOICES} else "")
        by_sheet[name] = _rows_of(open_side_file(source, name), title, number_cells(source, name))
    if all(rows is None for rows in by_sheet.values()):
        raise _lacks_columns(source.title)
    unread = [name for name, rows in by_sheet.items() if rows is None and name != CHOICES]
    message = (
        f"These sheets of {source.title} have no columns 'item' and 'decision', and were not "
        f"read: {listing(unread)}."
    )
    return DecisionRows(
        [row for rows in by_sheet.values() for row in rows or ()],
        [Note("decisions-unread", message)] if unread else [],
    )


def _is_header(cells: Sequence[str]) -> bool:
    names = set(map(fold, cells))
    return "decision" in names and not names.isdisjoint(("item", "key"))


def _rows_of(
    opened: object, title: str, is_number: Sequence[Sequence[bool]] | None = None
) -> list[Row] | None:
    """None if the columns are lacking. `is_number` is for each cell of a workbook's sheet."""
    if isinstance(opened, Table):
        return list(_rows_in(opened, title, is_number)) if _is_header(opened.headings) else None
    rows = opened.rows if isinstance(opened, Sheet) else ()
    header = next((number for number, row in enumerate(rows) if _is_header(row)), None)
    if header is None or not isinstance(opened, Sheet):
        return None
    with suppress(NoRowsError):  # there were no conflicts
        body = opened.table(header, header + 1)
        return list(_rows_in(body, title, is_number and is_number[header + 1 :]))
    return []


def _rows_in(table: Table, title: str, is_number: Sequence[Sequence[bool]] | None) -> Iterator[Row]:
    written = [as_written(table.name(place)) for place in range(len(table.headings))]
    names = with_repeats_numbered(map(fold, written))
    texts = [list(map(_filled, cells)) for cells in table.rows()]
    if is_number is None:
        is_number = [[kind.is_numeric() for kind in table.whole().dtypes]] * len(texts)
    # A spreadsheet drops all final zeros from a text file, so any that is left clears it.
    may_have_lost_zeros = table.file.separator is not None and not any(
        _FINAL_ZERO.fullmatch(cell) for cells in texts for cell in cells
    )
    headings = {
        name: heading if name == fold(heading) else heading + name[len(fold(heading)) :]
        for place, (name, heading) in enumerate(zip(names, written, strict=True))
        if table.headings[place] or any(cells[place] for cells in texts)
    }
    decision_table = DecisionTable(title, headings, may_have_lost_zeros)
    for position, (cells, are_numbers) in enumerate(zip(texts, is_number, strict=True)):
        if not any(cells) or list(map(fold, cells)) == list(map(fold, table.headings)):
            continue
        numbers = frozenset(name for name, flag in zip(names, are_numbers, strict=True) if flag)
        by_heading = dict(zip(names, cells, strict=True))
        row = Row(decision_table, table.place(position), by_heading, numbers)
        _refuse_two_tables(row, cells)
        yield row


def _refuse_two_tables(row: Row, cells: Sequence[str]) -> None:
    """The decisions of a second table, beside or below, would go to the first one's items."""
    repeats = (name for name in OWN_HEADINGS if name != "decision" and f"{name} (2)" in row.cells)
    if _is_header(cells) or any(row.cells[name] != row.cells[f"{name} (2)"] for name in repeats):
        raise InputError(
            f"{row} shows a second table of decisions, with other rows or columns.",
            "give each table a sheet or a file of its own.",
        )
