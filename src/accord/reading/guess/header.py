"""Finds the row that names the columns, among any titles above the data."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from accord.data.errors import AmbiguityError, Offer, OptionError, listing
from accord.data.messages import option
from accord.data.scale import fold, number_of, values_of
from accord.options.declarations import ReadOptions
from accord.options.request import Request
from accord.reading.assemble.gaps import means_missing
from accord.reading.formats.sheet import Sheet, is_filled
from accord.reading.guess.headings import NAMES_AN_ITEM, kind_of
from accord.reading.guess.thresholds import (
    DISTINCT,
    ENOUGH_ROWS,
    MANY_ROWS,
    MOST,
    MOST_ACROSS,
    MOST_MARGIN_ROWS,
    NEARLY_ALL,
)

_LOOK_AHEAD = 300  # rows that are searched for the header
_ROWS_FOR_MARGIN = 5  # the last of those rows show how many columns on the left are empty
_SHORTEST_COUNT = 3  # cells that must run 1, 2, 3 to look like numbered columns

Row = Sequence[str]


class Top(NamedTuple):
    header: int | None  # the indexes of the header, if there is one, and of the first row of data
    start: int


def find_header(sheet: Sheet, options: ReadOptions) -> Top:
    rows, numbers = sheet.rows, sheet.numbers[: len(sheet.rows)]
    if (number := options.header_row) is not None:
        if number not in numbers or not is_filled(rows[place := numbers.index(number)]):
            raise OptionError(
                f"{option('header_row')} names row {number:,}, which is empty or left out."
            )
        return Top(place, place + 1)
    declared, is_named = options.header, Request(options).mentions
    filled = [index for index, row in enumerate(rows[:_LOOK_AHEAD]) if is_filled(row)]
    if not filled or declared is False:
        return Top(None, filled[0] if filled else len(rows))
    if not (options.cells or options.raters or options.layout in ("wide", "long", "counts")):
        _ask_about_workings(sheet, filled)
    folded = cache(fold)  # labels recur
    body = [list(map(folded, rows[index][:MOST_ACROSS])) for index in filled]
    left = min(
        next((n for n, cell in enumerate(row) if cell), 0) for row in body[-_ROWS_FOR_MARGIN:]
    )
    body = [row[left:] for row in body]
    width = sorted(map(_width, body))[len(body) // 2]
    titles = 0
    while titles < min(len(body) - 1, MOST_MARGIN_ROWS):
        row, below = body[titles], body[titles + 1 :]
        # Instructions may stand over most columns, but a header has a cell over nearly all.
        if any(
            _width(above) >= max(width, 1) and _blanks_over(above, row) < 2
            for above in body[:titles]
        ):
            above = body[titles - 1]
            is_complete = all(above) and len(set(above)) == len(above)
            if _is_data(row, below, settled=True, may_head=not is_complete):
                break
            if not _continues_header(row, below):
                break
        elif _is_data(row, below, settled=bool(declared)):
            break
        titles += 1
    full = [place for place in range(titles) if _width(body[place]) >= width]
    if not full and titles and _width(body[titles - 1]) and not declared:
        full = [max(range(titles), key=lambda place: _width(body[place]))]
    if not full:
        first = filled[titles]
        return Top(first, first + 1) if declared or len(body) == 1 else Top(None, first)

    def merit(place: int) -> tuple[bool, bool, bool, bool, int]:
        """The lower of two rows that form a grid; one that an option names; the first with known
        headings; or else the row of distinct names nearest the data."""
        cells = list(filter(str.strip, rows[filled[place]][:MOST_ACROSS]))
        known = any(kind_of(cell) in ("item", "id", "one rater", "rater") for cell in cells)
        names = [cell for cell in body[place] if cell]
        above = body[place - 1][1:] if place else []
        is_grid = len(names) > len(set(names)) > 1 and len(above) > len(set(above) - {""}) > 1
        is_said, is_distinct = (
            full[1:] != [] and any(map(is_named, cells)),
            len(set(names)) == len(names),
        )
        return is_grid, is_said, known, is_distinct, -place if known else place

    return Top(filled[max(full, key=merit)], filled[titles - 1] + 1)


def _ask_about_workings(sheet: Sheet, filled: Sequence[int]) -> None:
    """Below a cross-table, its owner often works out kappa, in fractions that are no counts."""
    for top in filled[:ENOUGH_ROWS] if len(filled) <= MOST_MARGIN_ROWS else ():
        rows = [list(map(fold, row)) for row in sheet.rows[top : filled[-1] + 1]]
        left = min(next((n for n, cell in enumerate(row) if cell), len(row)) for row in rows if row)
        across = list(filter(None, rows[0][left + 1 :]))
        block, rest = rows[1 : len(across) + 1], rows[len(across) + 1 :]
        cells = [row[left + 1 : left + 1 + len(across)] for row in block]
        is_square = across[1:] and [row[left : left + 1] for row in block] == [[a] for a in across]
        has_fractions = any((number_of(cell) or 0) % 1 for row in rest for cell in row)
        if is_square and has_fractions and all(c.isdecimal() for row in cells for c in row if c):
            from xlsxwriter.utility import xl_range

            counts = ([int(cell or 0) for cell in row] or [0] for row in cells)
            size = len(across) - (across[2:] != [] and all(sum(r) == 2 * r[-1] for r in counts))
            first, last = sheet.numbers[top] - 1, sheet.numbers[top + size] - 1
            square = xl_range(first, sheet.left + left, last, sheet.left + left + size)
            raise AmbiguityError(
                f"The cells {square} look like two raters' cross-table, with workings below it.",
                [
                    Offer("Only those cells.", {"cells": square, "layout": "table"}),
                    Offer("Every row is an item.", {"layout": "wide"}),
                ],
                question="Which cells hold the ratings?",
            )


def _width(row: Row) -> int:
    return sum(map(bool, row[1:]))


def _blanks_over(above: Row, row: Row) -> int:
    return sum(bool(cell) and not over for over, cell in zip(above, row, strict=False))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _heads_ids(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row's first cell is blank or a word, above a column of ids."""
    firsts = [other[0] for other in below if _width(other) and kind_of(other[0]) != "total"]
    if not firsts or row[0] in firsts or _has_digit(row[0]):
        return False
    if sum(map(_has_digit, firsts)) > NEARLY_ALL * len(firsts):
        return not row[0] or number_of(row[0]) is None
    return all(firsts) and kind_of(row[0]) in (*NAMES_AN_ITEM, "rater")


