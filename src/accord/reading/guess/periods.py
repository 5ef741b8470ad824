"""The observation periods of interobserver agreement, which are averaged and never summed."""

from dataclasses import replace

from accord.data.reading import FILE_NAME, ROW_NUMBER, SHEET
from accord.data.scale import PERIOD_HEADING, find, fold
from accord.data.text import split_list
from accord.options.request import Request
from accord.reading.formats.table import Table
from accord.reading.guess.headings import kind_of


def with_periods(table: Table, request: Request) -> Request:
    """Returns `request` with the period column as `by`, or as `item` if each period has one row."""
    by, reading = request.design.by, request.reading
    if request.variable.numbers != "occurrences" or reading.occasion or reading.item == ROW_NUMBER:
        return request
    headed = (n for n, name in enumerate(table.headings) if PERIOD_HEADING.fullmatch(name))
    if (place := find(by, table.headings) if by else next(headed, None)) is None:
        return request
    if reading.item and find(table.headings[place], split_list(reading.item)) is not None:
        return request
    others = [
        n
        for n, name in enumerate(table.headings)
        if name in (FILE_NAME, SHEET, reading.rater, reading.variable) or kind_of(name) == "rater"
    ]
    rows = zip(*(map(fold, table.sample[n]) for n in (place, *others)), strict=True)
    keys, name = [row for row in rows if row[0]], table.headings[place]
    is_numbered = any(kind_of(heading) in ("item", "thing") for heading in table.headings)
    if len(set(keys)) < len(keys) or is_numbered or reading.item:
        return request._replace(design=replace(request.design, by=name))
    return request._replace(
        reading=replace(reading, item=name), design=replace(request.design, by=None)
    )
