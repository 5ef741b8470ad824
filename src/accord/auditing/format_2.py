"""Records of format 2 hold a plan, which is a reading in an earlier form."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from accord.data.fields import Json
from accord.data.reading import FILE_NAME, ROW_NUMBER, ColumnRole, FileReading, Reading, Steps
from accord.reading.following import table_as_read
from accord.reading.formats.table import Table
from accord.reading.steps import reshape
from accord.reading.steps.rows import Rows, numbered

_STACKED = "stacked"  # why all but the first of each kind of slot's columns were left out


def reading_of(plan: Json) -> Reading:
    """Return a reading of the plan's files and roles, which `table_and_reading` completes."""
    kind = plan["layout"] if plan["layout"] in ("counts", "table") else "ratings"
    return TypeAdapter(Reading).validate_python(plan | {"kind": kind})


def table_and_reading(tables: Sequence[Table], plan: Json) -> tuple[Table, Reading]:
    reading = reading_of(plan)
    origins = (FILE_NAME,) if len(tables) > 1 else ()
    steps = Steps(origins=origins, numbers_rows=plan["match_rows"])
    reading = replace(reading, steps=steps)
    if steps.numbers_rows:
        reading = _with_row_numbers_last(reading)
    table = table_as_read(tables, reading)
    if plan.get("lists") or plan.get("slots"):
        table = _reshaped(table, plan)
    columns = [column for column in reading.columns if column.reason != _STACKED]
    placed = with_coordinates(columns, table, plan["layout"], plan["transposed"])
    return table, replace(reading, columns=placed)


def with_coordinates(
    columns: Sequence[ColumnRole], table: Table, layout: str, is_transposed: bool
) -> tuple[ColumnRole, ...]:
    """The layout said what a heading names, which each column now says for itself."""

    def placed(place: int, column: ColumnRole) -> ColumnRole:
        if is_transposed:
            return replace(column, rater=None, item=table.name(place))
        return column if layout == "wide" else replace(column, rater=None)

    return tuple(placed(place, column) for place, column in enumerate(columns))


def _with_row_numbers_last(reading: Reading) -> Reading:
    """In a plan, the row numbers were a column of each file."""
    place = [column.heading for column in reading.columns].index(ROW_NUMBER)

    def without_numbers(file: FileReading) -> FileReading:
        return replace(file, columns=(*file.columns[:place], *file.columns[place + 1 :]))

    columns = (*reading.columns[:place], *reading.columns[place + 1 :], reading.columns[place])
    return replace(reading, columns=columns, files=tuple(map(without_numbers, reading.files)))


def _reshaped(table: Table, plan: Json) -> Table:
    """Lists and slots were given by their columns' places."""
    rows = numbered(Rows.of(table), must_match=False)
    if plan["lists"]:
        return reshape.unnested(rows, [table.name(place) for place in plan["lists"]]).as_table()
    slots = {
        table.name(places[0]): {str(slot): place for slot, place in enumerate(places)}
        for places in plan["slots"]
    }
    return reshape.stacked(rows, slots).as_table()
