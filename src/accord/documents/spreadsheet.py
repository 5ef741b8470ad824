"""A document as a workbook, and a table as CSV. No cell is ever a formula."""

import io
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from accord.data import progress
from accord.data.errors import LimitError
from accord.documents.blocks import (
    Block,
    Bullets,
    Cell,
    Document,
    Facts,
    Figure,
    Headline,
    Plot,
    Span,
    Table,
    Text,
    printable,
)

if TYPE_CHECKING:
    import polars as pl

_SHEET_ROWS = 1_000_000
CELL_LETTERS = 32_000
_ROWS_TO_A_REPORT = 5000
_EXACT = 10**15  # a spreadsheet would round a longer id
_SHEET_COLUMNS = 16_000  # Excel allows 16,384
_SHEET_NAME_LETTERS = 31  # the longest name that Excel allows
_ROW_POINTS = 409  # the tallest row that Excel allows
_PARAGRAPH_COLUMNS, _LINE_LETTERS, _LINE_POINTS = 6, 125, 15


def csv_bytes(frame: "pl.DataFrame") -> bytes:
    """The frame as CSV. Text that starts with = + - or @ gets an apostrophe, or it would run."""
    import polars as pl

    def defused(text: pl.Expr) -> pl.Expr:
        risky = text.str.contains(r"^(\s*[=+\-@]|[\t\r])") & ~text.str.contains(
            r"^-?\d+(\.\d+)?(e-\d+)?$"
        )
        return pl.when(risky).then("'" + text).otherwise(text).name.keep()

    frame = frame.with_columns(pl.col(pl.List(pl.String)).list.join(" & "))
    frame = frame.with_columns(
        defused(pl.nth(place)).alias(name)
        for place, (name, kind) in enumerate(frame.schema.items())
        if kind == pl.String
    )
    frame = frame.rename(lambda name: re.sub(r"^(?=\s*[=+\-@])", "'", name))
    stream = io.BytesIO()
    frame.write_csv(stream, include_bom=True)  # Excel needs the mark to read UTF-8
    return stream.getvalue()


def check_fits_a_sheet(frame: "pl.DataFrame") -> None:
    if frame.height > _SHEET_ROWS:
        raise LimitError(f"A sheet holds up to {_SHEET_ROWS:,} rows.", "write a .csv instead.")


def frame_bytes(frame: "pl.DataFrame", title: str) -> bytes:
    """A workbook of one plain table, in which text stays text."""
    import xlsxwriter

    check_fits_a_sheet(frame)
    stream = io.BytesIO()
    settings = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with xlsxwriter.Workbook(stream, settings) as book:
        sheet = book.add_worksheet(title)
        for number, row in enumerate([frame.columns, *frame.iter_rows()]):
            if number % _ROWS_TO_A_REPORT == 0:
                progress.report("Writing the workbook", number, frame.height)
            for place, cell in enumerate(row):
                is_plain = cell is None or (isinstance(cell, (int, float)) and abs(cell) < _EXACT)
                write = sheet.write if is_plain else sheet.write_string
                write(number, place, cell if is_plain else str(cell)[:CELL_LETTERS])
    return stream.getvalue()


def _number_format(style: str) -> str:
    if style.endswith("g"):
        return "General"
    digits = int(match[1]) if (match := re.search(r"\.(\d+)", style)) else 0
    whole = "#,##0" if "," in style else "0"
    decimals = "." + "0" * digits if digits else ""
    percent = "%" if style.endswith("%") else ""
    return whole + decimals + percent


def _with_ends_apart(table: Table) -> Table:
    """A column of intervals becomes two columns of numbers."""
    spans = {
        place for row in table.rows for place, cell in enumerate(row) if isinstance(cell, Span)
    }

    def apart(place: int, cell: Cell) -> Sequence[Cell]:
        if isinstance(cell, Span):
            return cell
        return [cell, ""] if place in spans else [cell]

    headers = [
        header + end
        for place, header in enumerate(table.headers)
        for end in ((", from", ", to") if place in spans else ("",))
    ]
    rows = [
        [end for place, cell in enumerate(row) for end in apart(place, cell)] for row in table.rows
    ]
    return table._replace(headers=headers, rows=rows)


