"""The one way in: whatever the user holds, to a `Study`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from accord.data.errors import AmbiguityError, InputError, OptionError, listing, quote
from accord.data.messages import Message, command, option
from accord.data.reading import Reading
from accord.data.scale import find
from accord.data.study import Study, refuse_several_variables, refuse_unknown_variable
from accord.options.declarations import ColumnName
from accord.options.request import Request
from accord.reading import steps
from accord.reading.assemble.reference import with_unused_columns_named
from accord.reading.assemble.scan import scan
from accord.reading.assemble.study import build_study
from accord.reading.beside import values_beside
from accord.reading.formats.arrays import RaterColumns
from accord.reading.formats.table import EMPTY_SET, NESTED, Table
from accord.reading.guess import decide
from accord.reading.guess.candidates import Candidate
from accord.reading.guess.confirm import confirmed_by_scan, with_decimal_mark, with_reference_raters
from accord.reading.guess.double_entry import with_every_column
from accord.reading.guess.doubts import ask_about_the_scale, ask_if_study_is_ambiguous
from accord.reading.guess.files import matched_reference
from accord.reading.guess.headings import bounds_among
from accord.reading.guess.measurements import with_measurements
from accord.reading.guess.periods import with_periods
from accord.reading.guess.sample import Sample
from accord.reading.numeric import study_of_numbers
from accord.reading.opening import open_data, open_reference

_FOR_REGIONS = Message(
    f"if each row marks a span, a box or a timed event, use {command('regions')}; or "
    f"{command('ioa')} with {option('bin')} or {option('tolerance')}."
)

Purpose = Literal["reading", "one variable", "analysis"]


def read_study(data: Any, request: Request, extra: Mapping[str, Any], purpose: Purpose) -> Study:
    """`extra` holds what was given beside the data: clusters, say, or a reference."""
    if isinstance(data, RaterColumns):
        data.check()
    if (study := study_of_numbers(data, request)) is not None:
        if purpose != "reading":
            ask_about_the_scale(study.parts[0].ratings, request)
        return study
    beside = values_beside(data, extra)
    if beside.reference is not None:
        request = request.given(reference=None)
    sample, reference = sample_of(data, request, beside.by_row)
    reference = beside.reference if reference is None else reference

    def follow(guess: Candidate) -> Study:
        table = guess.sample.table
        uses_scales = request.uses_file_scales and bool(table.scales)
        reading = replace(guess.reading, files=sample.opened.files, uses_file_scales=uses_scales)
        beside.check_against(table, reading)
        names = [variable.name for variable in reading.variables]
        if purpose == "one variable":
            refuse_several_variables(names, reading)
        if reference is None:
            return _built(table, reading, guess.request, None)
        ids = [table.headings[place] for place in reading.places("item")]
        file = matched_reference(reference, request, ids, [name for name in names if name])
        matched = replace(reference, file=file)
        table = replace(table, receipt=with_unused_columns_named(table.receipt, matched, names))
        return _built(table, replace(reading, reference_file=file), guess.request, matched)

    try:
        study = decide.study_of(sample, follow)
        _check_study(study, sample, purpose)
    except AmbiguityError as error:
        cells = (cell for column in sample.table.sample for cell in column)
        has_nested_lists = any(cell.startswith(NESTED + "[[") for cell in cells)
        if has_nested_lists or bounds_among(sample.table.headings):
            error.hint = _FOR_REGIONS
        raise error from None
    return study


def sample_of(data: Any, request: Request, extra: Mapping[str, Any]) -> tuple[Sample, Table | None]:
    """Return a sample of the data after the user's steps, and any reference file's table."""
    opened, request = open_data(data, request, extra)
    table = steps.applied(opened, request.steps)
    name, reference = request.design.reference, None
    if name is not None and find(name, table.headings) is None:
        if not isinstance(name, ColumnName) and os.path.isfile(name):
            reference = open_reference(name, request.reading)
        request = request.given(reference=None)._replace(
            reference_rater=None if reference else name
        )
    return with_every_column(Sample(opened, table, with_periods(table, request))), reference


def _in_memory(table: Table, reading: Reading, request: Request, reference: Table | None) -> Study:
    scanned = scan(table, reading)
    confirmed = confirmed_by_scan(reading, scanned, table, request)
    study = build_study(scanned, table, confirmed, reference, request.keeps_context)
    study = with_measurements(study, request)
    if study.plan.measured and not scanned.cells.plain_numbers:
        # As a label, 1,200 is the same whatever its mark means. As a measurement it is not.
        measured = replace(reading, measured=study.plan.measured)
        if (confirmed := confirmed_by_scan(measured, scanned, table, request)) != study.plan:
            study = build_study(scanned, table, confirmed, reference, request.keeps_context)
    return study


def _built(table: Table, reading: Reading, request: Request, reference: Table | None) -> Study:
    if table.engine is None:
        return _in_memory(table, reading, request, reference)
    if reading.preferences:
        raise OptionError(
            f"{option(reading.preferences)} cannot be followed in an engine.",
            "write the frame to Parquet files, or collect it yourself.",
        )
    from accord.reading.engines.summaries import rater_names, read_engine

    if reading.layout == "long" and (place := reading.place("rater")) is not None:
        reading = with_reference_raters(reading, rater_names(table, place), request.known_raters)
    mark = request.reading.decimal
    cells = (cell for place in reading.places("ratings") for cell in table.sample[place])
    reading = replace(with_decimal_mark(reading, dict.fromkeys(cells), mark), design_decimal=mark)
    return with_measurements(read_engine(table, reading, request.keeps_single_ratings), request)


def _check_study(study: Study, sample: Sample, purpose: Purpose) -> None:
    request, options = sample.request, sample.options
    if purpose == "one variable":
        refuse_several_variables(study.variables, study.plan)
    are_chosen = options.variables or options.label or request.asks_question
    if not (are_chosen or options.raters or options.headings):
        _refuse_files_without_ratings(study.plan)
    names = study.variables or [column.heading for column in study.plan.rating_columns]
    for entry in request.codebook:
        if find(entry.variable, names) is None and not are_chosen:
            refuse_unknown_variable(entry.variable, study.variables)
    if study.plan.blank_is_unticked and request.variable.numbers != "occurrences":
        _refuse_if_nothing_is_ticked(study)
    ask_if_study_is_ambiguous(study, request, is_analysed=purpose != "reading")


def _refuse_files_without_ratings(reading: Reading) -> None:
    places = () if reading.steps.multiplies_rows else reading.places("ratings")
    for file in reading.files:
        if places and file.columns and all(file.columns[place] is None for place in places):
            raise InputError(
                f"{quote(file.name)} has none of the columns that hold the others' ratings "
                f"({listing(reading.columns[place].heading for place in places)}).",
                "head its ratings as they do, or leave it out.",
            )


def _refuse_if_nothing_is_ticked(study: Study) -> None:
    has_ticks = any(
        scale.sets is not None or (not scale.measured and EMPTY_SET in scale.categories)
        for scale in (part.ratings.scale for part in study.parts)
    )
    if not has_ticks and any(part.ratings.receipt.gaps for part in study.parts):
        raise OptionError(
            f"{option('unticked', 'answer')} is for codes that are ticked or left blank, and "
            "every variable here has several labels.",
            "to count a blank as an answer, fill those cells with a label.",
        )
