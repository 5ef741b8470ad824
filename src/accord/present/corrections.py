"""An amended record's log, as a section."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from accord.present.blocks import Block, Cell, Facts, Figure, Section, Table

if TYPE_CHECKING:
    from accord.results.corrections import Correction

_MOST_CELLS = 100


def corrections_section(log: "Sequence[Correction] | None", primary: str, title: str) -> Section:
    blocks = [block for entry in log or () for block in _correction(entry, primary, title)]
    return Section("Corrections", blocks)


def _correction(entry: "Correction", primary: str, title: str) -> Iterator[Block]:
    def shown(value: str | float | None) -> Cell:
        if value is None:
            return "(none)"
        return value if isinstance(value, str) else Figure(value, "g")

    before = f"{title} {Figure(entry.earlier_estimate(primary), '.10f')}"
    yield Facts([("Corrected", entry.at), ("Reason", entry.reason), ("Before", before)], brief=True)
    cells = entry.changed_cells
    rows = [
        [
            ", ".join(filter(None, [c.item, c.variable, c.occasion])),
            c.rater or c.category or c.field or "",
            shown(c.before),
            shown(c.after),
        ]
        for c in cells[:_MOST_CELLS]
    ]
    caption = f"Changed cells ({len(cells):,}), matched by {entry.matched_by}"
    yield Table(caption, ["Item", "Column", "Before", "After"], rows, brief=True, words=[1])
