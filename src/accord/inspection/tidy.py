"""Ratings as a tidy table, with a row for each."""

from typing import Any

import numpy as np

from accord.data import limits
from accord.data.errors import InputError, LimitError
from accord.data.matrices import nonzeros
from accord.data.scale import values_of
from accord.data.scores import Scores
from accord.data.study import Part, Study
from accord.data.text import join_list, text_of


def options_for_tidy_table(study: Study) -> dict[str, Any]:
    """The options with which the table is read as this study again."""
    first = study.parts[0]
    items, scale = first.ratings.items, first.ratings.scale
    has_own_order = len(study.parts) == 1 and (
        scale.declared or (scale.ordered and not scale.measured and not values_of(scale.categories))
    )
    columns = (  # each one's option, its heading, and whether the table has it
        ("variable", "variable", bool(first.variable)),
        ("occasion", "occasion", bool(first.occasion)),
        ("count", "count", items.count is not None),
        ("cluster", "cluster", items.cluster is not None),
        ("by", join_list(items.group_columns), items.group is not None),
        ("item_weight", "weight", items.weight is not None),
        ("reference", "reference", items.reference is not None),
    )
    options: dict[str, Any] = {name: heading for name, heading, is_there in columns if is_there}
    if scale.sets:
        options["multi_label"] = study.plan.variables[0].multi_label or "|"
    if has_own_order and scale.categories:
        options["categories"] = scale.categories
    return options


def tidy_columns(part: Part, most_items: int | None = None) -> dict[str, Any]:
    ratings, items = part.ratings, part.ratings.items
    if items.examples:
        raise InputError("The engine sent counts, not ratings.", "use its own frame instead.")
    positions, rows = items.position[:most_items], items.row[:most_items]
    if ratings.patterns is None:
        item, code, count = nonzeros(ratings.rows.counts(len(ratings.scale))[rows])
        if most_items is None and count.sum() > limits.WORKBOOK_CELLS:
            raise LimitError(f"A tidy table holds up to {limits.WORKBOOK_CELLS:,} ratings.")
        count = (count if most_items is None else np.minimum(count, limits.LISTED)).astype(int)
        item = item.repeat(count)
        code = code.repeat(count)
        rater = None
    else:
        entries = ratings.patterns.entries.take(rows)
        item, code, rater = entries.row, entries.code, entries.rater

    def named(names: Any, codes: Any) -> list[str | None]:
        return list(np.array([*names, None], dtype=object)[codes])

    columns: dict[str, Any] = {"item": named(items.ids(positions), item)}
    if rater is not None:
        columns["rater"] = named(ratings.raters, rater)
    for heading, name in (("variable", part.variable), ("occasion", part.occasion)):
        if name:
            columns[heading] = [name] * len(item)
    if isinstance(ratings.scale, Scores):
        columns["label"] = list(map(text_of, ratings.scale.numbers[code].tolist()))
    else:
        columns["label"] = named(ratings.scale.categories, code)
    factors = {"cluster": items.cluster, **items.group_columns, "reference": items.reference}
    for heading, factor in factors.items():
        if factor:
            columns[heading] = named(factor.names, factor.codes[positions[item]])
    for heading, numbers in (("weight", items.weight), ("count", items.count)):
        if numbers is not None:
            columns[heading] = numbers[positions[item]]
    return columns
