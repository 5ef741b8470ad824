"""The items' own columns, as the tables of final labels and of conflicts show them."""

from collections.abc import Collection, Iterable

import polars as pl

from accord.common.frames import as_given
from accord.data.matrices import Array
from accord.data.study import Study
from accord.final_labels.conflicts import VariableItems
from accord.reading.assemble.context import KEY


def context_of(
    study: Study, items: Iterable[tuple[VariableItems, Array | slice]], taken: Collection[str]
) -> list[pl.Series]:
    """Return the own columns of each variable's chosen items, one variable below the other."""
    if study.context is None:
        return []
    # The first column gives a variable its rows even if it has none of the columns.
    frames = [
        pl.DataFrame([pl.Series(KEY, v.ratings.items.position[chosen]), *v.own_columns(chosen)])
        for v, chosen in items
    ]
    columns = pl.concat(frames, how="diagonal_relaxed").get_columns()[1:]
    return with_callers_types(study, columns, taken)


def with_callers_types(
    study: Study, own_columns: Iterable[pl.Series], taken: Collection[str]
) -> list[pl.Series]:
    """Return the columns as they were given. One that is named as a `taken` one is renamed."""
    types = study.context.types if study.context else {}
    taken = {name.casefold() for name in taken}
    return [
        as_given(column, types.get(column.name)).alias(
            f"{column.name} (context)" if column.name.casefold() in taken else column.name
        )
        for column in own_columns
    ]
