"""The call behind `accord worksheet`."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from accord.common.anonymizing import anonymized_if_asked
from accord.common.documented import documented
from accord.common.inputs import buffered, files_of, load, one_file, parse_for, paths_of
from accord.data.errors import RepeatedRatingError
from accord.data.study import Study
from accord.options.keywords import FilePath, WorksheetKeywords
from accord.options.values import Options
from accord.records import recording
from accord.records.departures import Condition, design_stops
from accord.records.protocol import Protocol
from accord.records.record import Record
from accord.worksheets import worksheet as sheet
from accord.worksheets.result import StoppedWorksheetReport, WorksheetReport


def read_units(
    data: object, protocol: Protocol, options: Options
) -> Study | StoppedWorksheetReport:
    """The ratings on the protocol's categories, unless the worksheet stops before it has them."""
    if stop := sheet.protocol_stop(protocol):
        return sheet.stopped([stop])
    terms = protocol.terms()
    try:
        return Study.of(load("worksheet", data, options.updated(categories=terms.names)))
    except RepeatedRatingError as error:
        cause = "" if options.report.anonymize else f" {error.cause}"
        repeated = Condition("repeated-units", f"A unit is repeated.{cause}")
        return sheet.stopped([*design_stops(terms.design, terms.plan), repeated])


@documented("worksheet")
def worksheet(
    data: object,
    *,
    protocol: object,
    record: FilePath | bool | None = None,
    **options: Unpack[WorksheetKeywords],
) -> WorksheetReport | StoppedWorksheetReport:
    """The free-marginal worksheet under a frozen protocol. If it stops, `ok` is False.

    Parameters
    ----------
    data
        The counts or the ratings, in any form that `analyze` takes.
    protocol
        The path of a frozen protocol.
    record
        A path for a verifiable record. True only fills the report's `record`.
    {options}

    Examples
    --------
    >>> import accord, shutil, tempfile
    >>> protocol = shutil.copy(accord.example("protocol.toml"), tempfile.mkdtemp())
    >>> terms = accord.protocol_freeze(protocol)
    >>> sheet = accord.worksheet(accord.example("counts.csv"), protocol=protocol)
    >>> sheet.coefficients["randolph"].exact
    '17/32'

    References
    ----------
    Randolph, J. J. (2005). Free-marginal multirater kappa: An alternative to Fleiss'
    fixed-marginal multirater kappa. Joensuu Learning and Instruction Symposium.
    """
    parsed, _ = parse_for("worksheet", options, data)
    path = recording.record_path(record)
    data = buffered(data)
    frozen = Protocol.read(one_file(protocol))
    sources = files_of(data)
    read = read_units(data, frozen, parsed)
    inputs = paths_of(sources, protocol)
    if isinstance(read, StoppedWorksheetReport):
        stop = read
    else:
        study, recorded = anonymized_if_asked(read, parsed)
        worked = sheet.worksheet(study.only_ratings(), frozen, recorded)
        if isinstance(worked, WorksheetReport):
            written = None
            if record:
                sealed = Record.of(worked.to_dict(), study, recorded, sources, frozen)
                written = recording.written(sealed, path)
            return replace(worked, inputs=inputs, record=written)
        stop = worked

    def shown(paths: list[Path], placeholder: str) -> list[str]:
        return list(map(str, paths)) if paths and not parsed.report.anonymize else [placeholder]

    files = shown(paths_of(sources), "FILE")
    protocol_file = shown(paths_of(None, protocol), "PROTOCOL")[0]
    return replace(sheet.with_command(stop, files, protocol_file, parsed), inputs=inputs)
