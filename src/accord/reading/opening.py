"""Whatever the user holds, as one table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from accord.data.errors import InputError, OptionError
from accord.data.messages import option
from accord.data.reading import FILE_NAME, SHEET, FileReading
from accord.data.receipt import Receipt
from accord.data.source import Source, sources_of
from accord.options.declarations import ReadOptions
from accord.options.request import Request
from accord.options.values import DEFAULTS
from accord.reading.following import as_tables
from accord.reading.following import garbage_collector_paused as garbage_collector_paused
from accord.reading.formats.arrays import table_of_array
from accord.reading.formats.exports.answers import Export
from accord.reading.formats.files import open_file
from accord.reading.formats.sheet import Sheet
from accord.reading.formats.stacked import stacked
from accord.reading.formats.table import Table
from accord.reading.guess.files import matched_files, sheets_of
from accord.reading.guess.header import find_header

OF_ROWS = ("cells", "skip_rows", "header_row", "header")


def open_table(source: Source, options: ReadOptions, _: None = None) -> Table | Export:
    """Return the file's export, or its table from the header down."""
    content = open_file(source, options, FileReading())
    if not isinstance(content, Sheet):
        refuse(options, OF_ROWS, "a CSV or a workbook", source.title)
        return content
    if options.cells or options.skip_rows:
        content = content.cut(options.cells, options.skip_rows or ())
    return content.table(*find_header(content, options))


@garbage_collector_paused()
def _open_files(sources: Sequence[Source], request: Request) -> list[Table]:
    return as_tables([open_table(source, request.reading) for source in sources], request)


def open_data(data: Any, request: Request, extra: Mapping[str, Any]) -> tuple[Table, Request]:
    """Return one table of all the data, and the request as it applies to that table."""
    options, sources = request.reading, sources_of(data)
    if sources is not None and extra:
        raise OptionError(f"With a file, {option(next(iter(extra)))} takes a column's name.")
    is_records = type(data) is list and data and all(isinstance(row, Mapping) for row in data)
    if sources is not None:
        table, request = _of_files(sources, request)
    elif isinstance(data, (np.ndarray, list, tuple)) and not is_records:
        table, is_ragged = table_of_array(data, extra)
        request = request.given(unnamed_raters=True) if is_ragged else request
    else:
        (table,) = as_tables([_table_in_memory(data, options, extra)], request)
    refuse_options_for_other_sources(table, options)
    if options.match_rows and len(table.files) < 2:
        raise OptionError(f"{option('match_rows', True)} is for several raters' files or sheets.")
    options = request.reading
    if table.receipt.question is not None:  # the export's reader has used these
        is_chosen = options.label or options.question or "*" not in (options.variables or "*")
        request = request._replace(asks_question=bool(is_chosen))
        options = replace(options, label=None, question=None, variables=None)
    elif options.question is not None:  # in a plain table, it is a column of labels
        if options.label not in (None, options.question):
            raise OptionError(f"{option('question')} and {option('label')} name other columns.")
        table.places("question", [options.question])
        options = replace(options, label=options.question, question=None)
    return table, request._replace(reading=options)


def _of_files(sources: Sequence[Source], request: Request) -> tuple[Table, Request]:
    origins = [FILE_NAME] if sources[1:] or request.mentions(FILE_NAME) else []
    origins += [SHEET] if request.mentions(SHEET) else []
    sources, notes = sheets_of(sources, request)
    tables = _open_files(sources, request)
    table = tables[0]
    if table.roles or not origins:  # exports are joined by their reader
        return replace(table, files=table.files or (table.file,)), request
    files = matched_files(tables, sources, request)
    table = stacked(tables, files, origins)
    table = replace(table, files=files, receipt=table.receipt.noting(*notes))
    return table, request._replace(origins=tuple(origins))


def refuse_options_for_other_sources(table: Table, options: ReadOptions) -> None:
    files, receipt = table.files or (table.file,), table.receipt
    is_decoded = receipt.sources and receipt.format not in ("workbook", "Parquet")
    by_source = {
        "a workbook": (any(file.sheet for file in files), ["sheet"]),
        "a CSV": (any(file.separator for file in files), ["quotes"]),
        "a CSV or a workbook": (receipt.sources, OF_ROWS),
        "a text file": (is_decoded, ["encoding"]),
        "Label Studio's JSON": (receipt.format == "Label Studio JSON", ["predictions"]),
        "an export of Qualtrics": (receipt.format == "Qualtrics", ["keep_unfinished"]),
    }
    for kind, (applies, names) in by_source.items():
        if not applies:
            refuse(options, names, kind, table.title)


def refuse(options: ReadOptions, names: Sequence[str], applies_to: str, title: str) -> None:
    for name in names:
        if getattr(options, name) != getattr(DEFAULTS.reading, name):
            raise OptionError(f"{option(name)} applies to {applies_to}, and {title} is not one.")


def _table_in_memory(data: Any, options: ReadOptions, extra: Mapping[str, Any]) -> Table | Export:
    from accord.reading.engines.sample import is_engine, table_of_engine
    from accord.reading.formats.frames import is_dataset, table_of_frame, table_of_records

    is_mapping = isinstance(data, Mapping) and all(map(np.iterable, data.values()))
    if isinstance(data, list):
        return table_of_records(data, Receipt(format="records"))
    if is_engine(data):
        return table_of_engine(data, options, extra)
    if is_mapping or hasattr(data, "columns") or hasattr(data, "schema") or is_dataset(data):
        return table_of_frame(data, extra, Receipt(format="frame"))
    raise InputError(
        f"Cannot read ratings from a {type(data).__name__}.",
        "pass a path, a data frame, a two-dimensional array or a list of rows.",
    )


def open_reference(path: str, options: ReadOptions) -> Table:
    return _open_files([Source.at(Path(path))], Request(ReadOptions(encoding=options.encoding)))[0]
