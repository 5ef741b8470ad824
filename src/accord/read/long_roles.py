"""Whether each row is one rating, and then which columns hold the item, rater and label."""

from collections.abc import Sequence

from accord.model.errors import AmbiguityError, Question, listing
from accord.model.options import Options, flag
from accord.model.scale import find
from accord.read import rules
from accord.read.headings import NAMES_AN_ITEM
from accord.read.rules import Column, Company


def is_long(free: list[Column], named: dict[str, Column], rater: Column | None) -> bool:
    if "rater" in named or "label" in named:
        return True
    if sum(column.kind == "one rater" for column in free) > 1:
        return False
    labelled = any(column.kind == "label" for column in free)
    items = [named["item"]] if "item" in named else [c for c in free if c.kind in NAMES_AN_ITEM]
    repeated = any(column.distinctness < 0.6 for column in items)
    if rater is None:
        return labelled and repeated and len([c for c in free if c not in items]) == 1
    if labelled and items:
        return True
    own_names = Company(free).shared(rater) < 0.5
    return rater.distinctness < 1 and (own_names or repeated or labelled)


def choose(option: str, what: str, columns: Sequence[Column]) -> AmbiguityError:
    names = tuple(column.heading or str(column.index + 1) for column in columns)
    return AmbiguityError(
        f"Each row seems to be one rating, but it is not clear which column holds the {what}"
        + (f": {listing(names)}." if names else "."),
        f"name it with {flag(option)}.",
        Question(option, f"Which column holds the {what}?", names) if names else None,
    )


def long_columns(
    free: list[Column],
    named: dict[str, Column],
    rater: Column | None,
    options: Options,
) -> tuple[Column, Column | None, Column]:
    free = [column for column in free if column is not rater]
    label = named.get("label")
    if label is None and options.question is not None:
        place = find(options.question, [column.heading for column in free])
        label = None if place is None else free[place]
    headed = [column for column in free if column.kind == "label"]
    label = label or (headed[0] if len(headed) == 1 else None)
    item = named.get("item") or _long_item([c for c in free if c is not label], rater)
    rest = [column for column in free if column not in (label, item)]
    unknown = [item, rater, label].count(None)
    by_position = unknown == 1 or item is not None or not any(column.heading for column in rest)
    if options.layout == "long" and len(rest) == unknown and by_position:
        item, rater, label = (column or rest.pop(0) for column in (item, rater, label))
    if item is None and options.layout == "long" and len(rest) > 1:
        raise choose("item", "item ids", rest)
    if label is None:
        company = Company(rest)
        likely = headed or [c for c in rest if c.filled and not rules.not_a_rater(c, company)]
        if len(likely) != 1 or item is None:
            raise choose("label", "labels", likely or rest)
        label = likely[0]
    rest = [column for column in rest if column is not label]
    if item is None:
        if len(rest) != 1:
            raise choose("item", "item ids", rest)
        item = rest.pop()
    if rater is None and rest and not options.unnamed_raters:
        raise choose("rater", "raters' names", rest)
    if label in headed and "label" not in named and options.question is None:
        _refuse_a_trait_as_label(label, item, rest)
    return item, rater, label


def _refuse_a_trait_as_label(label: Column, item: Column, rest: list[Column]) -> None:
    """A column headed "category" may describe the item, while another holds the ratings."""

    def varies(column: Column) -> bool:
        return len(set(zip(item.cells, column.cells, strict=True))) > len(set(item.cells))

    company = Company(rest)
    rivals = [
        c for c in rest if c.filled and c.distinctness < 0.5 and not rules.not_a_rater(c, company)
    ]
    # Rows sorted by rater may not show any item twice, and then nothing rules a rival out.
    rivals = [c for c in rivals if varies(c) or (item.distinctness == 1 and c.index > label.index)]
    if rivals and not varies(label):
        raise choose("label", "labels", [label, *rivals])


def _long_item(columns: list[Column], rater: Column | None) -> Column | None:
    """Of the id-like columns, the one that each rater meets once and that several raters share."""
    candidates = [column for column in columns if column.kind in NAMES_AN_ITEM and column.filled]

    def merit(column: Column) -> tuple[bool, bool, bool, int]:
        raters = rater.cells if rater else range(len(column.cells))
        once_each = len(set(zip(column.cells, raters, strict=True))) > 0.8 * column.filled
        rank = NAMES_AN_ITEM.index(column.kind or "counter")
        return once_each, column.distinctness < 1, column.kind == "item", -rank

    return max(candidates, key=merit, default=None)
