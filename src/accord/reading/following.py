"""Follows a stored reading from its files to a study, with no guess and no question."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from accord.data.errors import InputError, OptionError
from accord.data.messages import option
from accord.data.reading import FileReading, Reading
from accord.data.source import Source
from accord.data.study import Study
from accord.options.request import Request
from accord.reading import steps
from accord.reading.assemble.scan import scan
from accord.reading.assemble.study import build_study
from accord.reading.formats import exports
from accord.reading.formats.exports.answers import Export
from accord.reading.formats.files import open_file
from accord.reading.formats.sheet import Sheet
from accord.reading.formats.stacked import stacked
from accord.reading.formats.table import Table

# With any of these, the user says how the file is laid out, and no tool's own layout applies.
_RESHAPING = ("headings", "stack", "unnest", "transpose", "raters_per_variable")


@contextmanager
def garbage_collector_paused() -> Iterator[None]:
    """Pauses the garbage collector, which would triple the time to parse a large export."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@garbage_collector_paused()
def open_as_stored(
    sources: Sequence[Source], files: Sequence[FileReading], request: Request
) -> list[Table]:
    """Return the tables that stand in the sources where `files` says."""
    options, contents = request.reading, list[Table | Export]()
    for source, file in zip(sources, files, strict=True):
        content = open_file(source, options, file)
        if isinstance(content, Sheet):
            if options.cells or options.skip_rows:
                content = content.cut(options.cells, options.skip_rows or ())
            content = content.table(file.header_row, file.first_row)
        contents.append(content)
    return as_tables(contents, request)


def as_tables(contents: Sequence[Table | Export], request: Request) -> list[Table]:
    """Return a table for each file, or one for them all if they are a tool's exports."""
    options = request.reading
    reshaping = [option(name) for name in _RESHAPING if getattr(options, name)]
    recognise = exports.rows_that_count if reshaping else exports.recognised
    files = [recognise(file, options) if isinstance(file, Table) else file for file in contents]
    if not (exported := [file for file in files if isinstance(file, Export)]):
        return [file for file in files if isinstance(file, Table)]
    if len(exported) < len(files):
        raise InputError("Some of the files are a tool's exports and some are plain tables.")
    if reshaping:
        tool = exported[0].receipt.format
        raise OptionError(f"{reshaping[0]} cannot be used on an export of {tool}.")
    from accord.reading.formats.exports.long_table import as_table

    are_sets = bool(request.variable.multi_label)
    return [as_table(exported, options, are_sets, request.keeps_context, request.mentions)]


def table_as_read(tables: Sequence[Table], reading: Reading) -> Table:
    """Return the one table that the reading's steps make of its files."""
    origins = reading.steps.origins
    table = stacked(tables, reading.files, origins) if origins else tables[0]
    return steps.applied(table, reading.steps)


def follow_reading(table: Table, reading: Reading, reference: Table | None) -> Study:
    return build_study(scan(table, reading), table, reading, reference)
