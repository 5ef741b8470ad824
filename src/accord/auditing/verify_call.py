"""The call behind `accord verify`."""

from dataclasses import replace

from accord.auditing import verifying
from accord.auditing.result import VerificationReport
from accord.common.inputs import one_file, paths_of
from accord.data.source import sources_of
from accord.records.record import Record


def verify(record: object, *, source: object = None) -> VerificationReport:
    """Check a record's seals, and recompute its results.

    Parameters
    ----------
    record
        The record's path, or an open file.
    source
        The path of the ratings file, or several, to check against the recorded hashes. A
        record of over 250,000 ratings needs it.

    Examples
    --------
    >>> import accord, io
    >>> result = accord.analyze(accord.example("panel.csv"), record=True)
    >>> accord.verify(io.BytesIO(result.record)).verified
    True

    References
    ----------
    docs/formats.md says what a seal shows, and what it does not.
    """
    file, sources = one_file(record), sources_of(source) or []
    report = verifying.verify(Record.read(file), sources)
    return replace(report, inputs=paths_of(sources, record))
