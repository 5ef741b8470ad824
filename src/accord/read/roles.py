"""Decides a table's layout and what each column holds, from the options and the rules."""

from dataclasses import dataclass, field, replace

import numpy as np

from accord.model.errors import InputError, OptionError, listing, quote
from accord.model.options import Options, flag
from accord.model.receipt import Note, Receipt
from accord.model.scale import find, fold, number_of
from accord.read import rules
from accord.read.headings import NAMES_AN_ITEM, kind_of, without_category_prefix
from accord.read.long_roles import is_long, long_columns
from accord.read.rules import Column, Company
from accord.read.table import Table

TRAITS = {"cluster": "cluster", "by": "group", "item_weight": "weight", "reference": "reference"}


@dataclass
class Roles:
    layout: str = "wide"
    transposed: bool = False
    item: int | None = None
    rater: int | None = None
    values: list[int] = field(default_factory=list)  # the columns of labels or counts
    traits: dict[str, int] = field(default_factory=dict)
    total: int | None = None
    agreement: int | None = None
    left_out: dict[int, str] = field(default_factory=dict)
    explicit_ids: bool = False

    def receipt(self, table: Table) -> Receipt:
        if table.receipt.columns:
            return table.receipt
        held = {"wide": "item" if self.transposed else "rater", "long": "label"}
        role = {index: f"left out: {what}" for index, what in self.left_out.items()}
        role |= dict.fromkeys(self.values, held.get(self.layout, "category"))
        role |= {index: trait for trait, index in self.traits.items()}
        named = {"item": self.item, "rater": self.rater, "total, checked": self.total}
        role |= {index: name for name, index in named.items() if index is not None}
        if self.layout == "table" and self.item is not None:
            role[self.item] = "category names"
        columns = tuple((table.name(index), role[index]) for index in sorted(role))
        receipt = replace(table.receipt, layout=self.layout, columns=columns)
        if left := sorted(set(self.left_out.values()) - {"empty", "not asked for", "dropped"}):
            message = f"Columns that hold {' or '.join(left)} were left out."
            if "a consensus or reference" in left:
                message += " To compare raters with one, give it to --reference."
            receipt = receipt.noting(Note("columns-left-out", message))
        return receipt


def assign_roles(table: Table, options: Options) -> Roles:
    roles = Roles()
    columns = table.columns
    named = {
        option: named_column(table, option, name)
        for option in ("item", "rater", "label", *TRAITS)
        if (name := getattr(options, option)) is not None
    }
    roles.traits = {TRAITS[option]: named[option].index for option in TRAITS if option in named}
    free = [column for column in columns if column not in named.values()]
    for column in list(free):
        if not column.filled and not column.heading and (table.complete or table.headed):
            roles.left_out[column.index] = "empty"
            free.remove(column)
    if not free and "label" not in named:
        raise InputError(f"{table.title} has no column of ratings.")
    rater = named.get("rater") or next((c for c in free if c.kind == "rater"), None)
    if options.layout == "long" or (
        options.layout is None and not options.transpose and is_long(free, named, rater)
    ):
        item, rater, label = long_columns(free, named, rater, options)
        roles.layout, roles.item, roles.values = "long", item.index, [label.index]
        roles.rater = None if rater is None else rater.index
        roles.left_out |= {c.index: "not asked for" for c in free if c not in (item, rater, label)}
    elif options.transpose or (options.layout in (None, "wide") and _has_rater_rows(free, rater)):
        _assign_transposed(roles, free, rater, table)
    else:
        _assign_by_item(roles, free, named.get("item"), table, options)
    if roles.item is not None:
        column = columns[roles.item]
        roles.explicit_ids = not (column.kind == "counter" and column.counts_rows)
    return roles


def named_column(table: Table, option: str, name: str) -> Column:
    names = [table.name(index) for index in range(len(table.headings))]
    if (index := find(name, names)) is None:
        raise OptionError(
            f"{flag(option)} names {quote(name)}, but there is no such column.",
            f"the columns are {listing(names, 12)}.",
        )
    return table.columns[index]


def _has_rater_rows(free: list[Column], rater: Column | None) -> bool:
    if rater is None:
        return bool(free[0].labels) and all(
            kind_of(label) == "one rater" for label in free[0].labels
        )
    return rater is free[0] and (rater.distinctness == 1 or Company(free).shared(rater) < 0.5)


def _assign_transposed(
    roles: Roles, free: list[Column], rater: Column | None, table: Table
) -> None:
    if rater is None and not table.bare:
        first = free[0]
        own = Company(free).shared(first) < 0.5 and first.distinctness == 1
        rater = first if own or first.kind in NAMES_AN_ITEM else None
    roles.transposed, roles.rater = True, None if rater is None else rater.index
    roles.explicit_ids = table.headed
    for column in free:
        if column.kind in ("total", "summary", "remark") and not table.bare:
            roles.left_out[column.index] = rules.not_a_rater(column, Company([])) or ""
        elif column is not rater:
            roles.values.append(column.index)


