"""Several files or sheets, one below the other."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from accord.data.reading import SHEET, FileReading
from accord.data.weights import ScaleKind
from accord.reading.formats.table import SAMPLE_ROWS, Levels, Table

_FEWEST_SAMPLE_ROWS = 20  # of each file


def stacked(tables: Sequence[Table], files: Sequence[FileReading], origins: Sequence[str]) -> Table:
    """Return the tables as one. Its last columns, the `origins`, name each row's file or sheet."""
    width, starts = len(files[0].columns), list[int]()

    def origin(file: FileReading, place: int) -> str:
        return (file.sheet or "") if origins[place - width] == SHEET else file.name

    def absent(file: FileReading, place: int) -> str:
        return file.name if place == file.lacks_rater else ""

    def batches(wanted: Sequence[int]) -> Iterator[pl.DataFrame]:
        rows = 0
        for number, (table, file) in enumerate(zip(tables, files, strict=True)):
            starts[number : number + 1] = [rows]
            in_file = {n: at for n in wanted if n < width and (at := file.columns[n]) is not None}
            constants = {n: origin(file, n) if n >= width else absent(file, n) for n in wanted}
            cells = {
                str(n): pl.col(str(in_file[n])) if n in in_file else pl.repeat(text, pl.len())
                for n, text in constants.items()
            }
            for batch in table.batches(list(in_file.values()) or [0]):
                rows += batch.height
                yield batch.select(**cells)

    def place(position: int) -> str:
        number = bisect_right(starts, position) - 1
        part = tables[number]
        title = part.title if receipt.sheet or not are_sheets else f"sheet {part.receipt.sheet!r}"
        return f"{part.place(position - starts[number])} of {title}"

    headings, levels = [""] * width, dict[int, Levels]()
    sample: list[list[str]] = [[] for _ in range(width + len(origins))]
    receipt = replace(tables[0].receipt, sources=tuple(t.receipt.sources[0] for t in tables))
    are_sheets = len({table.receipt.sheet for table in tables}) > 1
    if are_sheets and (SHEET in origins or len(set(receipt.sources)) == 1):
        receipt = replace(receipt, sources=tuple(dict.fromkeys(receipt.sources)), sheet=None)
    most_rows = max(_FEWEST_SAMPLE_ROWS, 4 * SAMPLE_ROWS // len(tables))
    for table, file in zip(tables, files, strict=True):
        rows = min(most_rows, len(table.sample[0]))
        for added in range(width, len(sample)):
            sample[added] += [origin(file, added)] * rows
        for joint, column in enumerate(file.columns):
            sample[joint] += (
                [absent(file, joint)] * rows if column is None else table.sample[column][:rows]
            )
            headings[joint] = headings[joint] or ("" if column is None else table.headings[column])
            if column is not None and column in table.levels:
                levels[joint] = table.levels[column]
        if file.lacks_heading is not None:
            headings[file.lacks_heading] = file.name
        if table is not tables[0]:  # the receipt started as the first table's
            for kind, count in table.receipt.dropped:
                receipt = receipt.dropping(kind, count)
    complete = all(table.complete and len(table.sample[0]) <= most_rows for table in tables)
    return Table(
        [*headings, *origins],
        [*sample],
        batches,
        receipt,
        complete,
        place=place,
        levels=levels,
        scales=_scales_in_common(tables),
        flattened=frozenset().union(*(table.flattened for table in tables)),
    )


def _scales_in_common(tables: Sequence[Table]) -> dict[str, ScaleKind]:
    scales = {heading: kind for table in tables for heading, kind in table.scales.items()}
    return {
        heading: kind
        for heading, kind in scales.items()
        if all(table.scales.get(heading, kind) == kind for table in tables)
    }
