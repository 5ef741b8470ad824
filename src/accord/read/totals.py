"""Holds a table of counts to its own totals and agreement column."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accord.model.errors import InputError, quote
from accord.model.matrices import Array
from accord.model.receipt import Note
from accord.model.scale import fold, number_of
from accord.read.assemble import Origin
from accord.read.headings import kind_of
from accord.read.roles import Roles
from accord.read.scan import Scan
from accord.read.table import Table


def check_totals(numbers: Array, found: Scan, table: Table, roles: Roles, origin: Origin) -> Origin:
    width = len(roles.values)
    counts, sums = numbers[:, :width], numbers[:, :width].sum(1)
    if roles.total is not None:
        stated = found.cells.columns[width] > 0
        for row in np.flatnonzero(stated & (numbers[:, width] != sums))[:1].tolist():
            raise InputError(
                f"The counts in {table.place(row)} add up to {sums[row]:g}, but its "
                f"{quote(table.name(roles.total))} says {numbers[row, width]:g}.",
                "correct the row.",
            )
    for position, name, cells in found.footer:
        for column, cell in enumerate(
            cells if "total" in fold(name) or "sum" in fold(name) else []
        ):
            if (value := number_of(cell.strip())) is not None and value != numbers[:, column].sum():
                raise InputError(
                    f"The {quote(name)} in {origin.place(position, column)} is {value:g}, "
                    f"but the counts above it add up to {numbers[:, column].sum():g}.",
                    "correct the counts or the total.",
                )
    if found.typed_ids is not None and roles.layout == "counts":
        rows = np.flatnonzero(sums > 0)
        for row, name in zip(rows.tolist(), found.typed_ids.gather(rows), strict=True):
            if name[:3].lower() in ("tot", "sub", "sum", "gra") and kind_of(name) == "total":
                raise InputError(
                    f"There is a {quote(name)} in {table.place(row)}, among the items.",
                    "remove it; only a last row of totals can be checked.",
                )
    if roles.agreement is not None and table.complete:
        return _check_agreement(counts, table.sample[roles.agreement], table, origin)
    return origin


def _check_agreement(counts: Array, cells: Sequence[str], table: Table, origin: Origin) -> Origin:
    for row, (row_counts, cell) in enumerate(zip(counts, cells, strict=False)):
        size, stated = row_counts.sum(), number_of(cell.strip(" %"))
        if stated is None or size < 2:
            continue
        pairs = row_counts @ (row_counts - 1) / (size * (size - 1))
        if min(abs(stated - pairs), abs(stated / 100 - pairs)) > 0.0051:
            message = (
                f"The agreement column says {stated:g} in row {row + 1} of the counts, where the "
                f"share of agreeing pairs is {pairs:.4f}. The column was not used."
            )
            return replace(
                origin, receipt=origin.receipt.noting(Note("agreement-differs", message))
            )
    return origin
