"""The workbook in which people settle conflicts. No cell is ever a formula."""

import io
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from accord.data import progress
from accord.documents.spreadsheet import CELL_LETTERS, check_fits_a_sheet

if TYPE_CHECKING:
    import polars as pl

SHEET, CHOICES = "Conflicts", "Choices"
_NARROWEST, _WIDEST = 10, 60


def conflict_workbook(table: "pl.DataFrame", choices: Mapping[str, Sequence[str]]) -> bytes:
    """`choices` fill the drop-down lists, by variable. A hidden sheet holds them."""
    from xlsxwriter import Workbook
    from xlsxwriter.utility import xl_range, xl_range_abs

    check_fits_a_sheet(table)
    stream = io.BytesIO()
    decision_column = table.columns.index("decision")
    with Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet(SHEET)
        lists = book.add_worksheet(CHOICES)
        text = {"num_format": "@", "valign": "top", "text_wrap": True}
        styles: dict[str, dict[str, object]] = {
            "decision": {"bg_color": "#FFF6CC", "border": 1, "border_color": "#CCCCCC"},
            "key": {"font_color": "#777777"},
        }
        bold = book.add_format({**text, "bold": True, "bottom": 1})
        for place, column in enumerate(progress.each("Writing the workbook", table.get_columns())):
            cells = ["" if cell is None else str(cell)[:CELL_LETTERS] for cell in column]
            style = book.add_format(text | styles.get(column.name, {}))
            longest = max(map(len, [column.name, *cells])) + 3
            narrowest = 2 * _NARROWEST if place == decision_column else _NARROWEST
            sheet.set_column(place, place, min(max(longest, narrowest), _WIDEST))
            sheet.write_string(0, place, column.name, bold)
            for row, cell in enumerate(cells, 1):
                write = sheet.write_string if cell else sheet.write_blank
                write(row, place, cell, style)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, table.height, table.width - 1)
        variables = table["variable"].to_list() if len(choices) > 1 else [*choices] * table.height
        for place, (name, labels) in enumerate(choices.items()):
            for row, label in enumerate(labels):
                lists.write_string(row, place, label)
            runs = _runs([row for row, variable in enumerate(variables, 1) if variable == name])
            if labels and runs:
                rule = {
                    "validate": "list",
                    "source": f"={CHOICES}!{xl_range_abs(0, place, len(labels) - 1, place)}",
                    "multi_range": " ".join(
                        xl_range(first, decision_column, last, decision_column)
                        for first, last in runs
                    ),
                    # Sorting moves the cells but not their lists, so these only advise.
                    "error_type": "warning",
                }
                sheet.data_validation(
                    runs[0][0], decision_column, runs[0][1], decision_column, rule
                )
        lists.hide()
    return stream.getvalue()


def _runs(rows: Sequence[int]) -> list[tuple[int, int]]:
    """The first and the last of each stretch of neighbouring rows."""
    runs: list[tuple[int, int]] = []
    for row in rows:
        if runs and runs[-1][1] == row - 1:
            runs[-1] = runs[-1][0], row
        else:
            runs.append((row, row))
    return runs
