"""Ratings as a record holds them, and back. No rule that reads files is involved."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveFloat, PositiveInt

from accord.data.items import Factor, Items, listed
from accord.data.matrices import matrix, nonzeros
from accord.data.preferences import CHOICES, OUTCOMES, Comparisons
from accord.data.ratings import Ratings
from accord.data.reading import Numbers, Variable
from accord.data.receipt import Receipt
from accord.data.rows import Counts, Entries
from accord.data.scale import Scale, fold
from accord.data.scores import Scores
from accord.data.study import Study
from accord.data.text import join_list, split_list
from accord.data.weights import ORDERED_WEIGHTS, ScaleKind
from accord.reading.assemble.ratings import from_entries

_TRAITS = ("cluster", "group", "reference")
_FIELDS = (*_TRAITS, "subgroups", "weight", "copies")
_OUTCOMES = (*CHOICES, None)


class StoredScale(BaseModel):
    names: list[str]
    count: int
    declared: bool
    ordered: bool
    values: list[float] | None
    sets: list[list[str]] | None
    weights: str | None = None  # where a codebook gave the variable its own
    kind: ScaleKind | None = None  # where the user, a codebook or the file declared it
    measured: bool = False  # with no names, each rating spells its own number
    of_pairs: bool = False

    def scale(self, labels: Iterable[str] = ()) -> Scale:
        if self.measured and not self.names:
            return Scores.of(list(map(float, labels)))
        values = None if self.values is None else tuple(self.values)
        sets = None if self.sets is None else tuple(map(frozenset, self.sets))
        return Scale(
            tuple(self.names),
            self.declared,
            self.ordered,
            values,
            sets,
            self.measured,
            self.of_pairs,
        )


class StoredItem(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str
    labels: dict[str, str] = {}
    counts: dict[str, NonNegativeInt] = {}
    copies: PositiveInt = 1
    weight: PositiveFloat | None = None
    cluster: str | None = None
    group: str | None = None
    subgroups: str = ""  # the groups within its group, with commas between them
    reference: str | None = None
    number: int | None = None  # the same for one item in every variable and occasion
    things: tuple[str, str] | None = None  # the former and the latter, of a comparison
    # Each rater's choice with the former shown first, and with the latter.
    showings: dict[str, tuple[str | None, str | None]] = {}


class StoredRatings(BaseModel):
    layout: str
    explicit_ids: bool
    raters: list[str] | None
    ids_recur_in_groups: int = 0
    item_order: str = ""
    items: list[StoredItem]


def store_scale(ratings: Ratings) -> dict[str, Any]:
    scale, variable = ratings.scale, ratings.receipt.variable
    if isinstance(scale, Scores):
        scale = Scale((), ordered=True, measured=True)
    optional = {"weights": variable.weights, "kind": variable.scale, "measured": scale.measured}
    optional["of_pairs"] = scale.of_pairs
    return {key: value for key, value in optional.items() if value} | {
        "names": list(scale.categories),
        "count": len(scale),
        "declared": scale.declared,
        "ordered": scale.ordered,
        "values": scale.values and list(scale.values),
        "sets": scale.sets and [sorted(members) for members in scale.sets],
    }


def store_parts(study: Study) -> list[dict[str, Any]]:
    """Return each variable and occasion of a study that has several."""
    parts = []
    for (variable, occasion, ratings), numbers in zip(
        study.parts, study.item_numbers(), strict=True
    ):
        stored = store_ratings(ratings)
        for row, number in zip(
            stored["items"], numbers[ratings.items.position].tolist(), strict=True
        ):
            row["number"] = number
        parts.append(
            {
                "variable": variable,
                "occasion": occasion,
                "categories": store_scale(ratings),
                "ratings": stored,
            }
        )
    return parts


def store_ratings(ratings: Ratings) -> dict[str, Any]:
    items, names = ratings.items, ratings.scale.categories
    position = items.position
    key = "counts" if ratings.patterns is None else "labels"
    rows: list[dict[str, Any]] = [{"id": name, key: {}} for name in items.ids(position)]
    if ratings.patterns is None or ratings.raters is None:
        cells = nonzeros(ratings.rows.counts(len(names))[items.row])
        for row, code, count in zip(*(array.tolist() for array in cells), strict=True):
            rows[row][key][names[code]] = rows[row][key].get(names[code], 0) + int(count)
    else:
        entries = ratings.patterns.entries.take(items.row)
        for row, rater, code in zip(
            entries.row.tolist(), entries.rater.tolist(), entries.code.tolist(), strict=True
        ):
            rows[row][key][ratings.raters[rater]] = names[code]
    for trait in _TRAITS:
        if (factor := getattr(items, trait)) is not None:
            for stored, code in zip(rows, factor.codes[position].tolist(), strict=True):
                stored[trait] = None if code < 0 else factor.names[code]
    if items.group and items.group.inner:
        codes, paths = items.group.inner.take(position).combinations()
        for stored, code in zip(rows, codes.tolist(), strict=True):
            stored["subgroups"] = join_list(paths[code])
    for name, values in (("weight", items.weight), ("copies", items.count)):
        if values is not None:
            for stored, value in zip(rows, values[position].tolist(), strict=True):
                stored[name] = value
    if items.comparisons is not None:
        _add_comparisons(rows, items.comparisons.take(position))
    raters = ratings.raters and list(ratings.raters)
    return {
        "layout": ratings.receipt.layout,
        "explicit_ids": items.explicit,
        "raters": raters,
        **(
            {"ids_recur_in_groups": levels}
            if (levels := ratings.receipt.ids_recur_in_groups)
            else {}
        ),
        **({"item_order": ratings.receipt.item_order} if ratings.receipt.item_order else {}),
        "items": rows,
    }


def _add_comparisons(rows: list[dict[str, Any]], comparisons: Comparisons) -> None:
    things, former, latter, showings, raters = comparisons
    for stored, one, other in zip(rows, former.tolist(), latter.tolist(), strict=True):
        stored["things"] = [things[one], things[other]]
    if showings is None:
        return
    cells = (array.tolist() for array in (showings.row, showings.rater, showings.code))
    for row, rater, code in zip(*cells, strict=True):
        choices = [_OUTCOMES[outcome] for outcome in divmod(code, OUTCOMES)]
        rows[row].setdefault("showings", {})[raters[rater]] = choices


def _comparisons(rows: list[StoredItem]) -> Comparisons | None:
    if not (pairs := [row.things for row in rows if row.things]):
        return None
    things = tuple(sorted({thing for pair in pairs for thing in pair}, key=fold))
    code_of = {thing: code for code, thing in enumerate(things)}
    former, latter = np.array([[code_of[thing] for thing in pair] for pair in pairs]).T
    raters: dict[str, int] = {}
    cells = [
        (position, raters.setdefault(name, len(raters)), *map(_OUTCOMES.index, choices))
        for position, row in enumerate(rows)
        for name, choices in row.showings.items()
    ]
    if not cells:
        return Comparisons(things, former, latter)
    row, rater, in_order, swapped = np.array(cells).T
    showings = Entries.of(row, rater, OUTCOMES * in_order + swapped, (len(rows), len(raters)))
    return Comparisons(things, former, latter, showings, tuple(raters))


def restore_ratings(
    stored: StoredRatings, categories: StoredScale, sources: tuple[str, ...]
) -> Ratings:
    """Raises KeyError for a label or a rater that the record does not list."""
    rows = stored.items
    positions = np.arange(len(rows))
    used = (label for row in rows for label in (*row.labels.values(), *row.counts))
    names = categories.names or list(dict.fromkeys(used))
    scale = categories.scale(names)
    label_code = {name: code for code, name in enumerate(names)}
    copies = np.array([row.copies for row in rows], dtype=np.int64)
    weights = [row.weight for row in rows if row.weight is not None]
    cluster, group, reference = (
        _factor([getattr(row, trait) for row in rows]) for trait in _TRAITS
    )
    if group and rows[0].subgroups:
        inner = zip(*(split_list(row.subgroups) for row in rows), strict=True)
        group = Factor.nested([group, *filter(None, (_factor(list(level)) for level in inner))])
    items = Items(
        positions,
        positions,
        listed([row.id for row in rows]),
        stored.explicit_ids,
        count=copies if (copies > 1).any() else None,
        weight=np.array(weights) if len(weights) == len(rows) else None,
        cluster=cluster,
        group=group,
        reference=reference,
        identity=None if rows[0].number is None else np.array([row.number for row in rows]),
        comparisons=_comparisons(rows),
    )
    is_ordered = categories.weights in ORDERED_WEIGHTS or categories.kind == "ordinal"
    numbers: Numbers = "values" if is_ordered else "codes"
    receipt = Receipt(
        stored.layout,
        "record",
        sources,
        variable=Variable(numbers=numbers, weights=categories.weights, scale=categories.kind),
        ids_recur_in_groups=stored.ids_recur_in_groups,
        item_order=stored.item_order,
    )
    if stored.raters is None:
        cells = [
            (position, label_code[name], count)
            for position, row in enumerate(rows)
            for name, count in row.counts.items()
        ]
        row, column, count = np.array(cells).reshape(-1, 3).T
        counts = Counts(matrix(row, column, count.astype(float), (len(rows), len(scale))))
        return Ratings(scale, None, counts, copies, items, receipt)
    rater_code = {name: code for code, name in enumerate(stored.raters)}
    cells = [
        (position, rater_code[name], label_code[label])
        for position, row in enumerate(rows)
        for name, label in row.labels.items()
    ]
    row, rater, column = np.array(cells, dtype=int).reshape(-1, 3).T
    entries = Entries.of(row, rater, column, (len(rows), len(rater_code)))
    return from_entries(entries, scale, tuple(stored.raters), items, receipt).without_idle_raters()


def _factor(values: list[str | None]) -> Factor | None:
    names: dict[str, int] = {}
    codes = [-1 if value is None else names.setdefault(value, len(names)) for value in values]
    return Factor(np.array(codes), tuple(names)) if names else None


def _cells_of(
    stored: dict[str, Any], recurring: set[str]
) -> dict[tuple[str, object, str, str], Any]:
    """Return each cell by its item's id and turn, and by its column's kind and name."""
    cells: dict[tuple[str, object, str, str], Any] = {}
    turns = Counter[object]()
    for row in stored["items"]:
        item = row["id"]
        within = (
            tuple(map(row.get, ("group", "subgroups", "cluster"))) if item in recurring else None
        )
        turns[item, within] += 1
        turn = within, turns[item, within]
        by_kind = {
            "rater": row.get("labels", {}),
            "category": row.get("counts", {}),
            "field": {name: row[name] for name in _FIELDS if name in row}
            | {
                f"showings to {rater}": " and ".join(choice or "not shown" for choice in choices)
                for rater, choices in row.get("showings", {}).items()
            },
        }
        for kind, values in by_kind.items():
            cells |= {(item, turn, kind, name): value for name, value in values.items()}
    return cells


def changed_cells(before: dict[str, Any], after: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield each cell in which two sets of stored ratings differ; None where one lacks it."""
    uses = (Counter(row["id"] for row in stored["items"]) for stored in (before, after))
    recurring = {item for counts in uses for item, count in counts.items() if count > 1}
    old, new = _cells_of(before, recurring), _cells_of(after, recurring)
    for key in {**old, **new}:
        item, _, kind, name = key
        blank = 0 if kind == "category" else None
        if old.get(key, blank) != new.get(key, blank):
            yield {
                "item": item,
                kind: name,
                "before": old.get(key, blank),
                "after": new.get(key, blank),
            }