def _continues_header(row: Row, below: Sequence[Row]) -> bool:
    """Units or names under the headings; not merely an item whose labels are rare."""
    if not row or row[0].startswith("{"):  # Qualtrics' import ids, which its reader needs
        return False
    has_ids = len({other[0] for other in below if other}) > 1 and len(below) > 2
    return has_ids and _heads_ids(row, below) and not (row[0] and means_missing(row[0]))


def _is_data(row: Row, below: Sequence[Row], settled: bool, may_head: bool = True) -> bool:
    """Whether the row's cells are of the kind that fills the rows below."""
    cells = [cell for cell in row[1:] if cell]
    if not cells:
        return any(row[:1] == other[:1] for other in below)
    distinct = len(set(cells)) == len(cells)
    others = [other for other in below if not (distinct and other == row)]
    labels = Counter(cell for other in others for cell in other[1:] if cell)
    numbers = sum(count for label, count in labels.items() if number_of(label) is not None)
    numeric = numbers >= MOST * labels.total()
    values = sorted(value for label in labels if (value := number_of(label)) is not None) or [0]
    reach = values[-1] - values[0] + 1  # a number within a scale's width of the others is like them
    low, high = -math.inf, math.inf
    if labels.total() > 2 * MANY_ROWS:
        low, high = values[0] - reach, values[-1] + reach
    near = {
        c for c in cells if numeric and (value := number_of(c)) is not None and low <= value <= high
    }
    alike = sum(cell in labels or cell in near or means_missing(cell) for cell in cells)
    starts_alike = not numeric and (row[0] in labels or _has_digit(row[0]))
    starts_alike |= bool(row[0]) and sum(other[:1] == row[:1] for other in others) > 1
    is_tie = 2 * alike == len(cells)
    if 2 * alike > len(cells) or (is_tie and starts_alike):
        return not (distinct and may_head and _heads_numbers(row, others, settled))
    if not (may_head or numeric or cells[1:]):
        return True  # one rare label is no second row of headings
    if not numeric and not settled and row[0] in labels and [row[0]] in (r[:1] for r in below):
        raise _header_or_ratings(row)
    return False


def _heads_numbers(row: Row, below: Sequence[Row], settled: bool) -> bool:
    """Whether a row such as `Photo,1,2,3` is a header, though it looks like those below."""
    firsts = [other[0] for other in below if _width(other)]
    has_ids = len(set(firsts)) > DISTINCT * len(firsts) and all(firsts)
    is_named = row[0] != "" and kind_of(row[0]) in (*NAMES_AN_ITEM, "rater")
    is_word = sum(map(str.isalpha, row[0])) > 1 and not means_missing(row[0])
    is_word_above_numbers = is_word and values_of(firsts) and len(set(firsts)) > MANY_ROWS
    if (has_ids or is_named or is_word_above_numbers) and _heads_ids(row, below):
        return True
    if [cell for cell in row[1:] if cell] == firsts:
        return True  # a cross-table
    counting = any(
        len(cells) >= _SHORTEST_COUNT
        and cells == [str(n) for n in range(start, start + len(cells))]
        for cells in ([cell for cell in part if cell.isdecimal()] for part in (row, row[1:]))
        for start in (0, 1)
    )
    starts_the_ids = (
        has_ids and _has_digit(row[0]) and len({row[0], *firsts}) > len(firsts) > MANY_ROWS
    )
    if counting and not settled and not starts_the_ids:
        raise _header_or_ratings(row)
    return False


def _header_or_ratings(row: Row) -> AmbiguityError:
    return AmbiguityError(
        f"The first row ({listing(row)}) could be column names or ratings.",
        [
            Offer("Yes, it names the columns.", {"header": True}),
            Offer("No, it holds ratings.", {"header": False}),
        ],
        question="Does the first row name the columns?",
    )
