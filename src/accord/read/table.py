"""A table from any source: its headings, a sample for the rules, and its rows in batches."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from accord.model.errors import InputError, quote
from accord.model.lazy import cached_property
from accord.model.options import Options
from accord.model.receipt import Receipt
from accord.model.scale import tidy
from accord.read.header import find_header
from accord.read.headings import kind_of
from accord.read.labels import Levels
from accord.read.row_rules import is_footnote, is_summary_row
from accord.read.rules import SAMPLE_ROWS, Column

if TYPE_CHECKING:
    import polars as pl

# Gives the columns asked for, each named by its index.
Batches = Callable[[Sequence[int]], Iterator["pl.DataFrame"]]

BATCH_ROWS = 500_000
_SAMPLE_CELLS = 100_000


def sample_rows(width: int) -> int:
    return max(30, min(SAMPLE_ROWS, _SAMPLE_CELLS // max(width, 1)))


def row_place(position: int) -> str:
    return f"row {position + 1}"


@dataclass(frozen=True)
class Table:
    headings: list[str]
    sample: list[Sequence[str]]  # by column
    batches: Batches
    receipt: Receipt
    complete: bool  # the sample holds every row
    headed: bool = True
    bare: bool = False  # an array, so every column counts
    index: int | None = None  # the column that a frame's index became
    place: Callable[[int], str] = row_place
    levels: Mapping[int, Levels] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return quote(self.receipt.sources[0]) if self.receipt.sources else "the data"

    @cached_property
    def columns(self) -> list[Column]:
        """The sample, without a footer that would make its columns look odd."""
        rows = list(zip(*(cells[-5:] for cells in self.sample), strict=True))
        footer = 0
        while self.complete and footer < len(rows) and _is_footer(rows[-1 - footer]):
            footer += 1
        return [
            Column(index, heading if self.headed else "", cells[: len(cells) - footer])
            for index, (heading, cells) in enumerate(zip(self.headings, self.sample, strict=True))
        ]

    def name(self, index: int) -> str:
        return self.headings[index] or f"column {index + 1}"

    def rows(self) -> Iterator[dict[str, str]]:
        """Every row of a table of text, by heading."""
        for batch in self.batches(range(len(self.headings))):
            for row in batch.iter_rows():
                cells = ("" if cell is None else str(cell) for cell in row)
                yield dict(zip(self.headings, cells, strict=True))


def _is_footer(row: Sequence[str]) -> bool:
    name, *cells = [cell for cell in row if cell.strip()] or [""]
    return not name or is_summary_row(name, cells) or is_footnote(row)


def frame_batches(frame: "pl.DataFrame") -> Batches:
    return lambda wanted: iter([frame.select([str(index) for index in wanted])])


def text_frame(columns: Sequence[Sequence[str]]) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame([pl.Series(str(n), cells, pl.String) for n, cells in enumerate(columns)])


def table_of_text(
    head: Sequence[Sequence[str]],
    receipt: Receipt,
    options: Options,
    rest: Callable[[int, int], Batches] | None = None,
) -> Table:
    """A table whose header must be found among its first rows.

    `rest` reads the table from a given row on, at a given width; without it `head` is all of it.
    """
    header, start = find_header(head, options.header)
    title = quote(receipt.sources[0]) if receipt.sources else "The data"
    body = head[start:]
    if not any(cell.strip() for row in body for cell in row):
        raise InputError(f"{title} holds no ratings: it is empty, or has only a header.")
    width = max(map(len, body)) if header is None else len(head[header])
    for number, row in enumerate(body, start + 1):
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise long_row(title, number, len(row), width)
    known = body if rest is None else body[: sample_rows(width)]
    blank = [""] * width
    padded = (row if len(row) == width else [*row, *blank][:width] for row in known)
    columns: list[Sequence[str]] = list(zip(*padded, strict=True))
    titles = sum(any(cell.strip() for cell in row) for row in head[:start]) - (header is not None)
    headings = blank if header is None else [tidy(cell) for cell in head[header]]
    for row in [] if header is None else head[header + 1 : start]:
        if row and kind_of(row[0]) in ("item", "thing", "id"):  # as pandas writes a pivot table
            headings[0] = tidy(row[0])
    if header and list(head[header - 1][:2]) == ["V1", "V2"] and len(head[header - 1]) == width:
        # Old Qualtrics exports name questions in the first row, and the rest in the second.
        pairs = zip(head[header - 1], headings, strict=False)
        headings = [own if re.fullmatch(r"V\d+", above) else above for above, own in pairs]
    return Table(
        headings,
        [cells[: sample_rows(width)] for cells in columns],
        frame_batches(text_frame(columns)) if rest is None else rest(start, width),
        receipt.dropping("title rows", titles),
        complete=rest is None and len(body) <= sample_rows(width),
        headed=header is not None,
        place=lambda position: row_place(start + position),
    )


def long_row(title: str, number: int, cells: int, width: int) -> InputError:
    return InputError(
        f"Row {number} of {title} has {cells} cells, but the header has {width}.",
        "put quotation marks around a cell that holds the separator, or give each "
        "column a heading.",
    )