class _Sheet:
    def __init__(self, book: Any, title: str) -> None:
        self._book, self._row = book, 0
        self._sheet = book.add_worksheet(title)
        self._sheet.set_column(0, 0, 40)
        self._sheet.set_column(1, 30, 19)
        self._formats: dict[str, Any] = {
            "bold": book.add_format({"bold": True}),
            "wrapped": book.add_format({"text_wrap": True, "valign": "top"}),
        }

    def line(self, *cells: Cell, bold: bool = False) -> None:
        for column, cell in enumerate(cells[:_SHEET_COLUMNS]):
            if isinstance(cell, Figure) and cell.number is not None:
                if cell.style not in self._formats:
                    self._formats[cell.style] = self._book.add_format(
                        {"num_format": _number_format(cell.style)}
                    )
                self._sheet.write_number(self._row, column, cell.number, self._formats[cell.style])
            else:
                self._sheet.write_string(
                    self._row,
                    column,
                    printable(cell)[:CELL_LETTERS],
                    self._formats["bold"] if bold else None,
                )
        self._row += 1

    def paragraph(self, text: str) -> None:
        """In one cell across several columns, so that it can be read and copied whole."""
        row = self._row
        text = printable(text)[:CELL_LETTERS]
        self._sheet.merge_range(row, 0, row, _PARAGRAPH_COLUMNS - 1, "", self._formats["wrapped"])
        self._sheet.write_string(row, 0, text, self._formats["wrapped"])
        self._sheet.set_row(row, min(_LINE_POINTS * (len(text) // _LINE_LETTERS + 1), _ROW_POINTS))
        self._row += 1

    def block(self, block: Block) -> None:
        if isinstance(block, Headline):
            ends: list[Cell] = (
                [f"{block.level} interval", *block.ci] if isinstance(block.ci, Span) else []
            )
            self.line(block.name, block.figure, *ends, bold=True)
        elif isinstance(block, Text):
            self.paragraph(block.text)
        elif isinstance(block, Bullets):
            for text in block.lines:
                self.paragraph(text)
        elif isinstance(block, Facts):
            for pair in block.pairs:
                self.line(*pair)
        else:
            table = _with_ends_apart(block.table if isinstance(block, Plot) else block)
            if table.caption:
                self.line(table.caption, bold=True)
            self.line(*table.headers, bold=True)
            for row in table.rows[:_SHEET_ROWS]:
                self.line(*row)
        self.line()


def workbook_bytes(document: Document) -> bytes:
    """The sections above the first plot share one sheet; each later one has its own."""
    from xlsxwriter import Workbook

    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True}) as book:
        sheet = _Sheet(book, "Summary")
        sheet.line(document.title, bold=True)
        is_summary = True
        for section in document.sections:
            is_summary &= not any(isinstance(block, Plot) for block in section.blocks)
            if not is_summary:
                sheet = _Sheet(book, re.sub(r"[^\w ]", "", section.title)[:_SHEET_NAME_LETTERS])
            sheet.line(section.title, bold=True)
            for block in section.shown():
                sheet.block(block)
    return stream.getvalue()


def _unrounded(cell: Cell) -> str:
    return str(cell.number if isinstance(cell, Figure) and cell.number is not None else cell)


def table_frame(table: Table) -> "pl.DataFrame":
    """One table, at full precision."""
    import polars as pl

    table = _with_ends_apart(table)
    rows = [
        [_unrounded(cell).removesuffix(".0") if place else cell for place, cell in enumerate(row)]
        for row in table.rows
    ]
    return pl.DataFrame(rows, dict.fromkeys(table.headers, pl.String), orient="row")


def _row_names(table: Table) -> list[str]:
    """Returns each row's first cell; or, where those recur, its first cells of words."""
    names = [str(row[0]) for row in table.rows]
    width = next((n for n in range(len(table.headers)) if table.is_numeric(n)), 1)
    if len(set(names)) == len(names):
        return names
    return [", ".join(map(str, row[:width])) for row in table.rows]


def cells_frame(document: Document) -> "pl.DataFrame":
    """A document's tables, a cell to a row, and then its notes."""
    import polars as pl

    rows: list[tuple[str, ...]] = []
    for section in document.sections:
        for block in section.shown():
            if isinstance(block, Headline):
                headers = ["", "Estimate"]
                cells: list[Cell] = [block.name, block.figure]
                if block.level:
                    headers.append(f"{block.level} interval")
                    cells.append(block.ci)
                block = Table("", headers, [cells])
            if isinstance(block, (Table, Plot)):
                table = _with_ends_apart(block.table if isinstance(block, Plot) else block)
                rows += [
                    (section.title, table.caption, name, header, _unrounded(cell))
                    for name, row in zip(_row_names(table), table.rows, strict=True)
                    for header, cell in zip(table.headers[1:], row[1:], strict=True)
                ]
    rows += [("Notes", "", note.code, "", note.message) for note in document.notes]
    return pl.DataFrame(
        rows, dict.fromkeys(("section", "table", "row", "column", "value"), pl.String), orient="row"
    )
