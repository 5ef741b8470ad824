"""Builds `Ratings` from a table of counts, or from a cross-table."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accord.model import limits
from accord.model.errors import (
    InputError,
    LimitError,
    listing,
    quote,
)
from accord.model.items import Items
from accord.model.matrices import Array, code_type, compact, distinct_rows, matrix, tally
from accord.model.options import Options
from accord.model.ratings import Ratings
from accord.model.receipt import Receipt
from accord.model.rows import Counts, Grid
from accord.model.scale import Scale, find, fold, number_of
from accord.read.assemble import (
    Origin,
    without_empty_rows,
)
from accord.read.cells import Cells
from accord.read.gaps import means_missing
from accord.read.labels import declared_scale

_GROUPED = re.compile(r"\d{1,3}\.\d{3}")  # 1,000 could be one or a thousand


def count_values(cells: Cells, used: Array, origin: Origin, options: Options) -> Array:
    """The number that each spelling in a table of counts stands for; a blank is zero."""
    values = np.zeros(len(cells.spellings))
    for code in used.tolist():
        text = cells.spellings[code]
        if means_missing(key := fold(text)) or text in options.missing:
            continue
        value = number_of(key)
        if value is None or value < 0 or value % 1 or _GROUPED.fullmatch(key):
            raise InputError(
                f"A count must be a whole number, 0 or more, but {origin.place_of(cells, text)} "
                f"holds {quote(text)}.",
                "correct the cell. If the columns are raters, use --layout wide.",
            )
        if value > limits.COUNT or (key.isdigit() and int(key) > limits.COUNT):
            raise LimitError(
                f"The count in {origin.place_of(cells, text)} is past the limit of 2^53."
            )
        values[code] = value
    return values


def counts_scale(names: Sequence[str], options: Options) -> tuple[Scale, Array]:
    """The columns count as declared. Gives each one's category, or -1 if it means 'not rated'."""
    missing = set(map(fold, options.missing))
    kept = [name for name in names if fold(name) not in missing]
    if len(set(kept)) < len(kept):
        raise InputError(f"Two columns name the same category, among {listing(kept)}.")
    scale = declared_scale(options.categories or kept)
    exact = {name: place for place, name in enumerate(scale.categories)}
    codes = []
    for name in names:
        place = exact.get(name) if name in exact else find(name, scale.categories)
        if place is None and fold(name) not in missing:
            raise InputError(
                f"{quote(name)} heads counts, but is not one of the declared categories "
                f"({listing(scale.categories)}).",
                "add it to --categories, or give it to --missing if it means 'not rated'.",
            )
        codes.append(-1 if place is None else place)
    return scale, np.array(codes)


def _check_sum(total: float) -> None:
    if total > limits.COUNT:
        raise LimitError("The counts add up to more than 2^53, which is the limit.")


def from_counts(cells: Cells, names: Sequence[str], origin: Origin, options: Options) -> Ratings:
    found = distinct_rows(cells.codes, len(cells.spellings))
    used, _ = compact(found.rows.ravel("K"), len(cells.spellings))
    table = count_values(cells, used, origin, options)[found.rows]
    frequency = found.frequency
    if origin.items.count is not None:
        frequency = tally(found.row_of_key[found.key], origin.items.count, len(frequency))
    _check_sum(frequency @ table.sum(1))
    scale, codes = counts_scale(names, options)
    if codes.tolist() != list(range(len(scale))):
        row, column = np.nonzero(table * (codes >= 0))
        table = matrix(row, codes[column], table[row, column], (len(table), len(scale)))
    items = replace(origin.items, key=found.key, row_of_key=found.row_of_key)
    ratings = Ratings(scale, None, Counts(table), frequency.astype(np.int64), items, origin.receipt)
    return without_empty_rows(ratings)


def from_cross_table(
    table: Array, down: Sequence[str], across: Sequence[str], receipt: Receipt, options: Options
) -> Ratings:
    """Two raters: one's labels down the side, the other's across the top."""
    _check_sum(table.sum())
    extra = [name for name in down if find(name, across) is None]
    if len(extra) == len(down) or len(set(down)) < len(down):
        raise InputError(
            f"A cross-table's rows ({listing(down)}) must name its columns ({listing(across)}).",
            "use the same labels for both, or --layout counts if each row is an item.",
        )
    scale, _ = counts_scale([*across, *extra], options)
    declared = replace(options, categories=scale.categories)
    if extra and options.categories is None:
        scale = replace(scale, ordered=scale.values is not None)
    first, second = np.nonzero(table)
    sides = counts_scale(down, declared)[1][first], counts_scale(across, declared)[1][second]
    frequency, every = table[first, second].astype(np.int64), np.arange(len(first))
    names = [f"{down[a]} / {across[b]}" for a, b in np.argwhere(table).tolist()]
    items = Items(every, every, lambda chosen: [names[n] for n in chosen], count=frequency)
    grid = Grid(np.column_stack(sides).astype(code_type(len(scale))))
    return without_empty_rows(Ratings(scale, ("rows", "columns"), grid, frequency, items, receipt))
