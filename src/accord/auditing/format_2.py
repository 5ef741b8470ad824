"""Records of format 2 hold a plan, which is a reading in an earlier form."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from accord.data.fields import Json
from accord.data.reading import FILE_NAME, ROW_NUMBER, ColumnRole, FileReading, Reading, Steps
from accord.reading.formats.table import Table
from accord.reading.load import table_as_read
from accord.reading.steps import reshape
from accord.reading.steps.rows import Rows, numbered

_STACKED = "stacked"  # why all but the first of each kind of slot's columns were left out


def reading_of(plan: Json) -> Reading:
    """With the plan's files and roles. `table_and_reading` completes it from the sources."""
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
    return table, replace(reading, columns=tuple(with_coordinates(columns, table, plan)))


def with_coordinates(columns: Sequence[ColumnRole], table: Table, plan: Json) -> list[ColumnRole]:
    """The plan's layout said what a heading names, which each column now says for itself."""

    def coordinates(place: int, column: ColumnRole) -> dict[str, Any]:
        if plan["transposed"]:
            return {"rater": None, "item": table.name(place)}
        return {"rater": column.rater if plan["layout"] == "wide" else None}

    return [replace(own, **coordinates(place, own)) for place, own in enumerate(columns)]


def _with_row_numbers_last(reading: Reading) -> Reading:
    """They were a column of each file."""
    at = [column.heading for column in reading.columns].index(ROW_NUMBER)

    def without(file: FileReading) -> FileReading:
        return replace(file, columns=(*file.columns[:at], *file.columns[at + 1 :]))

    columns = (*reading.columns[:at], *reading.columns[at + 1 :], reading.columns[at])
    return replace(reading, columns=columns, files=tuple(map(without, reading.files)))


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
