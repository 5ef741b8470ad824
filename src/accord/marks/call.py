"""The call behind `accord regions`."""

from dataclasses import replace
from typing import Unpack

from accord.common.documented import documented
from accord.common.inputs import buffered, files_of, parse_for, paths_of
from accord.marks.analysis import RegionAnalysis, anonymized_regions
from accord.marks.load import folders_of, read_regions
from accord.marks.result import RegionsReport
from accord.options.keywords import FilePath, RegionsKeywords


@documented("regions")
def regions(
    data: object, *, record: FilePath | bool | None = None, **options: Unpack[RegionsKeywords]
) -> RegionsReport:
    """The agreement on spans of text or time, on instants, or on boxes.

    Parameters
    ----------
    data
        A table or frame of `item`, `rater`, `label` and bounds; an export of Label Studio,
        Prodigy, doccano or BORIS; or brat's folders.
    record
        A path for a verifiable record. True only fills the report's `record`.
    {options}

    Examples
    --------
    >>> import accord
    >>> spans = {"item": [1, 1, 1], "rater": ["A", "A", "B"], "label": ["PER", "ORG", "PER"]}
    >>> found = accord.regions(spans | {"start": [0, 20, 0], "end": [9, 25, 6]})
    >>> found.matching.exact.f1, round(found.matching.iou.f1, 3)
    (0.0, 0.667)

    References
    ----------
    Hripcsak, G., & Rothschild, A. S. (2005). Agreement, the F-measure, and reliability in
    information retrieval. Journal of the American Medical Informatics Association, 12(3), 296-298.
    """
    parsed, _ = parse_for("regions", options, data)
    data = folders_of(data) or buffered(data)
    marked = read_regions(data, parsed)
    if parsed.report.anonymize:
        marked, parsed = anonymized_regions(marked, parsed)
    report = RegionAnalysis(marked, parsed).summary()
    content = None
    if record:
        from accord.records import recording
        from accord.records.record import Record

        sealed = Record.of_regions(report.to_dict(), marked, parsed, files_of(data))
        content = recording.written(sealed, recording.record_path(record))
    return replace(report, inputs=paths_of(data), record=content)
