"""Small tables that come beside the ratings: decisions, a codebook, or a matrix of weights."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from accord.data.codebook import ENTRY_FIELDS, Entry, entry_of
from accord.data.errors import AmbiguityError, OptionError, listing, quote
from accord.data.messages import option
from accord.data.reading import FileReading
from accord.data.receipt import Receipt
from accord.data.scale import find, fold, number_of, tidy
from accord.data.source import Source, sources_of
from accord.data.weights import WEIGHTS, WeightMatrix
from accord.options.declarations import ReadOptions
from accord.reading.formats.exports.answers import Export
from accord.reading.formats.files import open_file
from accord.reading.formats.sheet import Sheet
from accord.reading.formats.table import SET_MARK, Table, members_of

_DEFUSED = re.compile(r"^'(?=\s*[=+\-@])")  # as accord writes a text such as -1,0,1 to a CSV
_CODEBOOK_COLUMNS = ("variable", *ENTRY_FIELDS)
_FOR_PEOPLE = ("note", "notes", "description", "definition", "comment", "comments", "question")
_CODEBOOK_HINT = (
    "head its columns variable, and any of scale, categories, weights, missing and notes."
)


def open_side_file(source: Source, sheet: str | None = None) -> Sheet | Table | Export:
    try:
        return open_file(source, ReadOptions(sheet=sheet), FileReading())
    except AmbiguityError as error:
        error.readings = ()  # they would be options for the ratings
        raise


def as_written(cell: str) -> str:
    """Returns the cell without outer spaces, or the apostrophe that kept it from being run."""
    return _DEFUSED.sub("", cell.strip(" "))


def table_headed(given: Any, heading: str, sheet: str) -> Table | None:
    """Returns the table, if some column has this heading. Of several sheets, `sheet` counts."""
    from accord.reading.formats.frames import table_of_frame

    if sources := sources_of(given):
        try:
            opened = open_file(sources[0], ReadOptions(), FileReading())
        except AmbiguityError as error:
            has_sheet = any(answer.options.get("sheet") == sheet for answer in error.readings)
            opened = open_side_file(sources[0], sheet if has_sheet else None)
    else:
        opened = table_of_frame(given, {}, Receipt())
    if isinstance(opened, Sheet):
        header_rows = (
            number for number, row in enumerate(opened.rows) if heading in map(fold, row)
        )
        header = next(header_rows, None)
        if header is not None:
            opened = opened.table(header, header + 1)
    return opened if isinstance(opened, Table) and heading in map(fold, opened.headings) else None


def filled_rows(table: Table) -> Iterator[tuple[str, dict[str, str]]]:
    """Yields each filled row's place, and its cells under their folded headings."""
    headings = [fold(as_written(name)) for name in table.headings]
    for position, row in enumerate(table.rows()):
        if any(map(tidy, row)):
            cells = map(as_written, row)
            yield (
                table.place(position),
                {heading: cell for heading, cell in zip(headings, cells, strict=True) if heading},
            )


def read_codebook(given: Any) -> tuple[Entry, ...]:
    """Return an entry for each variable that a spreadsheet, a frame or a dict lists."""
    if isinstance(given, Mapping) and all(isinstance(row, Mapping) for row in given.values()):
        rows = [{"variable": name, **row} for name, row in given.items()]
    else:
        rows = _codebook_rows(given)
    for row in rows:
        # A misspelt heading would otherwise leave every variable without its weights.
        unknown = [name for name in row if name not in (*_CODEBOOK_COLUMNS, *_FOR_PEOPLE)]
        if unknown and not {*row, "scale"} >= set(_CODEBOOK_COLUMNS):
            raise OptionError(f"A codebook has no column {listing(unknown)}.", _CODEBOOK_HINT)
    entries = [
        entry_of(**{name: row[name] for name in _CODEBOOK_COLUMNS if name in row}) for row in rows
    ]
    names = [fold(entry.variable) for entry in entries]
    if not entries or "" in names:
        raise OptionError("Each row of a codebook must name its variable.", _CODEBOOK_HINT)
    for place, entry in enumerate(entries):
        if names[place] in names[:place]:
            raise OptionError(f"The codebook lists {quote(entry.variable)} twice.")
    return tuple(entries)


def _codebook_rows(given: Any) -> list[dict[str, Any]]:
    table = table_headed(given, "variable", "Codebook")
    if table is None:
        raise OptionError("The codebook has no column headed 'variable'.", _CODEBOOK_HINT)
    return [
        {name: members_of(cell) if cell.endswith(SET_MARK) else cell for name, cell in row.items()}
        for _, row in filled_rows(table)
    ]


def read_weights(path: str) -> WeightMatrix:
    if not os.path.isfile(path):
        raise OptionError(
            f"{option('weights')} names {quote(path)}, which is neither a family nor a file.",
            f"use one of {listing(WEIGHTS, 12)}.",
        )
    return matrix_in(Source.at(Path(path)))


def matrix_in(source: Source) -> WeightMatrix:
    """Return the agreement weights in a file, which may also name their categories."""
    sheet = open_file(source, ReadOptions(), FileReading())
    if not isinstance(sheet, Sheet):
        raise OptionError("A matrix of weights must be a text file, a workbook or a list of rows.")
    table = sheet.table(None, 0)
    tidied = (list(map(tidy, row)) for row in table.rows())
    rows = [cells for cells in tidied if any(cells)]
    labels = None
    has_row_names = number_of(rows[0][0]) is None and len(rows) == len(rows[0])
    if has_row_names or len(rows) == len(rows[0]) + 1:
        labels = tuple(rows[0][has_row_names:])
        rows = rows[1:]
    if labels is not None and has_row_names:
        order = [find(label, [row[0] for row in rows]) for label in labels]
        if None in order:
            raise OptionError(f"The rows of the weights in {table.title} must name its columns.")
        rows = [rows[place][1:] for place in order if place is not None]
    for row_number, row in enumerate(rows, 1):
        for column_number, cell in enumerate(row, 1):
            if number_of(cell) is None:
                raise OptionError(
                    f"Row {row_number}, column {column_number} of the weights in {table.title} "
                    f"holds {quote(cell)}, not a number.",
                    f"give {option('weights')} a full square matrix.",
                )
    return WeightMatrix(
        tuple(tuple(number_of(cell) or 0.0 for cell in row) for row in rows), labels
    )
