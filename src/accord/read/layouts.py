"""Reads a table in its layout, and checks its ids, totals and traits on the way."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accord.model.errors import InputError, OptionError, quote
from accord.model.items import Factor, Items, listed
from accord.model.matrices import Array
from accord.model.options import Options
from accord.model.ratings import Ratings
from accord.model.receipt import UNRATED_ITEMS, Note
from accord.model.scale import find, fold
from accord.read import assemble
from accord.read.assemble import Origin
from accord.read.cells import Cells
from accord.read.counts import count_values, from_counts, from_cross_table
from accord.read.factors import case_joined
from accord.read.gaps import means_missing
from accord.read.headings import kind_of
from accord.read.ids import hash_ids
from accord.read.labels import Levels
from accord.read.long import from_long, repeated_hashes
from accord.read.roles import Roles, assign_roles, category_names
from accord.read.row_rules import refuse_alien_rows
from accord.read.scan import Scan, blank_cell, scan
from accord.read.table import Table
from accord.read.totals import check_totals

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def read_table(table: Table, options: Options) -> Ratings:
    roles = table_roles(table, options)
    return from_scan(scan(table, roles, options), table, roles, options)


def table_roles(table: Table, options: Options) -> Roles:
    roles = assign_roles(table, options)
    if roles.layout == "wide" and not roles.transposed:
        kept = assemble.chosen_raters(rater_names(table, roles, options), options, listed=False)
        dropped = set(roles.values) - {roles.values[place] for place in kept}
        roles.left_out |= dict.fromkeys(dropped, "dropped")
        roles.values = [index for index in roles.values if index not in dropped]
    if roles.layout in ("counts", "table") and (options.drop_rater or options.raters):
        raise OptionError("Counts do not say who rated, so no rater can be chosen or dropped.")
    if roles.traits and (roles.transposed or roles.layout == "table"):
        raise OptionError("Clusters, groups, weights and references need a row for each item.")
    if options.question is not None and (
        not roles.values or find(options.question, [table.name(roles.values[0])]) is None
    ):
        raise OptionError(
            f"--question names {quote(options.question)}, but {table.title} is not a "
            "tool's export, "
            "and has no such column of labels."
        )
    if not roles.values:
        raise InputError(f"Agreement needs two or more raters, and {table.title} has none left.")
    return roles


def rater_names(table: Table, roles: Roles, options: Options) -> tuple[str, ...]:
    if not table.headed and not table.bare:
        return tuple(f"r{place + 1}" for place in range(len(roles.values)))
    names = tuple(table.name(index) for index in roles.values)
    if len(set(names)) < len(names) and not options.unnamed_raters:
        twice = next(name for place, name in enumerate(names) if name in names[:place])
        raise InputError(
            f"Two columns are headed {quote(twice)}.",
            "give each rater a name of their own, use --no-header if they are ratings, or "
            "--unnamed-raters if the "
            "columns are slots.",
        )
    return names


def from_scan(found: Scan, table: Table, roles: Roles, options: Options) -> Ratings:
    receipt = roles.receipt(table).dropping("repeated header rows", found.repeated_headers)
    columns = [*roles.values, *([] if roles.total is None else [roles.total])]
    origin = Origin(
        receipt.dropping("totals, means or footnotes below the table", len(found.footer)),
        lambda row, column: f"{table.place(row)}, column {quote(table.name(columns[column]))}",
        _items(found, table, roles),
        shared_levels([table.levels.get(index) for index in roles.values]),
    )
    if roles.transposed:
        return _transposed(found, table, roles, origin, options)
    if roles.layout == "long":
        return _long(found, table, roles, origin, options)
    if roles.layout != "wide":
        return _counts(found, table, roles, origin, options)
    raters = rater_names(table, roles, options)
    ratings = _with_unrated_items(assemble.from_grid(found.cells, raters, origin, options), found)
    if table.receipt.format != "engine":
        refuse_alien_rows(ratings, table.place)
    if not table.complete and options.raters is None:
        unseen = [table.name(n) for n in roles.values if not table.columns[n].filled]
        assemble.refuse_late_strangers(ratings, unseen)
    if (hashes := _repeated_items(found, ratings, table, options)) is None:
        return _checked(ratings, table, roles)
    width, length = len(raters), len(hashes)
    row, rater = np.divmod(np.arange(length * width), width)
    cells = Cells([np.column_stack(found.cells.columns).ravel()], found.cells.spellings)
    by_cell = replace(
        origin, items=origin.items.take(row), place=lambda cell, _: table.place(cell // width)
    )
    options = replace(options, raters=None, drop_rater=())
    ratings = from_long(hashes[row], Factor(rater, raters), cells, by_cell, options)
    return _checked(ratings, table, roles)


def shared_levels(orders: Sequence[Levels | None]) -> Levels | None:
    """The order that the columns give, if one of them holds all the others' in it."""
    given = [order for order in orders if order is not None]
    fullest = max(given, key=lambda order: len(order.names), default=None)
    for order in given:
        if fullest and order.names != tuple(name for name in fullest.names if name in order.names):
            return None
    return fullest


