"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from functools import reduce

import fastexcel
import polars as pl

from accord.model import limits
from accord.model.errors import (
    AmbiguityError,
    InputError,
    LimitError,
    OptionError,
    Question,
    listing,
    quote,
)
from accord.model.options import Options
from accord.model.receipt import Receipt
from accord.model.scale import find
from accord.read.rules import SAMPLE_ROWS
from accord.read.source import Source
from accord.read.table import Table, frame_batches, table_of_text


def read_workbook(source: Source, options: Options) -> Table:
    try:
        _check_size(source)
        book = fastexcel.read_excel(source.head())  # as bytes, so the content decides the format
        name, sheet = _chosen_sheet(book, source, options)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise source.damaged("a workbook", error) from None
    sheet = sheet.fill_null("").rename({old: str(n) for n, old in enumerate(sheet.columns)})
    receipt = Receipt(format="workbook", sources=(source.name,), sheet=name)
    if sheet.height <= 2 * SAMPLE_ROWS:
        return table_of_text(sheet.rows(), receipt, options)
    head = sheet.head(2 * SAMPLE_ROWS).rows()
    return table_of_text(head, receipt, options, lambda start, _: frame_batches(sheet[start:]))


def _chosen_sheet(
    book: fastexcel.ExcelReader, source: Source, options: Options
) -> tuple[str, pl.DataFrame]:
    def load(name: str) -> fastexcel.ExcelSheet:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")

    names = book.sheet_names
    if options.sheet is not None:
        if (place := find(options.sheet, names)) is None:
            raise OptionError(
                f"{source.title} has no sheet {quote(options.sheet)}.",
                f"give --sheet one of {listing(names, 20)}.",
            )
        names = [names[place]]
    filled = {name: sheet for name in names if (sheet := load(name)).height and sheet.width}
    if not filled:
        raise InputError(f"{source.title} holds no ratings: the sheet is empty.")
    if len(filled) > 1:
        raise AmbiguityError(
            f"{source.title} has several filled sheets: {listing(filled, 20)}.",
            "choose one with --sheet.",
            Question("sheet", "Which sheet holds the ratings?", tuple(filled)),
        )
    name, sheet = filled.popitem()
    return name, sheet.to_polars()


def _check_size(source: Source) -> None:
    """A sheet is held whole, out to its farthest cell, so both are checked before it is opened."""
    if source.size > limits.WORKBOOK_BYTES:
        raise source.too_large("a workbook", limits.WORKBOOK_BYTES)
    if source.head(2) != b"PK":
        return
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise source.too_large("a workbook, unpacked", limits.WORKBOOK_BYTES)
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                _check_extent(source, archive.read(name))


def _check_extent(source: Source, sheet: bytes) -> None:
    filled = rb' r="([A-Z]{2,3})\d+"[^>/]*>'
    far = max(set(re.findall(filled, sheet)), key=lambda each: (len(each), each), default=b"Z")
    columns = reduce(lambda number, letter: number * 26 + letter - 64, far, 0)
    last_value = max(sheet.rfind(b"</v>"), sheet.rfind(b"</is>"))
    last_row = re.match(
        rb'<row [^>]*?r="(\d+)"', sheet[sheet.rfind(b"<row ", 0, last_value) :][:300]
    )
    if last_row and columns * int(last_row[1]) > limits.WORKBOOK_CELLS:
        raise LimitError(
            f"A sheet of {source.title} reaches to column {far.decode()} and row "
            f"{int(last_row[1]):,}, past the limit of {limits.WORKBOOK_CELLS:,} cells.",
            "delete stray cells far from the table, or save it as CSV.",
        )
