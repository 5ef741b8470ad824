"""The log of an amended record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from accord.data.fields import Fields, Json
from accord.documents.blocks import Block, Cell, Facts, Figure, Section, Table, some

_MOST_CELLS_SHOWN = 100


@dataclass(frozen=True, kw_only=True)
class ChangedCell(Fields):
    """A cell under one of `rater`, `category` and `field`. None stands where it was absent."""

    variable: str | None = None
    occasion: str | None = None
    item: str
    rater: str | None = None
    category: str | None = None
    field: str | None = None
    before: str | float | None
    after: str | float | None


@dataclass(frozen=True, kw_only=True)
class Correction(Fields):
    """An entry of the log. What came from the earlier record is kept as that record holds it."""

    at: str
    reason: str
    earlier_record: str
    earlier_sources: list[Json]
    earlier_results: Json
    matched_by: str
    changed_cells: list[ChangedCell]

    @classmethod
    def of(cls, stored: Json) -> Self:
        cells = [ChangedCell(**cell) for cell in stored["changed_cells"]]
        fields: Json = stored | {"changed_cells": cells}
        return cls(**fields)

    def earlier_estimate(self, coefficient: str) -> float | None:
        """Return the estimate before the correction: pooled, if the study has several variables."""
        results = self.earlier_results
        figures = results["coefficients" if "coefficients" in results else "pooled"]
        stored = figures.get(coefficient, {}).get("estimate")
        return None if stored is None else float(stored)


def corrections_section(log: Sequence[Correction] | None, primary: str, title: str) -> Section:
    blocks = [block for entry in log or () for block in _correction(entry, primary, title)]
    return Section("Corrections", blocks)


def _correction(entry: Correction, primary: str, title: str) -> Iterator[Block]:
    def shown(value: str | float | None) -> Cell:
        if value is None:
            return "(none)"
        return value if isinstance(value, str) else Figure(value, "g")

    before = f"{title} {Figure(entry.earlier_estimate(primary), '.10f')}"
    variables = entry.earlier_results.get("variables")
    if variables and entry.earlier_estimate(primary) is None:  # it has no pooled form
        by_variable = (
            f"{Figure(results['coefficients'][primary].get('estimate'), '.10f')} for {name}"
            for name, results in variables.items()
            if primary in results.get("coefficients", ())
        )
        before = f"{title.removeprefix('Pooled ')} {some(list(by_variable))}"
    yield Facts([("Corrected", entry.at), ("Reason", entry.reason), ("Before", before)], brief=True)
    cells = entry.changed_cells
    rows = [
        [
            ", ".join(filter(None, [cell.item, cell.variable, cell.occasion])),
            cell.rater or cell.category or cell.field or "",
            shown(cell.before),
            shown(cell.after),
        ]
        for cell in cells[:_MOST_CELLS_SHOWN]
    ]
    caption = f"Changed cells ({len(cells):,}), matched by {entry.matched_by}"
    yield Table(caption, ["Item", "Column", "Before", "After"], rows, brief=True, words=[1])
