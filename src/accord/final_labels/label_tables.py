"""Final labels as tables: a row for each label, or a row for each item."""

import numpy as np
import polars as pl

from accord.common.frames import frame_of, in_callers_types
from accord.data.preferences import FORMER, LATTER
from accord.data.reading import BLANK_LABEL
from accord.final_labels.item_tables import context_of, with_callers_types
from accord.final_labels.one_variable import FinalLabels
from accord.final_labels.whole_study import Labelling
from accord.reading.assemble.context import KEY

_ADJUSTED = "adjusted"


def one_below_the_other(labelling: Labelling) -> pl.DataFrame:
    study, variables = labelling.study, labelling.variables
    frames = [
        _frame(labels, name if study.has_several_variables else None)
        for name, labels in variables.items()
    ]
    if len({frame["label"].dtype for frame in frames}) > 1:
        frames = [frame.cast({"label": pl.String}) for frame in frames]
    whole = pl.concat(frames, how="diagonal_relaxed")
    every_item = [(labels.variable, slice(None)) for labels in variables.values()]
    context = context_of(study, every_item, whole.columns)
    return pl.DataFrame([whole["item"], *context, *whole.drop("item")])


def one_row_for_each_item(labelling: Labelling) -> pl.DataFrame:
    study, variables = labelling.study, labelling.variables
    items = _every_item(labelling)
    if not study.has_several_variables:
        (labels,) = variables.values()
        return _with_unrated_items(one_below_the_other(labelling), labels, items, labelling)
    by_variable = items.select(KEY)
    for name, labels in variables.items():
        frame = _frame(labels, None, has_probabilities=False)
        heading = f"{name} (variable)" if name.casefold() == "item" else name
        columns = [_keys(labels), frame["label"].alias(heading)]
        if _ADJUSTED in frame:
            columns.append(frame[_ADJUSTED].alias(f"{name} ({_ADJUSTED})"))
        by_variable = by_variable.join(pl.DataFrame(columns), KEY, "left", maintain_order="left")
    finals = by_variable.get_columns()[1:]
    own = with_callers_types(study, items.get_columns()[2:], ["item", *by_variable.columns])
    return pl.DataFrame([items["item"], *own, *finals])


def _keys(labels: FinalLabels) -> pl.Series:
    items = labels.variable.ratings.items
    numbers = items.position if items.identity is None else items.identity[items.position]
    return pl.Series(KEY, numbers, pl.UInt64)


def _every_item(labelling: Labelling) -> pl.DataFrame:
    """Returns each item's key, id and own columns, in the order of the file."""
    context = labelling.study.context
    variables = [labels.variable for labels in labelling.variables.values()]
    item_sets = [variable.source.items for variable in variables]
    if context is not None and not context.reading.headings_name_items:
        item_sets = item_sets if context.reading.preferences else [context.rows.items]
    frames = []
    for items in item_sets:
        keys = np.arange(len(items.key)) if items.identity is None else items.identity
        first = np.sort(np.unique(keys, return_index=True)[1])
        ids = pl.Series("item", items.ids(first), pl.String)
        frames.append(pl.DataFrame([pl.Series(KEY, keys[first], pl.UInt64), ids]))
    table = pl.concat(frames).unique(KEY, keep="first", maintain_order=True)
    has_ids = (variables[0].real or variables[0]).source.items.explicit
    is_named = pl.col("item").str.strip_chars() != "" if has_ids else pl.lit(False)
    if context is not None and (hashes := context.rows.item_hash) is not None:
        without_id = pl.Series(context.rows.items.identity, dtype=pl.UInt64).filter(hashes == 0)
        is_named &= ~pl.col(KEY).is_in(without_id.implode())
    if context is not None:
        own = context.columns.drop(variables[0].headings_of_notes, strict=False)
        own = own.rename(lambda name: f"{name} (context)" if name == "item" else name)
        table = table.join(own, KEY, "left", maintain_order="left")
    rated = pl.concat(map(_keys, labelling.variables.values())).implode()
    has_cells = pl.any_horizontal(
        False, *(pl.col(name).is_not_null() for name in table.columns[2:])
    )
    table = table.filter(pl.col(KEY).is_in(rated) | is_named | has_cells)
    return in_callers_types(table, variables[0].ratings, {"item": "item"})


def _with_unrated_items(
    rated: pl.DataFrame, labels: FinalLabels, items: pl.DataFrame, labelling: Labelling
) -> pl.DataFrame:
    unrated = items.filter(~pl.col(KEY).is_in(_keys(labels).implode()))
    if unrated.is_empty():
        return rated
    taken = _frame(labels, None).columns
    own = with_callers_types(labelling.study, unrated.get_columns()[2:], taken)
    unrated = pl.DataFrame([unrated[KEY], unrated["item"], *own])
    unrated = unrated.with_columns(ratings=pl.lit(0), decided_by=pl.lit("not rated"))
    both = pl.concat([rated.with_columns(_keys(labels)), unrated], how="diagonal_relaxed")
    return items.select(KEY).join(both, KEY, "left", maintain_order="left").select(rated.columns)


def _frame(
    labels: FinalLabels, variable: str | None, has_probabilities: bool = True
) -> pl.DataFrame:
    ratings = labels.variable.ratings
    ids = labels.variable.ids
    columns = labels.columns()
    columns["decided_by"] = pl.Series(labels.ways).gather(columns["decided_by"])
    if labels.outcome.code is not None:
        codes = np.nan_to_num(columns["label"], nan=-1).astype(np.int64)
        is_as_typed = labels.variable.options.task.every_difference
        texts = [None if is_as_typed and n == BLANK_LABEL else n for n in labels.outcome.names]
        names = pl.DataFrame({"label": [*texts, None]}, {"label": pl.String})
        typed_names = in_callers_types(names, ratings, {"label": "ratings"})["label"]
        columns["label"] = typed_names.gather(codes)
    if (comparisons := ratings.items.comparisons) is not None:
        pairs = comparisons._replace(showings=None).take(ratings.items.position)
        is_won = [labels.label == FORMER, labels.label == LATTER]
        winner = np.select(is_won, [pairs.former, pairs.latter], -1)
        columns["preferred"] = pl.Series([*pairs.things, None]).gather(winner)
    if labels.adjusted is not None:
        columns[_ADJUSTED] = labels.adjusted
    if ratings.items.count is not None:
        columns["like_items"] = ratings.items.copies
    named = {} if variable is None else {"variable": pl.repeat(variable, len(ids), eager=True)}
    probabilities = labels.probabilities() if has_probabilities else {}
    frame = frame_of({"item": ids, **named, **columns, **probabilities})
    return in_callers_types(frame, ratings, {"item": "item"})
