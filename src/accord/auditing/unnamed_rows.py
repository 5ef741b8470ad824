"""Where a record has no names to match cells by: whether a corrected file kept its order."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from accord.common.anonymizing import numbered
from accord.data.errors import InputError
from accord.data.items import Factor
from accord.data.study import Study
from accord.records.seals import content_hash

Parts = Mapping[tuple[str, str], dict[str, Any]]  # stored ratings, by variable and occasion
Cells = frozenset[tuple[Any, Any]]  # an item's, each with its column

_MANY_CHANGES = 6  # labels taken away or added, so three cells that changed
_MOST_TRIED = 50  # columns that are compared in pairs, to find two that were swapped
_KEEP_THE_ORDER = (
    "keep the rows and the raters' columns in their original order. To remove an item or a rater, "
    "empty its cells; add any new one at the end."
)


def refuse_other_order(before: Parts, after: Parts, are_raters_named: bool) -> None:
    """Raise if a log by position would list cells that were only moved."""
    if _differ_only_in_order(before, after):
        cause = "This record has no names to match cells by, and the file differs from it only in "
        raise InputError(f"{cause}order.", _KEEP_THE_ORDER)
    if not are_raters_named and _has_columns_in_another_order(before, after):
        raise InputError(
            "This record has no names to match raters or variables by, and the corrected ratings "
            "seem to have them in another order.",
            _KEEP_THE_ORDER,
        )
    if _has_rows_in_another_order(before, after):
        raise InputError(
            "This record has no ids to match items by, and the corrected ratings seem to have "
            "them in another order, so the log would list cells that were only moved.",
            _KEEP_THE_ORDER,
        )


def _rows(parts: Parts) -> dict[str, Cells]:
    """Return each item's cells in all variables and occasions."""
    cells: dict[str, set[tuple[Any, Any]]] = defaultdict(set)
    for part, stored in parts.items():
        for row in stored["items"]:
            by_column = row.get("labels") or row.get("counts", {})
            cells[row["id"]] |= {((part, column), cell) for column, cell in by_column.items()}
    return {item: frozenset(of_item) for item, of_item in cells.items()}


def _columns(parts: Parts) -> dict[tuple[Any, ...], set[tuple[str, str]]]:
    """Return each rater's labels in each variable and occasion, with their items."""
    labels = defaultdict(set)
    for part, stored in parts.items():
        for row in stored["items"]:
            for rater, label in row.get("labels", {}).items():
                labels[part, rater].add((row["id"], label))
    return labels


def _orders(parts: Parts) -> list[str]:
    return [stored.get("item_order", "") for stored in parts.values()]


def _have_the_same_ids(before: Parts, after: Parts) -> bool:
    return all(_orders(before)) and _orders(before) == _orders(after)


def _differ_only_in_order(before: Parts, after: Parts) -> bool:
    def unordered(stored: dict[str, Any]) -> object:
        rows = (
            {**row, "id": "", "labels": sorted(row.get("labels", {}).values())}
            for row in stored["items"]
        )
        raters = (
            sorted(row.get("labels", {}).get(rater, "") for row in stored["items"])
            for rater in stored["raters"] or ()
        )
        return sorted(map(content_hash, rows)), sorted(raters)

    if _have_the_same_ids(before, after):
        return False
    return list(map(unordered, before.values())) == list(map(unordered, after.values()))


def _has_rows_in_another_order(before: Parts, after: Parts) -> bool:
    if _have_the_same_ids(before, after):
        return False
    old, new = _rows(before), _rows(after)
    ids_differ = all(_orders(before)) and all(_orders(after))
    if ids_differ and len(old) == len(new):
        return True
    changed = [item for item in old | new if old.get(item) != new.get(item)]
    old_rows, new_rows = Counter(old.values()), Counter(new.values())
    fewest_changed = max((old_rows - new_rows).total(), (new_rows - old_rows).total())
    if len(changed) == fewest_changed:
        return False
    last = next(reversed(old))
    is_shorter_or_longer = len(old) != len(new) and (
        last not in new or bool(new.keys() - old.keys())
    )
    if ids_differ or is_shorter_or_longer:
        return True
    # One slip may well turn a row into what another was, but rows that move differ in more cells.
    gone = {old[item] for item in changed if item in old}
    return any(
        new[item] in gone and _ratings_apart(old[item], new[item]) > 1
        for item in changed
        if item in old and item in new
    )


def _ratings_apart(first: Cells, second: Cells) -> float:
    """Return how many ratings differ. Among counts, one changed rating changes two cells."""
    old, new = dict(first), dict(second)
    pairs = [(old.get(column, 0), new.get(column, 0)) for column in old | new]
    if any(isinstance(cell, str) for cell in old.values()):
        return sum(before != after for before, after in pairs)
    return float(sum(abs(before - after) for before, after in pairs) / 2)


def _has_columns_in_another_order(before: Parts, after: Parts) -> bool:
    """Whether a column's labels changed in many items, yet nearly match what another's were."""
    old, new = _columns(before), _columns(after)
    changed = {column: len(old[column] ^ new[column]) for column in {**old, **new}}
    suspects = [column for column, count in changed.items() if count >= _MANY_CHANGES][:_MOST_TRIED]
    return any(
        2 * len(new[column] ^ old[other]) < changed[column]
        and len(new[column] ^ old[other]) < changed[other]
        for column in suspects
        for other in suspects
        if new[column] and old[other]
    )


def with_recorded_numbers(study: Study, earlier: Study) -> Study:
    """Return an anonymized study with its clusters and groups numbered as in the record.

    They are numbered as they come, so a correction to one item's could renumber all the others.
    """
    parts = []
    for part, recorded in zip(study.parts, earlier.parts, strict=False):
        items, old_items = part.ratings.items, recorded.ratings.items
        old_place = {name: place for place, name in enumerate(old_items.ids(old_items.position))}
        ids = zip(items.position.tolist(), items.ids(items.position), strict=True)
        shared = [(place, old_place[name]) for place, name in ids if name in old_place]
        items = replace(
            items,
            cluster=_renumbered(items.cluster, old_items.cluster, shared, "cluster"),
            group=_renumbered(items.group, old_items.group, shared, "group"),
        )
        parts.append(part._replace(ratings=replace(part.ratings, items=items)))
    return replace(study, parts=(*parts, *study.parts[len(parts) :]))


def _renumbered(
    new: Factor | None, old: Factor | None, shared: list[tuple[int, int]], word: str
) -> Factor | None:
    """Each takes the name that most of its items had, or else one that is not in use."""
    if new is None or old is None:
        return new
    overlaps = Counter((int(new.codes[now]), old.names[old.codes[then]]) for now, then in shared)
    names: dict[int, str] = {}
    taken = set()
    for (code, name), _ in overlaps.most_common():
        if code not in names and name not in taken:
            names[code] = name
            taken.add(name)
    recorded = set(old.names)
    unused = (
        name for name in numbered(word, len(new.names) + len(recorded)) if name not in recorded
    )
    return Factor(
        new.codes,
        tuple(names.get(code) or next(unused) for code in range(len(new.names))),
        _renumbered(new.inner, old.inner, shared, f"sub{word}"),
    )
