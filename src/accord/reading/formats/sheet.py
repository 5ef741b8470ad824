"""Rows of text from a file or a workbook, before it is known which of them is the header."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate
from math import inf

import numpy as np
import polars as pl

from accord.data.errors import InputError, OptionError, quote
from accord.data.messages import option
from accord.data.reading import FileReading
from accord.data.receipt import Receipt
from accord.data.scale import tidy
from accord.reading.formats.table import Batches, Table, frame_batches, sample_rows


class NoRowsError(InputError):
    """A sheet has nothing below its header."""


@dataclass(frozen=True)
class Sheet:
    rows: Sequence[Sequence[str]]
    receipt: Receipt
    file: FileReading
    # Reads from a given row on, at a given width. Without it, `rows` is the whole sheet.
    rest: Callable[[int, int], Batches] | None = None
    left: int = 0  # empty columns that a workbook has before the first of `rows`
    numbers: Sequence[int] = range(1, 2**62)  # of each row, in the file

    def cut(self, cells: str | None, skip_rows: Sequence[str]) -> "Sheet":
        """Return only the cells of a range, and without the skipped rows."""
        top, bottom, left, right = _range_of(cells) if cells else (1, inf, 0, None)
        across = slice(max(left - self.left, 0), right and max(right - self.left, 0))
        width = max(map(len, self.rows), default=0)
        whole = self.rest and pl.concat(self.rest(0, width)(range(width))).fill_null("")
        numbers = np.arange(1, len(self.rows if whole is None else whole) + 1)
        is_inside = (top <= numbers) & (numbers <= bottom)
        if cells and not (is_inside.any() and range(width)[across]):
            raise OptionError(f"{option('cells', cells)} lies outside the filled cells.")
        is_kept = is_inside.copy()
        for first, last in map(_rows_of, skip_rows):
            if first > len(numbers):
                raise OptionError(f"{option('skip_rows')} names row {first:,}, past the last one.")
            is_kept[first - 1 : last] = False
        kept = numbers[is_kept].tolist()
        receipt = self.receipt.dropping("rows that were skipped", is_inside.sum() - len(kept))
        receipt = receipt.dropping(f"rows outside {cells}", len(numbers) - is_inside.sum())
        if whole is None:
            return Sheet([self.rows[n - 1][across] for n in kept], receipt, self.file, numbers=kept)
        frame = pl.DataFrame({str(n): c for n, c in enumerate(whole.filter(is_kept)[:, across])})
        head = frame.head(len(self.rows)).rows()
        return Sheet(head, receipt, self.file, lambda at, _: frame_batches(frame[at:]), 0, kept)

    def table(self, header: int | None, start: int) -> Table:
        title, body = quote(self.receipt.sources[0]), self.rows[start:]
        if not any(map(is_filled, body)):
            raise NoRowsError(f"{title} holds no ratings: it is empty, or has only a header.")
        headings = [""] * max(map(len, body)) if header is None else self._headings(header, start)
        width = len(headings)
        rows = fitted(body, width, self.numbers[start:], title)
        columns = list(zip(*(rows[: sample_rows(width)] if self.rest else rows), strict=True))
        series = [pl.Series(str(n), cells, pl.String) for n, cells in enumerate(columns)]
        title_rows = sum(map(is_filled, self.rows[:start])) - (header is not None)
        return Table(
            headings,
            [cells[: sample_rows(width)] for cells in columns],
            frame_batches(pl.DataFrame(series)) if self.rest is None else self.rest(start, width),
            self.receipt.dropping("title rows", title_rows),
            complete=self.rest is None and len(body) <= sample_rows(width),
            file=replace(self.file, header_row=header, first_row=start),
            place=lambda position: f"row {self.numbers[start + position]}",
            subheadings=self.rows[header + 1] if header is not None and header + 1 < start else (),
        )

    def _headings(self, header: int, start: int) -> list[str]:
        names = list(map(tidy, self.rows[header]))
        body = list(filter(is_filled, self.rows[start:]))
        if all(len(row) == len(names) + 1 for row in body) and any(row[-1] for row in body):
            return ["", *names]  # R's write.table leaves the row names without a heading
        above = list(map(tidy, self.rows[header - 1])) if header else []
        for row in filter(is_filled, self.rows[header + 1 : start]):
            if not is_filled(row[1:]):  # as pandas names a pivot table's rows
                names[0] = tidy(row[0])
                if above:
                    above[0] = ""
        if len(above) != len(names):
            return names
        if above[:2] == ["V1", "V2"]:  # an old Qualtrics export names its questions above
            return [b if re.fullmatch(r"V\d+", a) else a for a, b in zip(above, names, strict=True)]
        filled = list(filter(None, names))
        if len(set(filled)) < len(filled) and len(set(above) - {""}) > 1:
            spanning = list[str](accumulate(above, lambda left, cell: str(cell or left)))
            pairs = zip(spanning, names, strict=True)
            return [tidy(" ".join(dict.fromkeys(pair))) for pair in pairs]
        return names


def _range_of(cells: str) -> tuple[int, float, int, int]:
    """Return its first and last row, and its columns as a slice's bounds. A2:D has no last row."""
    match = re.fullmatch(r"([A-Z]{1,3})(\d*):([A-Z]{1,3})(\d*)", cells.upper().replace("$", ""))
    if not match:
        raise OptionError(f"{option('cells')} takes a range such as A1:D40, not {quote(cells)}.")
    left, right = (column_number(match[n].encode()) for n in (1, 3))
    top, bottom = int(match[2] or 1), float(match[4] or inf)
    if left > right or top > bottom:
        raise OptionError(f"{option('cells', cells)} must run from top left to bottom right.")
    return top, bottom, left - 1, right


def column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - 64, letters, 0)


def _rows_of(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]\d{0,9})(?:-(\d{1,10}))?", text)
    if not match or int(match[2] or match[1]) < int(match[1]):
        raise OptionError(f"{option('skip_rows')} takes rows such as 3,4,10-12, not {quote(text)}.")
    return int(match[1]), int(match[2] or match[1])


def is_filled(row: Sequence[str]) -> bool:
    return any(map(str.strip, row))


def fitted(
    rows: Iterable[Sequence[str]], width: int, numbers: Iterable[int], title: str
) -> list[Sequence[str]]:
    """Return the rows at the header's width. Only blank cells may be cut off."""
    same_width = []
    for number, row in zip(numbers, rows, strict=False):
        if len(row) > width and is_filled(row[width:]):
            raise InputError(
                f"Row {number} of {title} has {len(row)} cells, but the header has {width}.",
                "put quotation marks around a cell that holds the separator, or give each "
                "column a heading.",
            )
        same_width.append(row if len(row) == width else [*row, *[""] * width][:width])
    return same_width
