"""Reads a large record's ratings again from its source files, as its reading says."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from pydantic import TypeAdapter

from accord.auditing import format_2
from accord.auditing.format_1.ratings import ratings_from_sources
from accord.data.errors import InputError
from accord.data.reading import FileReading, Reading
from accord.data.source import Source
from accord.data.study import Study
from accord.options.request import Request
from accord.reading.following import follow_reading, open_as_stored, table_as_read
from accord.reading.formats.format_2 import reading_for
from accord.reading.formats.table import Table
from accord.records.record import Record


def study_of(record: Record, given: Sequence[Source]) -> Study:
    """Return the study that the record holds, or else the one in the sources that it refers to."""
    if record.holds_ratings:
        return record.study()
    sources, record_format = _as_recorded(record, given), record.content["format"]
    with reading_for(record_format):
        if record_format == 1:
            return Study.of(ratings_from_sources(record, sources))
        return _by_stored_reading(record, sources)


def _as_recorded(record: Record, given: Sequence[Source]) -> list[Source]:
    """Return the sources in the record's order, and under the names that they had then."""
    by_hash = {source.digest(): source for source in given}
    recorded = record.content["sources"]
    if any(source["sha256"] not in by_hash for source in recorded):
        raise InputError("not all of its source files were given")
    return [replace(by_hash[source["sha256"]], name=source["name"]) for source in recorded]


def _by_stored_reading(record: Record, sources: Sequence[Source]) -> Study:
    options, content = record.options, record.content
    is_format_2 = content["format"] == 2
    if is_format_2:
        reading = format_2.reading_of(content["plan"])
    else:
        reading = TypeAdapter(Reading).validate_python(content["reading"])
    reference = None
    if reading.reference_file is not None:
        reference = _reference_table(str(options.design.reference), reading.reference_file)
    if len(sources) < len(reading.files):  # each of a workbook's sheets has an entry
        names = [name for name, _ in groupby(file.name for file in reading.files)]
        sources = [sources[0 if is_format_2 else names.index(file.name)] for file in reading.files]
    request = Request(options.reading, options.design, reading.variables[0])
    tables = open_as_stored(sources, reading.files, request)
    if is_format_2:
        table, reading = format_2.table_and_reading(tables, content["plan"])
    else:
        table = table_as_read(tables, reading)
    return follow_reading(table, reading, reference)


def _reference_table(name: str, file: FileReading) -> Table:
    (table,) = open_as_stored([Source.at(Path(name))], [file], Request())
    return replace(table, file=file)
