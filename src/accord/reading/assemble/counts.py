"""Builds `Ratings` from a table of counts or a cross-table, and checks the totals that it gives."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accord.data import limits
from accord.data.errors import InputError, LimitError, listing, quote
from accord.data.items import Items, listed
from accord.data.matrices import Array, code_type, compact, distinct_rows, matrix
from accord.data.messages import option
from accord.data.ratings import Ratings
from accord.data.reading import Reading, Variable
from accord.data.receipt import Note, Receipt
from accord.data.rows import Counts, Grid
from accord.data.scale import Scale, find, fold, number_of, without_thousands
from accord.reading.assemble.gaps import means_missing
from accord.reading.assemble.labels import declared_scale
from accord.reading.assemble.ratings import Coded, keyed_to_rows, without_empty_rows
from accord.reading.formats.table import Table

_TOTAL = re.compile(r"(row |column |category |grand |sub ?)?(totals?|sum)( \d+)?:?")
_ROUNDING = 0.0051  # of a share that was typed with two decimals


def category_names(headings: Sequence[str], variable: Variable) -> list[str]:
    """The headings of a counts table, in the declared spelling where they have one."""
    declared = variable.categories or ()
    if not any(headings) and len(declared) >= len(headings):
        return list(declared[: len(headings)])
    names = [heading or str(place + 1) for place, heading in enumerate(headings)]
    bare = [re.sub(r"(?i)^(category|cat|class)[ _:.-]*", "", name) for name in names]
    return [
        short if find(name, declared) is None and find(short, declared) is not None else name
        for name, short in zip(names, bare, strict=True)
    ]


def count_table(coded: Coded, codes: Array | None = None) -> Array:
    """The numbers that these codes stand for, or else all the cells; a blank is zero."""
    spellings, variable = coded.cells.spellings, coded.variable
    codes = np.column_stack(coded.cells.columns) if codes is None else codes
    values = np.zeros(len(spellings))
    for code in compact(codes.ravel("K"), len(spellings))[0].tolist():
        text = spellings[code]
        key = fold(without_thousands(text, variable.decimal))
        # A 9 that heads the column of gaps is still a count in a cell.
        if means_missing(key) or (text in variable.missing and text not in coded.headings):
            continue
        if (value := number_of(key)) is None or value < 0 or value % 1:
            raise InputError(
                f"A count must be a whole number, 0 or more, but {coded.place_of(text)} "
                f"holds {quote(text)}.",
                f"correct the cell. If the columns are raters, use {option('layout', 'wide')}.",
            )
        if value > limits.COUNT or (key.isdigit() and int(key) > limits.COUNT):
            raise LimitError(f"The count in {coded.place_of(text)} is past the limit of 2^53.")
        values[code] = value
    return np.asarray(values[codes])


def counts_scale(names: Sequence[str], variable: Variable) -> tuple[Scale, Array]:
    """Return the scale that the columns declare, and each one's category; -1 means 'not rated'."""
    missing = set(map(fold, variable.missing))
    kept = [name for name in names if fold(name) not in missing]
    if len(set(kept)) < len(kept):
        raise InputError(f"Two columns name the same category, among {listing(kept)}.")
    scale = declared_scale(variable.categories or kept)
    exact = {name: place for place, name in enumerate(scale.categories)}
    codes = []
    for name in names:
        place = exact.get(name) if name in exact else find(name, scale.categories)
        if place is None and fold(name) not in missing:
            raise InputError(
                f"{quote(name)} heads counts, but is not one of the declared categories "
                f"({listing(scale.categories)}).",
                f"add it to {option('categories')}, or give it to {option('missing')} if it means "
                "'not rated'.",
            )
        codes.append(-1 if place is None else place)
    return scale, np.array(codes)


def check_sum(total: float) -> None:
    if total > limits.COUNT:
        raise LimitError("The counts add up to more than 2^53, which is the limit.")


def _with_gaps(receipt: Receipt, names: Sequence[str], codes: Array, totals: Array) -> Receipt:
    """Return the receipt with the votes under each heading that means 'not rated'."""
    gaps = Counter[str]()
    for place in np.flatnonzero((codes < 0) & (totals > 0)).tolist():
        gaps[names[place]] += int(totals[place])
    return replace(receipt, gaps=tuple(sorted(gaps.items())))


def from_counts(coded: Coded, names: Sequence[str]) -> Ratings:
    distinct = distinct_rows(coded.cells.codes, len(coded.cells.spellings))
    table = count_table(coded, distinct.rows)
    frequency, items = keyed_to_rows(coded.items, distinct)
    check_sum(frequency @ table.sum(1))
    scale, codes = counts_scale(names, coded.variable)
    receipt = _with_gaps(coded.receipt, names, codes, frequency @ table)
    if codes.tolist() != list(range(len(scale))):
        row, column = np.nonzero(table * (codes >= 0))
        table = matrix(row, codes[column], table[row, column], (len(table), len(scale)))
    ratings = Ratings(scale, None, Counts(table), frequency, items, receipt)
    return without_empty_rows(ratings, coded.item_hash)


