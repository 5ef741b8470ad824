"""Reads a large record's ratings again from its source files, as its reading says."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from pydantic import TypeAdapter

from accord.auditing import format_1, format_2
from accord.data.errors import InputError
from accord.data.reading import Reading
from accord.data.source import Source
from accord.data.study import Study
from accord.options.request import Request
from accord.reading.formats.format_2 import reading_for
from accord.reading.load import follow_reading, table_as_read
from accord.reading.opening import open_files
from accord.records.record import Record


def study_from_sources(record: Record, given: Sequence[Source]) -> Study:
    with reading_for(record.content["format"]):
        return _study_from_sources(record, given)


def _study_from_sources(record: Record, given: Sequence[Source]) -> Study:
    by_hash = {source.digest(): source for source in given}
    stored = record.content["sources"]
    if any(each["sha256"] not in by_hash for each in stored):
        raise InputError("not all of its source files were given")
    sources = [replace(by_hash[each["sha256"]], name=each["name"]) for each in stored]
    options, content = record.options, record.content
    if content["format"] == 1:
        return Study.of(format_1.ratings_from_sources(record, sources))
    is_plan = content["format"] == 2
    reading = (
        format_2.reading_of(content["plan"])
        if is_plan
        else TypeAdapter(Reading).validate_python(content["reading"])
    )
    reference = None
    if reading.reference_file is not None:
        file = Source.at(Path(str(options.design.reference)))
        reference = open_files([file], Request(), [reading.reference_file])[0]
        reference = replace(reference, file=reading.reference_file)
    if len(sources) < len(reading.files):  # each of a workbook's sheets has an entry
        by_file = [name for name, _ in groupby(file.name for file in reading.files)]
        sources = [sources[0 if is_plan else by_file.index(file.name)] for file in reading.files]
    request = Request(options.reading, options.design, reading.variables[0])
    tables = open_files(sources, request, reading.files)
    if is_plan:
        return follow_reading(*format_2.table_and_reading(tables, content["plan"]), reference)
    return follow_reading(table_as_read(tables, reading), reading, reference)
