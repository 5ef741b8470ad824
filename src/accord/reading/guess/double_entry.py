"""Double data entry, in which every column but the records' ids is compared."""

from accord.data.reading import ROW_NUMBER
from accord.data.text import join_list
from accord.reading.guess.columns import names, repeats
from accord.reading.guess.sample import Sample


def with_every_column(sample: Sample) -> Sample:
    """Returns the sample with all its columns as variables, if each row is one typist's record."""
    options = sample.options
    is_said = options.label or options.variables or options.headings or options.transpose
    if sample.request.variable.numbers != "as typed" or is_said:
        return sample
    typist = next(iter(sample.having("rater")), sample.file_column)
    typist = typist or next((column for column in sample.free if column.kind == "rater"), None)
    if typist is None:
        return sample
    columns = [column for column in sample.free if column.heading and column is not typist]
    said = {} if options.rater else {"rater": typist.name}
    if not (sample.having("item") or options.item == ROW_NUMBER):
        records = max((column.filled for column in columns), default=0)
        keys = [c for c in columns if c.filled == records and not repeats(c, typist)]
        ids = [column for column in keys if column.is_headed_as_ids or column is columns[0]]
        if not ids:
            return sample
        said["item"] = ids[0].name
        columns.remove(ids[0])
    return sample.given(**said, label=join_list(names(columns))) if columns else sample