def _items(found: Scan, table: Table, roles: Roles) -> Items:
    factors = found.factors
    return replace(
        assemble.NO_ITEMS,
        ids=found.ids,
        explicit=roles.explicit_ids,
        count=found.count,
        weight=found.weight,
        unevenness=found.unevenness,
        cluster=_filled(factors["cluster"]) if "cluster" in factors else None,
        group=case_joined(_filled(factors["group"])) if "group" in factors else None,
        reference=factors.get("reference"),
    )


def _filled(factor: Factor) -> Factor:
    """NA and the like name no cluster and no group."""
    gaps = [code for code, name in enumerate(factor.names) if name in ("NA", "NaN", "NULL", "#N/A")]
    return (
        Factor(np.where(np.isin(factor.codes, gaps), -1, factor.codes), factor.names)
        if gaps
        else factor
    )


def _with_unrated_items(ratings: Ratings, found: Scan) -> Ratings:
    """Among the rows with no rating, tells named items from empty rows."""
    if (
        found.typed_ids is None
        or found.item_hash is None
        or ratings.item_count == len(found.item_hash)
    ):
        return ratings
    items = ratings.items
    unrated = np.count_nonzero((found.item_hash != 0) & (items.row_of_key[items.key] < 0))
    unrated -= found.repeated_headers
    dropped = dict(ratings.receipt.dropped)
    dropped[assemble.EMPTY_ROWS] = (
        dropped.get(assemble.EMPTY_ROWS, 0) - int(unrated) - found.repeated_headers
    )
    receipt = replace(
        ratings.receipt, dropped=tuple(each for each in dropped.items() if each[1] > 0)
    )
    return replace(ratings, receipt=receipt.dropping(UNRATED_ITEMS, int(unrated)))


def _checked(ratings: Ratings, table: Table, roles: Roles) -> Ratings:
    """Every rated item needs its cluster, group and weight."""
    items = ratings.items
    for trait, factor in (("cluster", items.cluster), ("group", items.group)):
        if factor is not None and (blank := items.position[factor.codes[items.position] < 0]).size:
            raise _faulty_trait(items, blank, table.name(roles.traits[trait]), f"no {trait}")
    if items.weight is not None:
        weight = items.weight[items.position]
        if (bad := items.position[~((weight >= 0) & np.isfinite(weight))]).size:
            fault = "a weight that is not a number of 0 or more"
            raise _faulty_trait(items, bad, table.name(roles.traits["weight"]), fault)
        if not weight.all():
            zero = int(items.copies @ (weight == 0))
            ratings = replace(ratings, receipt=ratings.receipt.dropping("items of weight 0", zero))
            return ratings.of_items(items.position[weight > 0])
    return ratings


def _faulty_trait(items: Items, positions: Array, column: str, fault: str) -> InputError:
    item = items.ids(positions[:1])[0]
    return InputError(
        f"Item {quote(item)} has {fault} in column {quote(column)}.", "fill the cell."
    )


def _within(hashes: Array, *factors: Factor | None) -> Array:
    """An id may recur in another group or cluster, where it names another item."""
    for factor in factors:
        if factor is not None:
            mixed = hashes * _MIXER + (factor.codes + 1).astype(np.uint64)
            hashes = np.where(hashes == 0, 0, mixed * _MIXER)
    return hashes


def _repeated_items(found: Scan, ratings: Ratings, table: Table, options: Options) -> Array | None:
    """Refuses an id on two rows. If --duplicates settles it, gives a key for each row's item."""
    items = ratings.items
    if found.item_hash is None:
        return None
    hashes = _within(found.item_hash, items.group, items.cluster)
    if not (repeated := repeated_hashes(hashes)).size:
        return None
    suspects = items.position[np.isin(hashes[items.position], repeated)]
    suspects = suspects[np.argsort(hashes[suspects], kind="stable")]
    pairs = np.flatnonzero(hashes[suspects[1:]] == hashes[suspects[:-1]])
    for place in pairs[np.argsort(suspects[pairs + 1])][:100].tolist():
        rows = suspects[place : place + 2]
        first, second = found.ids(rows)
        if first != second:  # two ids with one hash
            continue
        if options.duplicates is None:
            raise assemble.rated_twice("The raters", first, *map(table.place, rows.tolist()))
        return np.where(hashes == 0, np.arange(1, len(hashes) + 1, dtype=np.uint64), hashes)
    return None


