"""A record's ratings as tables to correct by hand, so that no file has to be read again."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import NamedTuple

from accord.data.study import Study
from accord.records.record import Record

Cells = Mapping[str, str]  # one item's, by column; a blank is left out


class CellTable(NamedTuple):
    """The cells of one variable and occasion, with a column for each rater or counted category."""

    title: str
    holds_counts: bool
    columns: list[str]
    items: list[str]
    cells: list[Cells]
    labels: list[str] | None  # what a rater's cell may hold; None if any number


def tables_of(record: Record) -> list[CellTable]:
    """Return a table for each part; none if a row stands for several items, as in a cross-table."""
    if any("copies" in row for part in record.parts for row in part["ratings"]["items"]):
        return []
    tables = []
    for part in record.parts:
        rows, raters = part["ratings"]["items"], part["ratings"]["raters"]
        categories = part["categories"]["names"]
        key = "labels" if raters else "counts"
        tables.append(
            CellTable(
                title=", ".join(filter(None, [part["variable"], part["occasion"]])),
                holds_counts=not raters,
                columns=raters or categories,
                items=[row["id"] for row in rows],
                cells=[{name: str(cell) for name, cell in row[key].items()} for row in rows],
                labels=None if record.takes_any_number(part["categories"]) else categories,
            )
        )
    return tables if all(table.columns for table in tables) else []


def study_with(record: Record, tables: Sequence[Sequence[Cells]]) -> Study:
    """Return the record's study with these cells, which must fit `tables_of`."""
    edited = Record(deepcopy(record.content))
    for part, table in zip(edited.parts, tables, strict=True):
        stored, scale = part["ratings"], part["categories"]
        for row, cells in zip(stored["items"], table, strict=True):
            if stored["raters"]:
                row["labels"] = dict(cells)
            else:
                row["counts"] = {name: int(cell) for name, cell in cells.items() if int(cell)}
        stored["items"] = [row for row in stored["items"] if row.get("labels") or row.get("counts")]
        if stored["raters"] and scale["names"] and record.takes_any_number(scale):
            names = sorted({label for cells in table for label in cells.values()}, key=float)
            scale.update(names=names, count=len(names), values=list(map(float, names)))
    return edited.study()