def from_cross_table(coded: Coded, across: Sequence[str]) -> Ratings:
    """Return two raters' ratings: one's labels down the side, the other's across the top."""
    table, down = count_table(coded), across
    if coded.item_hash is not None:
        rows = np.flatnonzero((coded.item_hash != 0) & np.any(coded.cells.columns, axis=0))
        table, down = table[rows], coded.items.ids(rows)
    elif len(table) != len(across):
        raise InputError("A cross-table without row names must be square.")
    check_sum(table.sum())
    extra = [name for name in down if find(name, across) is None]
    if len(extra) == len(down) or len(set(down)) < len(down):
        raise InputError(
            f"A cross-table's rows ({listing(down)}) must name its columns ({listing(across)}).",
            f"use the same labels for both, or {option('layout', 'counts')} if rows are items.",
        )
    scale, _ = counts_scale([*across, *extra], coded.variable)
    declared = replace(coded.variable, categories=tuple(scale.categories))
    if extra and coded.variable.categories is None:
        scale = replace(scale, ordered=scale.values is not None)
    row, column = np.nonzero(table)
    down_codes, top_codes = (counts_scale(side, declared)[1] for side in (down, across))
    totals = np.append(table.sum(1), table.sum(0))
    receipt = _with_gaps(coded.receipt, [*down, *across], np.append(down_codes, top_codes), totals)
    frequency, cells = table[row, column].astype(np.int64), np.arange(len(row))
    names = [f"{down[a]} / {across[b]}" for a, b in np.argwhere(table).tolist()]
    items = Items(cells, cells, listed(names), count=frequency)
    pairs = np.column_stack([down_codes[row], top_codes[column]])
    grid = Grid(pairs.astype(code_type(len(scale))))
    ratings = Ratings(scale, ("rows", "columns"), grid, frequency, items, receipt)
    return without_empty_rows(ratings, None)


def check_totals(coded: Coded, table: Table, reading: Reading) -> Coded:
    width = len(reading.places("ratings"))
    length = len(coded) - reading.footer_rows
    if width == len(coded.headings) and not reading.footer_rows and not table.complete:
        return coded
    cells = coded.cells
    is_heading = [text in coded.headings and number_of(text) is None for text in cells.spellings]
    rows = np.flatnonzero(~np.array(is_heading)[cells.columns[0][:length]])
    numbers = count_table(coded.take(rows))
    sums = numbers[:, :width].sum(1)
    if width < len(coded.headings):
        is_wrong = (cells.columns[width][rows] > 0) & (numbers[:, width] != sums)
        if is_wrong.any():
            row = int(is_wrong.argmax())
            raise InputError(
                f"The counts in {coded.place(rows[row])} add up to {sums[row]:g}, but its "
                f"{quote(coded.headings[width])} says {numbers[row, width]:g}.",
                "correct the row.",
            )
    named = np.arange(0 if table.complete else length, len(coded))
    for row, name in zip(named.tolist(), coded.items.ids(named), strict=True):
        if _TOTAL.fullmatch(fold(name)):
            _check_row_of_totals(coded, row, name, numbers.sum(0) if row >= length else None)
    left_out = {n: column for n, column in enumerate(reading.columns) if column.reason}
    stated = [n for n, column in left_out.items() if "agreement" in fold(column.heading)]
    shares = np.array(table.sample[stated[0]])[rows].tolist() if stated and table.complete else []
    for row, (counts, cell) in enumerate(zip(numbers[:, :width], shares, strict=False)):
        if (share := number_of(cell.strip(" %"))) is None or sums[row] < 2:
            continue
        agreeing = counts @ (counts - 1) / (sums[row] * (sums[row] - 1))
        if min(abs(share - agreeing), abs(share / 100 - agreeing)) > _ROUNDING:
            message = (
                f"The agreement column says {share:g} in row {row + 1} of the counts, where the "
                f"share of agreeing pairs is {agreeing:.4f}. The column was not used."
            )
            return replace(coded, receipt=coded.receipt.noting(Note("agreement-differs", message)))
    return coded


def _check_row_of_totals(coded: Coded, row: int, name: str, sums: Array | None) -> None:
    if sums is None:
        raise InputError(
            f"There is a {quote(name)} in {coded.place(row)}, among the items.",
            "remove it; only a last row of totals can be checked.",
        )
    for column, (codes, total) in enumerate(zip(coded.cells.columns, sums, strict=True)):
        text = without_thousands(coded.cells.spellings[codes[row]], coded.variable.decimal)
        if (value := number_of(text.strip())) not in (None, total):
            raise InputError(
                f"The {quote(name)} in {coded.place_of_cell(row, column)} is {value:g}, "
                f"but the counts above it add up to {total:g}.",
                "correct the counts or the total.",
            )
