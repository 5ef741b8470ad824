"""What every reader of regions gives: `Marks`, or for a tool's export a `View` of each item."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple

import polars as pl

from accord.data.errors import AmbiguityError, InputError, Offer, OptionError, listing, quote
from accord.data.messages import option
from accord.data.receipt import Receipt
from accord.data.scale import find
from accord.data.text import text_of

SPAN, BOX = ("start", "end"), ("x1", "y1", "x2", "y2")
NO_LABEL = "region"
# Prodigy names a session by its time, unless the annotator gave a name.
_UNNAMED_SESSION = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$")

# What a format records: who saw which item; every item for everybody; or only the marks.
Lists = Literal["views", "all items", "marks"]


@dataclass(frozen=True)
class Marks:
    """A row for each region, or with no label and no bounds for an item that was only seen.

    The columns are `item`, `rater`, `label`, the bounds, `length` and `text`; `annotation`, which
    tells apart a rater's two annotations of one item; and the row's `position` in the input.
    """

    rows: pl.DataFrame
    describe: Callable[[Any], str]  # a position, for a message
    receipt: Receipt
    lists: Lists

    def place(self, row: int) -> str:
        return self.describe(self.rows["position"][row])


class Mark(NamedTuple):
    question: str
    label: Any
    bounds: tuple[Any, ...] = ()
    instead: str = ""  # what it is, if it has no bounds that can be compared: "a polygon"
    on: str = ""  # which of a task's texts or images


RELATION = Mark("relations", "", instead="a relation")


class View(NamedTuple):
    """One rater's work on one item, in a tool's export."""

    item: Any
    rater: Any
    place: str
    marks: list[Mark]
    text: str | None = None
    length: Any = None
    content: str | None = None  # the same for one item in projects that number it differently


def joined(by_file: Mapping[str, Sequence[View]], are_raters: bool) -> list[View]:
    """Match items and raters across exports, since each rater may have had a separate project.

    `are_raters` says that each file is one rater, whatever it names.
    """
    files = by_file.values()
    ids = [{view.item for view in views} for views in files]
    contents = [{view.content for view in views} for views in files]
    raters = [
        {None if _UNNAMED_SESSION.search(str(view.rater)) else view.rater for view in views}
        for views in files
    ]
    by_content = None in chain(*ids) or (_recur(contents) and not _recur(ids))
    # Everybody is user 1 of their own installation.
    if (by_content or _recur(ids)) and all(len(names) == 1 for names in raters):
        are_raters |= len(files) > max(len(set(chain(*raters)) - {None}), 1)
    item_of: dict[Any, Any] = {}
    matched = []
    for file, views in by_file.items():
        for view in views:
            if by_content:
                name = f"{len(item_of) + 1} of {file}" if view.item is None else view.item
                view = view._replace(item=item_of.setdefault(view.content, name))
            matched.append(view._replace(rater=file) if are_raters else view)
    return matched


def _recur(sets: Sequence[set[Any]]) -> bool:
    """Whether any value is in more than one of the sets."""
    values = [value for value in chain(*sets) if value is not None]
    return len(set(values)) < len(values)


def marks_of_views(
    views: Sequence[View], dropped: Counter[str], receipt: Receipt, asked: str | None, lists: Lists
) -> Marks:
    """Return the marks of the question `asked`, or of all. The reader counted what it `dropped`."""
    questions = _chosen_questions(views, asked)
    rows = []
    for number, view in enumerate(views):
        for mark in view.marks:
            if mark.question in questions:
                rows.append((number, text_of(mark.label), *_bounds_of(mark, view.place)))
            else:
                dropped["marks of other questions"] += 1
    bounds = BOX if rows and len(rows[0]) > 2 + len(SPAN) else SPAN
    schema = {"position": pl.Int64, "label": pl.String, **dict.fromkeys(bounds, pl.Float64)}
    regions = pl.DataFrame(rows, schema, orient="row")
    seen = pl.select(
        position=pl.int_range(len(views)),
        annotation=pl.int_range(len(views)),
        item=pl.Series([text_of(view.item) for view in views]),
        rater=pl.Series([text_of(view.rater) for view in views]),
        length=pl.Series([view.length and float(view.length) for view in views], dtype=pl.Float64),
        text=pl.Series([view.text for view in views], dtype=pl.String),
    )
    for kind, count in dropped.items():
        receipt = receipt.dropping(kind, count)
    frame = seen.join(regions, "position", "left", maintain_order="left")
    return Marks(frame, [view.place for view in views].__getitem__, receipt, lists)


def _chosen_questions(views: Sequence[View], asked: str | None) -> set[str]:
    """The questions to compare. Several count together only if they mark one thing in one way."""
    first_place = {
        (mark.question, mark.instead, (mark.on, len(mark.bounds))): view.place
        for view in reversed(views)
        for mark in view.marks
    }
    names = sorted({name for name, *_ in first_place})
    if asked is not None:
        if (number := find(asked, names)) is None:
            raise OptionError(
                f"{option('question')} names {quote(asked)}, but no region belongs to it.",
                f"the export has {listing(names)}.",
            )
        names = [names[number]]
    faults, shapes = {}, set()
    for (name, instead, shape), place in first_place.items():
        if name in names and instead:
            faults[name] = f"{place} holds {instead}, which accord cannot compare."
        elif name in names:
            shapes.add(shape)
    usable = [name for name in names if name not in faults]
    if (faults and usable) or len(shapes) > 1:
        several = "The export marks several texts or images, or in several shapes."
        offers = [Offer(f"Compare only {quote(name)}.", {"question": name}) for name in usable]
        raise AmbiguityError(next(iter(faults.values()), several), [] if asked else offers)
    return set(names)


def _bounds_of(mark: Mark, place: str) -> list[float]:
    if mark.instead:
        raise InputError(f"{place} holds {mark.instead}, which accord cannot compare.")
    try:
        return list(map(float, mark.bounds))
    except (TypeError, ValueError):
        raise InputError(f"{place} has a region whose bounds are not numbers.") from None
