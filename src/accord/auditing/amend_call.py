"""The call behind `accord amend`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from accord.agreement.call import analysis_under
from accord.agreement.fields import Summary, VariablesSummary
from accord.agreement.variables import summary_of_study
from accord.auditing import amending
from accord.auditing.neutral_log import neutral_log
from accord.auditing.unnamed_rows import with_recorded_numbers
from accord.common.anonymizing import anonymized_study
from accord.common.documented import documented
from accord.common.inputs import buffered, files_of, load_study, one_file, parse_for, paths_of
from accord.data.fields import Json
from accord.data.source import Source
from accord.data.study import Study
from accord.options.keywords import AmendKeywords, FilePath
from accord.options.values import Options
from accord.records import recording
from accord.records.corrections import Correction
from accord.records.record import Record
from accord.worksheets.call import read_units
from accord.worksheets.result import StoppedWorksheetReport, WorksheetReport
from accord.worksheets.worksheet import with_command, worksheet

AmendmentReport = Summary | VariablesSummary | WorksheetReport | StoppedWorksheetReport


@documented("amend")
def amend(
    earlier: object,
    data: object,
    *,
    reason: str,
    record: FilePath | bool,
    **options: Unpack[AmendKeywords],
) -> AmendmentReport:
    """A new record of corrected ratings, which logs the reason, the cells and the earlier results.

    Parameters
    ----------
    earlier
        The earlier record's path, or an open file. It is left as it is.
    data
        The corrected ratings, in any form that `analyze` takes.
    reason
        Why they were corrected.
    record
        A path for the new record. True only fills the report's `record`.
    {options}

    Examples
    --------
    >>> import accord, io
    >>> first = accord.analyze([["a", "a"], ["a", "b"], ["b", "b"]], record=True)
    >>> corrected = [["a", "a"], ["b", "b"], ["b", "b"]]
    >>> second = accord.amend(io.BytesIO(first.record), corrected, reason="A slip", record=True)
    >>> cell = second.corrections[0].changed_cells[0]
    >>> cell.item, cell.before, cell.after
    ('2', 'a', 'b')

    References
    ----------
    docs/formats.md describes the log of corrections.
    """
    given, extra = parse_for("amend", options, data)
    path = recording.record_path(record)
    data = buffered(data)
    old = Record.read(one_file(earlier))
    sources = files_of(data)
    for_reading = amending.options_for_amending(old, given)
    protocol = old.protocol
    as_recorded = for_reading.updated(categories=old.options.scale.categories)
    inputs = paths_of(sources, earlier, options.get("reference"))
    if old.content["command"] == "worksheet" and protocol is not None:
        study = read_units(data, protocol, as_recorded)
    else:
        # A rater who counted in the record still does, even if named like a reference.
        study = load_study("amend", data, for_reading, extra, known_raters=old.study().raters)
    report: AmendmentReport
    if isinstance(study, StoppedWorksheetReport):
        report = study
    else:
        if old.options.report.anonymize:  # so that its cells match the record's
            study, as_recorded = anonymized_study(study, as_recorded)
            study = with_recorded_numbers(study, old.study())
        study = amending.on_recorded_scale(study, old)
        report = corrected(old, study, as_recorded, reason, sources, path, is_read_again=True)
    if isinstance(report, StoppedWorksheetReport):
        report = replace(report, stop=with_command(report, ["FILE"], "PROTOCOL", given).stop)
    return replace(report, inputs=inputs)


def corrected(
    old: Record,
    study: Study,
    options: Options,
    reason: str,
    sources: Sequence[Source] = (),
    path: Path | None = None,
    is_read_again: bool = False,
) -> AmendmentReport:
    """Return the report, with its new record. The study has the old record's names and scales."""
    log = amending.corrections(old, study, reason, is_read_again)
    if options.report.anonymize and not old.options.report.anonymize:
        named = study
        study, options = anonymized_study(named, options)
        log = neutral_log(log, named, study)
    report = results_as_in(old, study, options)
    if isinstance(report, StoppedWorksheetReport):
        return report
    sealed = Record.of(report.to_dict(), study, options, sources, old.protocol, log)
    return replace(with_log(report, log), record=recording.written(sealed, path))


def results_as_in(record: Record, study: Study, options: Options) -> AmendmentReport:
    """Return the study's results, by the command and the protocol that made the record."""
    protocol = record.protocol
    if record.content["command"] == "worksheet" and protocol is not None:
        return worksheet(study.only_ratings(), protocol, options)
    return summary_of_study(analysis_under(protocol, study, options), whole=True)


def with_log(report: AmendmentReport, log: Sequence[Json]) -> AmendmentReport:
    if isinstance(report, StoppedWorksheetReport):
        return report
    return replace(report, corrections=list(map(Correction.of, log)))