def _assign_by_item(
    roles: Roles, free: list[Column], item: Column | None, table: Table, options: Options
) -> None:
    layout = options.layout
    if layout is None and table.headed and len(free) > 2 and rules.is_cross_table(free):
        layout = "table"
    chosen = []
    if options.raters is not None and layout in (None, "wide"):
        layout = "wide"
        chosen = [named_column(table, "raters", name) for name in options.raters]
        chosen = [column for column in free if column in chosen]
    others = [column for column in free if column not in chosen]
    if layout == "table":
        item = free[0] if table.headed and _names_the_rows(free) else None
    elif item is None and table.index is not None and table.columns[table.index] in others:
        item = table.columns[table.index]
    elif item is None and not table.bare:
        item = rules.item_column(
            [c for c in free if c in others or c is not free[0]],
            grouped=bool(options.by or options.cluster),
        )
        item = None if item in chosen else item
    free = [column for column in free if column is not item]
    roles.item = None if item is None else item.index
    numeric = [column for column in free if column.numbers and column.kind != "summary"]
    if len(numeric) > 2 and not (chosen or table.bare) and (kind := rules.derived_kind(numeric)):
        free = [replace(c, derived=kind) if c is numeric[-1] else c for c in free]
    roles.layout = layout or _counts_or_wide(free, item, options)
    if roles.layout != "wide":
        _assign_counts(roles, free)
    elif chosen or table.bare:
        roles.values = [column.index for column in chosen or free]
        roles.left_out |= {c.index: "not asked for" for c in free if c.index not in roles.values}
    else:
        _assign_raters(roles, free, table, options)


def _names_the_rows(columns: list[Column]) -> bool:
    first = columns[0]
    square = len(first.cells) == len(columns)
    return (
        not first.is_whole
        or not square
        or first.kind in NAMES_AN_ITEM
        or rules.is_cross_table(columns)
    )


def _counts_or_wide(columns: list[Column], item: Column | None, options: Options) -> str:
    columns_of_data = [c for c in columns if c.kind not in ("total", "summary")]
    declared = {fold(name) for name in options.categories or ()}
    # Headings settle it first, so that a slip in a table of counts is reported as one.
    categories = [
        column
        for column in columns_of_data
        if not _mostly_text(column)
        and (
            column.kind == "category"
            or (fold(column.heading) in declared and number_of(column.heading) is None)
        )
    ]
    if 2 * len(categories) > len(columns_of_data) > 1:
        return "counts"
    numeric = [column for column in columns_of_data if column.is_whole]
    texts = [c for c in columns_of_data if c.numbers is None and c.kind != "remark"]
    raters = [column for column in numeric if column.kind == "one rater"]
    if len(numeric) <= max(1, len(texts)) or 2 * len(raters) > len(numeric) or options.tallies:
        return "wide"
    headed_by_categories = declared.issuperset(fold(column.heading) for column in numeric)
    rows = [
        row
        for name, *row in zip((item or numeric[0]).cells, *(c.cells for c in numeric), strict=True)
        if any(row) and not rules.is_summary_row(name, row)
    ]
    value = {cell: number_of(cell.strip()) for row in rows for cell in row}
    table = np.array([[value[cell] for cell in row] for row in rows], dtype=float, ndmin=2)
    blanks = np.isnan(table)
    if not rules.looks_like_counts(np.where(blanks, 0, table), blanks):
        return "wide"
    if headed_by_categories or any(kind_of(column.heading) == "total" for column in columns):
        return "counts"
    raise rules.counts_or_ratings()


def _assign_counts(roles: Roles, columns: list[Column]) -> None:
    company = Company(columns)
    for column in columns:
        margin = roles.layout == "table" and fold(column.heading) == "all" and column is columns[-1]
        if (column.kind == "total" or margin) and roles.total is None:
            roles.total = column.index
        elif column.kind == "summary" and (
            "agreement" in fold(column.heading) or not column.is_whole
        ):
            roles.agreement = column.index
            roles.left_out[column.index] = "a summary"
        elif _mostly_text(column) and (what := rules.not_a_rater(column, company)):
            roles.left_out[column.index] = what
        else:
            roles.values.append(column.index)


def _mostly_text(column: Column) -> bool:
    numbers = sum(n for label, n in column.labels.items() if number_of(label) is not None)
    return 2 * numbers < column.filled or (not column.filled and column.kind == "remark")


def _is_blank(column: Column) -> bool:
    return not any(cell.strip() for cell in column.cells)


def _assign_raters(roles: Roles, columns: list[Column], table: Table, options: Options) -> None:
    company = Company(columns)
    raters = []
    for column in columns:
        what = rules.not_a_rater(column, company)
        if what in ("ids", "free text") and options.multi_label is not None and not column.kind:
            what = None
        if what or (table.complete and _is_blank(column)):
            roles.left_out[column.index] = what or "empty"
        else:
            raters.append(column)
    if len(raters) < 2:
        found = [
            f"{quote(table.name(n))} holds {what}"
            for n, what in roles.left_out.items()
            if what != "empty"
        ]
        raise InputError(
            f"Agreement needs two or more raters, and {table.title} has "
            + (f"one column of ratings, {quote(table.name(raters[0].index))}" if raters else "none")
            + (f" ({'; '.join(found[:4])})." if found else "."),
            "name the raters' columns with --raters."
            if found
            else "give each rater a column (separated by commas, semicolons or tabs) or a file.",
        )
    if options.multi_label is None and options.categories is None:
        dropped = {fold(name) for name in options.drop_rater}
        rules.refuse_strangers([c for c in raters if fold(c.heading) not in dropped])
    roles.values = [column.index for column in raters]


def category_names(table: Table, roles: Roles, options: Options) -> list[str]:
    """The headings of a counts table, in the declared spelling where they have one."""
    declared = options.categories or ()
    if not table.headed and len(declared) >= len(roles.values):
        return list(declared[: len(roles.values)])
    if not table.headed:
        return [str(place + 1) for place in range(len(roles.values))]
    names = [table.name(index) for index in roles.values]
    bare = [without_category_prefix(name) for name in names]
    return [
        short if find(name, declared) is None and find(short, declared) is not None else name
        for name, short in zip(names, bare, strict=True)
    ]
