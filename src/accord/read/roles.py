"""Decides a table's layout and what each column holds, from the options and the rules."""

from dataclasses import dataclass, field, replace

from accord.model.errors import InputError, OptionError, listing, quote
from accord.model.options import Options, flag
from accord.model.receipt import Note, Receipt
from accord.model.scale import find, fold
from accord.read import rules
from accord.read.count_roles import holds_counts, sort_counts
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
    first = free[0]
    if sum(column.kind == "one rater" for column in free) > 1:
        return False
    if rater is None:
        names_raters = all(kind_of(label) == "one rater" for label in first.labels)
        return first.kind in (None, "counter") and names_raters and 0 < first.filled < len(free)
    own_names = Company(free).shared(rater) < 0.5
    return (rater is first and own_names) or (
        rater.distinctness == 1 and (rater is first or own_names)
    )


def _assign_transposed(
    roles: Roles, free: list[Column], rater: Column | None, table: Table
) -> None:
    company = Company(free)
    is_own = {column: company.shared(column) == 0 and not table.bare for column in free}
    for column in [] if table.bare else list(free):
        what = (
            rules.not_a_rater(column, company) if is_own[column] or column.kind == "total" else None
        )
        if what == "ids" and rater is None:
            rater = column
        elif what and column is not rater:
            roles.left_out[column.index] = what
            free.remove(column)
    if rater is None and free and not table.bare:
        own = company.shared(free[0]) < 0.5 and free[0].distinctness == 1
        rater = free[0] if own or free[0].kind in NAMES_AN_ITEM else None
    items = [column for column in free if column is not rater]
    odd = [c for c in items if is_own[c] and len(c.labels) > 1 and not company.measures_alike(c)]
    if (
        odd
        and len(odd) <= len(items) / 5
        and len({x for c in items for x in c.labels}) < len(items)
    ):
        raise InputError(
            f"With a rater in each row, column {quote(table.name(odd[0].index))} would be an item, "
            f"but no other column has its values ({listing(odd[0].labels, 3)}).",
            "remove the column if it describes the raters; or put an item in each row instead.",
        )
    roles.transposed, roles.rater = True, None if rater is None else rater.index
    roles.explicit_ids, roles.values = table.headed, [column.index for column in items]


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
        within = [table.columns[n] for t, n in roles.traits.items() if t in ("cluster", "group")]
        item = rules.item_column([c for c in free if c in others or c is not free[0]], within)
        item = None if item in chosen else item
    free = [column for column in free if column is not item]
    roles.item = None if item is None else item.index
    if layout in ("counts", "table") or (layout is None and holds_counts(free, item, options)):
        roles.layout = layout or "counts"
        categories, total, rest = sort_counts(free, options, cross_table=layout == "table")
        roles.values, roles.total = [c.index for c in categories], total.index if total else None
        roles.left_out |= {column.index: what for column, what in rest.items()}
        roles.agreement = next((c.index for c in rest if "agreement" in fold(c.heading)), None)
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
        or bool(first.labels.keys() & {fold(column.heading) for column in columns[1:]})
    )


def _is_blank(column: Column) -> bool:
    return not any(cell.strip() for cell in column.cells)


def _assign_raters(roles: Roles, columns: list[Column], table: Table, options: Options) -> None:
    company = Company(columns)
    raters = []
    for column in columns:
        what = rules.not_a_rater(column, company)
        separator = options.multi_label
        if (
            separator
            and what in ("ids", "free text")
            and 5 * sum(separator in c for c in column.cells) > column.filled
        ):
            what = None  # sets of labels are often all different
        if what or (table.complete and _is_blank(column)):
            roles.left_out[column.index] = what or "empty"
        else:
            raters.append(column)
    if len(raters) > 2 and (kind := rules.derived_kind(raters)):
        roles.left_out[raters.pop().index] = f"a {kind}"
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
    dropped = {fold(name) for name in options.drop_rater}
    by_labels = options.multi_label is None and options.categories is None
    rules.refuse_strangers(
        [c for c in raters if fold(c.heading) not in dropped], by_labels=by_labels
    )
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