def _long(found: Scan, table: Table, roles: Roles, origin: Origin, options: Options) -> Ratings:
    assert found.item_hash is not None
    cells, rater = found.cells, found.factors.get("rater")
    missing = set(map(fold, options.missing))
    rated = np.array(
        [not means_missing(k) and k not in missing for k in map(fold, cells.spellings)]
    )
    for blanks, column, what in (
        (found.item_hash == 0, roles.item, "item id"),
        (rater and rater.codes < 0, roles.rater, "rater"),
    ):
        if column is None or blanks is None or not blanks.any():
            continue
        if (rows := np.flatnonzero(blanks & rated[cells.columns[0]])).size:
            raise blank_cell(table, int(rows[0]), column, what)
    within = [origin.items.group]
    hashes, cluster = _within(found.item_hash, *within), origin.items.cluster
    # A rater who meets one id in two clusters shows that the numbering starts again in each.
    if cluster is not None and _meetings(_within(hashes, cluster), rater) > _meetings(
        hashes, rater
    ):
        within.append(cluster)
        hashes = _within(hashes, cluster)
    if found.typed_ids is not None:
        lower = found.typed_ids.str.to_lowercase()
        joined = case_joined(rater) if rater else None
        spellings = found.typed_ids.n_unique() - lower.n_unique()
        spellings += len(rater.names) - len(joined.names) if rater and joined else 0
        folded = _within(hash_ids(lower), *within)
        # One rater under both spellings shows that they are two items, or two people.
        if spellings and _meetings(folded, joined) == _meetings(hashes, rater):
            note = (
                f"Ids or rater names that differ only in letter case were joined ({spellings:,})."
            )
            origin = replace(origin, receipt=origin.receipt.noting(Note("names-joined", note)))
            hashes, rater = folded, joined
    return _checked(from_long(hashes, rater, cells, origin, options), table, roles)


def _meetings(hashes: Array, rater: Factor | None) -> int:
    return 0 if rater is None else len(np.unique(_within(hashes, rater)))


def _transposed(
    found: Scan, table: Table, roles: Roles, origin: Origin, options: Options
) -> Ratings:
    grid = np.column_stack(found.cells.columns)
    length = len(grid)
    names = [table.name(index) for index in roles.values]
    rater = found.factors.get("rater") or Factor(
        np.arange(length), tuple(f"r{row + 1}" for row in range(length))
    )
    if roles.rater is not None and (rows := np.flatnonzero((rater.codes < 0) & grid.any(1))).size:
        raise blank_cell(table, int(rows[0]), roles.rater, "rater")
    verdicts = [code for code, name in enumerate(rater.names) if kind_of(name) == "verdict"]
    if verdicts and options.raters is None:
        grid[np.isin(rater.codes, verdicts)] = 0
        origin = replace(origin, receipt=origin.receipt.dropping("consensus rows", len(verdicts)))
    column, row = np.divmod(np.arange(grid.size), length)
    first = {name: place for place, name in reversed(list(enumerate(names)))}
    item = np.array([first[name] + 1 for name in names], dtype=np.uint64)
    by_cell = replace(
        origin,
        place=lambda cell, _: origin.place(cell % length, cell // length),
        items=replace(origin.items, ids=lambda cells: listed(names)(cells // length)),
    )
    cells = Cells([grid.T.ravel()], found.cells.spellings)
    return from_long(item[column] * _MIXER, rater.take(row), cells, by_cell, options)


def _counts(found: Scan, table: Table, roles: Roles, origin: Origin, options: Options) -> Ratings:
    names = category_names(table, roles, options)
    cells = found.cells
    if roles.layout == "table" or roles.total is not None or found.footer or table.complete:
        used = np.unique(np.concatenate([np.unique(column) for column in cells.columns]))
        values = count_values(cells, used, origin, options)
        numbers = np.column_stack([values[column] for column in cells.columns])
        origin = check_totals(numbers, found, table, roles, origin)
        cells = Cells(cells.columns[: len(names)], cells.spellings)
    if roles.layout == "table":
        numbers = numbers[:, : len(names)]
        rows = np.arange(len(numbers))
        if found.item_hash is not None:
            rows = rows[(found.item_hash != 0) & np.any(cells.columns, axis=0)]
        elif len(numbers) != len(names):
            raise InputError("A cross-table without row names must be square.")
        down = names if found.item_hash is None else found.ids(rows)
        return from_cross_table(numbers[rows], down, names, origin.receipt, options)
    ratings = _with_unrated_items(from_counts(cells, names, origin, options), found)
    if (hashes := _repeated_items(found, ratings, table, options)) is not None:
        rated = ratings.items.position[:: 1 if options.duplicates == "first" else -1]
        kept = np.sort(rated[np.unique(hashes[rated], return_index=True)[1]])
        receipt = ratings.receipt.dropping("duplicate rows", len(rated) - len(kept))
        ratings = replace(ratings, receipt=receipt).of_items(kept)
    return _checked(ratings, table, roles)
