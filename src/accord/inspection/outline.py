"""What `read` shows of a study: its outline as typed fields, and as a report."""

from dataclasses import dataclass

from accord.common.result_parts import Envelope, HowRead
from accord.common.sections import assumptions_section, receipt_section, source_of
from accord.data.errors import counted
from accord.data.fields import Fields
from accord.data.reading import Reading
from accord.data.receipt import Note
from accord.documents.blocks import (
    Block,
    Cell,
    Document,
    Facts,
    Section,
    Table,
    count,
    document,
    some,
)
from accord.options.values import Options

_LAYOUTS = {
    "wide": "a row for each item, and a column for each rater",
    "long": "a row for each rating",
    "counts": "a row for each item, and a column of counts for each category",
    "table": "two raters' cross-table",
}


@dataclass(frozen=True, kw_only=True)
class PartAsRead(Fields):
    variable: str | None
    occasion: str | None
    items: int
    raters: int | None
    ratings: int
    categories: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class StudyOutline(Envelope):
    kind: str = "reading"
    receipt: HowRead
    plan: Reading
    options: Options
    raters: tuple[str, ...] | None
    parts: list[PartAsRead]
    first_ratings: list[dict[str, object]]
    tidy_arguments: list[str]  # with which the tidy table is read as this study again
    notes: list[Note]


def describe_reading(result: StudyOutline) -> Document:
    first = result.first_ratings
    cells = [["" if cell is None else str(cell) for cell in row.values()] for row in first]
    headings = [name.capitalize() for name in next(iter(first), ())]
    ratings = Table("", headings, cells, brief=True, words=range(len(headings)))
    sections = [
        Section("Summary", _summary(result)),
        receipt_section(result.receipt, brief=True),
        Section("The first ratings", [ratings] if first else []),
        assumptions_section(result.notes),
    ]
    return document(f"How {source_of(result.receipt)} is read", sections, result.notes)


def _summary(result: StudyOutline) -> list[Block]:
    layout = _LAYOUTS[result.plan.layout]
    raters = result.raters
    first = result.parts[0]
    if result.plan.headings_name_items:
        layout = "a row for each rater, and a column for each item"
    facts = [
        ("Layout", layout),
        ("Raters", f"{len(raters):,}: {some(raters, 12)}" if raters else "not named"),
    ]
    if len(result.parts) == 1:
        size = f"{counted(first.items, 'item')}, {counted(first.ratings, 'rating')}"
        return [Facts([*facts, ("Size", size), ("Labels", some(first.categories, 12))], brief=True)]
    rows: list[list[Cell]] = [
        [
            ", ".join(filter(None, [part.variable, part.occasion])),
            count(part.items),
            count(part.ratings),
            some(part.categories, 6),
        ]
        for part in result.parts
    ]
    kinds = [
        kind for kind, name in (("variable", first.variable), ("occasion", first.occasion)) if name
    ]
    headers = [", ".join(kinds).capitalize(), "Items", "Ratings", "Labels"]
    return [Facts(facts, brief=True), Table("What was rated", headers, rows, brief=True, words=[3])]
