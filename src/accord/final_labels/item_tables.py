"""What the tables of final labels and of conflicts share: items, their context, and decisions."""

from collections.abc import Collection, Mapping
from typing import Any

import polars as pl
from narwhals.dependencies import is_pandas_series

from accord.common.frames import as_given
from accord.common.side_tables import filled_rows, table_headed
from accord.data.errors import InputError
from accord.data.matrices import Array
from accord.data.messages import command
from accord.data.study import Study
from accord.final_labels.conflict_sheet import SHEET
from accord.final_labels.conflicts import VariableItems
from accord.final_labels.decisions import Decisions, match_decisions
from accord.reading.assemble.context import KEY
from accord.reading.formats.sheet import NoRowsError
from accord.reading.formats.table import cell_text


def read_decisions(
    given: object,
    variables: Mapping[str, VariableItems],
    takes_numbers: bool,
    skips_stale: bool = False,
) -> Decisions:
    if given is None:
        return Decisions({})
    given = _as_a_table(given)
    if getattr(given, "shape", (1,))[0] == 0:
        return Decisions({})
    try:
        table = table_headed(given, "decision", SHEET)
    except NoRowsError:  # there were no conflicts
        return Decisions({})
    if table is None or not {"item", "key"} & {name.casefold() for name in table.headings}:
        raise InputError(
            "The decisions need columns headed 'item' and 'decision'.",
            f"{command('reconcile')} writes such a sheet.",
        )
    return match_decisions(list(filled_rows(table)), variables, takes_numbers, skips_stale)


def _as_a_table(given: Any) -> object:
    """A dict or a pandas series of decisions by item as a table; anything else as it is."""
    if is_pandas_series(given) or (isinstance(given, Mapping) and "decision" not in given):
        return pl.DataFrame(
            [tuple(map(cell_text, pair)) for pair in given.items()],
            ["item", "decision"],
            orient="row",
        )
    return given


def context_of(study: Study, identities: Array | None, taken: Collection[str]) -> list[pl.Series]:
    """These items' own columns. One that is named as a `taken` column gets another name."""
    if study.context is None or identities is None:
        return []
    by_item = study.context.columns
    if by_item.width < 2:  # only the key
        return []
    context = pl.DataFrame({KEY: identities}).join(by_item, KEY, "left", maintain_order="left")
    types = study.context.types
    taken = {name.casefold() for name in taken}
    return [
        as_given(column, types.get(column.name)).alias(
            f"{column.name} (context)" if column.name.casefold() in taken else column.name
        )
        for column in context.drop(KEY)
    ]
